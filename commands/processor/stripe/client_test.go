package stripe_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"daybook/commands/processor"
	"daybook/commands/processor/stripe"
	"daybook/domain"
	"daybook/test/stripetest"
)

func TestBadSettings(t *testing.T) {
	const url = "http://127.0.0.1:1"
	for name, settings := range map[string]processor.Settings{
		"no key":               {URL: url},
		"empty webhook secret": {URL: url, Secret: "sk_test_1", WebhookSecrets: []string{"whsec_1", ""}},
		"no scheme":            {URL: "127.0.0.1:1", Secret: "sk_test_1"},
		"a path":               {URL: url + "/stripe", Secret: "sk_test_1"},
	} {
		_, err := stripe.New(settings)
		assert.Error(t, err, name)
	}
}

func serving(t *testing.T, handler http.HandlerFunc) account {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return account{t: t, adapter: connect(t, server.URL, "sk_test_1")}
}

func TestOddAnswersAreUnsure(t *testing.T) {
	const paid = `{"id": "pi_1", "status": "succeeded", "currency": "usd", "amount_received": 1000}`
	for name, tc := range map[string]struct {
		status int
		body   string
	}{
		"empty object":      {200, `{}`},
		"cut short":         {200, `{"client_secret": "pi_1_secret_1", `},
		"too long":          {200, paid + strings.Repeat(" ", 5<<20)},
		"beyond any amount": {200, strings.Replace(paid, "1000", "9000000000000000000", 1)},
		"a proxy's 400":     {400, `{"message": "pm_card_visa"}`},
		"a proxy's 429":     {429, `Slow down`},
		"text for a code":   {503, `{"error": {"type": "api_error", "code": "bad key sk_test_1"}}`},
	} {
		t.Run(name, func(t *testing.T) {
			serving(t, func(w http.ResponseWriter, _ *http.Request) {
				w.WriteHeader(tc.status)
				_, _ = io.WriteString(w, tc.body)
			}).send(opening(domain.OperationSale, stripetest.Card), domain.Unsure)
		})
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	elsewhere := stripetest.Start(t)
	a := serving(t, http.RedirectHandler(elsewhere.URL+"/v1/payment_intents", http.StatusTemporaryRedirect).ServeHTTP)
	assert.Contains(t, a.send(opening(domain.OperationSale, stripetest.Card), domain.Unsure).Reason, "redirect")
}

func TestCallEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	a := serving(t, func(http.ResponseWriter, *http.Request) {
		cancel()
		<-t.Context().Done()
	})
	a.expect(a.adapter.Send(ctx, opening(domain.OperationSale, stripetest.Card)), domain.Unsure)
}
