package gateway_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands/processor"
	"daybook/commands/processor/gateway"
	"daybook/domain"
)

const token = "tok_4f9a1c77e2"

var (
	secret = gateway.NewSecret()
	sale   = processor.Request{
		Operation: domain.OperationID{1}, Payment: domain.PaymentID{1},
		Type: domain.OperationSale, Amount: 1000, Currency: "USD", PaymentMethod: token,
	}
)

func connect(t *testing.T, url string, webhookSecrets ...string) *gateway.Adapter {
	t.Helper()
	adapter, err := gateway.New(processor.Settings{URL: url, Secret: secret, WebhookSecrets: webhookSecrets})
	require.NoError(t, err)
	t.Cleanup(adapter.Close)
	return adapter
}

func serve(t *testing.T, handler http.HandlerFunc) *gateway.Adapter {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return connect(t, server.URL+"/base/")
}

func answering(t *testing.T, status int, body string) *gateway.Adapter {
	t.Helper()
	return serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}

func TestSendPutsTheOperation(t *testing.T) {
	expiry, capture := sale, sale
	expiry.Type, expiry.PaymentMethod = domain.OperationExpire, ""
	capture.Type, capture.PaymentMethod, capture.Final = domain.OperationCapture, "", true
	for own, request := range map[string]processor.Request{
		`"type":"sale","payment_method":"` + token + `"`: sale,
		`"type":"void"`:                 expiry,
		`"type":"capture","final":true`: capture,
	} {
		outcome := serve(t, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			assert.Equal(t, "PUT /base/operations/"+sale.Operation.String(), r.Method+" "+r.RequestURI)
			assert.Equal(t, "Bearer "+secret, r.Header.Get("Authorization"))
			assert.JSONEq(t, `{`+own+`,"amount":1000,"currency":"USD","payment_id":"`+sale.Payment.String()+`"}`, string(body))
			_, _ = io.WriteString(w, `{"status":"succeeded","amount":900,"currency":"eur","reference":"r1","extra":[1]}`)
		}).Send(t.Context(), request)
		assert.Equal(t, domain.Outcome{Verdict: domain.Done, Amount: 900, Currency: "EUR", Reference: "r1"}, outcome)
	}
}

func TestAPayoutGoesUnderItsOwnID(t *testing.T) {
	payout := processor.Request{
		Operation: domain.OperationID{1}, Payout: domain.PayoutID{2},
		Type: domain.OperationPayout, Amount: 500, Currency: "EUR", Destination: "bank_7",
	}
	outcome := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		assert.JSONEq(t, `{"type":"payout","amount":500,"currency":"EUR","destination":"bank_7","payment_id":"`+payout.Payout.String()+`"}`, string(body))
		_, _ = io.WriteString(w, `{"status":"succeeded","amount":500,"currency":"EUR","reference":"r1"}`)
	}).Send(t.Context(), payout)
	assert.Equal(t, domain.Outcome{Verdict: domain.Done, Amount: 500, Currency: "EUR", Reference: "r1"}, outcome)
}

func TestOnlyAWellFormed200Counts(t *testing.T) {
	const success = `{"status":"succeeded","amount":1000,"currency":"USD"}`
	for name, tc := range map[string]struct {
		status int
		body   string
		want   domain.Verdict
	}{
		"succeeded":        {200, success, domain.Done},
		"declined":         {200, `{"status":"declined"}`, domain.Declined},
		"pending":          {200, `{"status":"pending"}`, domain.InProgress},
		"requires action":  {200, `{"status":"requires_action"}`, domain.AwaitsCustomer},
		"reversed":         {200, `{"status":"reversed"}`, domain.Undone},
		"no amount":        {200, `{"status":"succeeded","currency":"USD"}`, domain.Unsure},
		"no currency":      {200, `{"status":"succeeded","amount":1000}`, domain.Unsure},
		"negative":         {200, `{"status":"succeeded","amount":-1,"currency":"USD"}`, domain.Unsure},
		"fraction":         {200, `{"status":"succeeded","amount":10.5,"currency":"USD"}`, domain.Unsure},
		"two statuses":     {200, `{"status":"pending","status":"declined"}`, domain.Unsure},
		"unknown status":   {200, `{"status":"ok"}`, domain.Unsure},
		"not found in 200": {200, `{"status":"not_found"}`, domain.Unsure},
		"empty":            {200, ``, domain.Unsure},
		"cut off":          {200, success[:30], domain.Unsure},
		"too long":         {200, success + strings.Repeat(" ", 64<<10), domain.Unsure},
		"created":          {201, success, domain.Unsure},
		"declined in 402":  {402, `{"status":"declined"}`, domain.Unsure},
		"a proxy's 404":    {404, `<h1>Not Found</h1>`, domain.Unsure},
		"another 404":      {404, `{"error":"no route"}`, domain.Unsure},
		"not found in 500": {500, `{"status":"not_found"}`, domain.Unsure},
	} {
		adapter := answering(t, tc.status, tc.body)
		assert.Equal(t, tc.want, adapter.Send(t.Context(), sale).Verdict, name)
		assert.Equal(t, tc.want, adapter.Observe(t.Context(), sale).Verdict, name)
	}
}

func TestOnlyObserveSaysNotFound(t *testing.T) {
	adapter := answering(t, 404, `{"status":"not_found"}`)
	assert.Equal(t, domain.NotFound, adapter.Observe(t.Context(), sale).Verdict)
	assert.Equal(t, domain.Unsure, adapter.Send(t.Context(), sale).Verdict)
}

func TestAVoidNeedsNoAmount(t *testing.T) {
	void := sale
	void.Type = domain.OperationVoid
	assert.Equal(t, domain.Done, answering(t, 200, `{"status":"succeeded"}`).Send(t.Context(), void).Verdict)
}

func TestAuthorizationTerms(t *testing.T) {
	authorize := sale
	authorize.Type = domain.OperationAuthorize
	outcome := answering(t, 200, `{"status":"pending","expires_at":"2030-01-01T01:00:00+01:00","multicapture":false}`).Send(t.Context(), authorize)
	assert.Equal(t, time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), outcome.ExpiresAt)
	assert.True(t, outcome.CapturesOnce)
	assert.False(t, answering(t, 200, `{"status":"pending"}`).Send(t.Context(), authorize).CapturesOnce)
}

func TestActionURLIsAWebAddress(t *testing.T) {
	for given, want := range map[string]string{"https://bank.example/3ds?x=1": "https://bank.example/3ds?x=1", "javascript:go()": ""} {
		outcome := answering(t, 200, `{"status":"requires_action","action_url":"`+given+`"}`).Send(t.Context(), sale)
		assert.Equal(t, want, outcome.NextAction.URL)
	}
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	var calls atomic.Int32
	adapter := serve(t, func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
	})
	assert.Equal(t, domain.Unsure, adapter.Send(t.Context(), sale).Verdict)
	assert.EqualValues(t, 1, calls.Load())
}

func TestOnlyAFailureToConnectIsNotExecuted(t *testing.T) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		if calls.Add(1) > 1 {
			panic(http.ErrAbortHandler)
		}
	}))
	adapter := connect(t, server.URL)
	adapter.Observe(t.Context(), sale) // leaves a kept connection, the kind on which net/http retries
	assert.Equal(t, domain.Unsure, adapter.Send(t.Context(), sale).Verdict)
	assert.EqualValues(t, 2, calls.Load())

	server.Close()
	assert.Equal(t, domain.NotExecuted, adapter.Send(t.Context(), sale).Verdict)
	assert.Equal(t, domain.Unsure, adapter.Observe(t.Context(), sale).Verdict)
}

func TestAPutIsUnsureThoughTheProcessorThenRefusesConnections(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	server.Config.Handler = http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut {
			assert.NoError(t, server.Listener.Close())
			panic(http.ErrAbortHandler)
		}
	})
	server.Start()
	defer server.Close()
	adapter := connect(t, server.URL)
	adapter.Observe(t.Context(), sale) // leaves a kept connection
	assert.Equal(t, domain.Unsure, adapter.Send(t.Context(), sale).Verdict)
}

func TestAnAbandonedCallIsUnsure(t *testing.T) {
	ctx, abandon := context.WithCancel(t.Context())
	adapter := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		abandon()
		<-r.Context().Done()
	})
	assert.Equal(t, domain.Unsure, adapter.Send(ctx, sale).Verdict)
}

func TestWhatCannotBeSentIsDeclined(t *testing.T) {
	adapter := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the processor was called") })
	odd, garbled := sale, sale
	odd.Type, garbled.PaymentMethod = "barter", "\xff"
	assert.Equal(t, domain.Declined, adapter.Send(t.Context(), odd).Verdict)
	assert.Equal(t, domain.Declined, adapter.Send(t.Context(), garbled).Verdict)
}

func TestEchoesAreKeptOutOfTheLog(t *testing.T) {
	for _, echo := range []string{token, secret, strings.TrimPrefix(secret, "whsec_")} {
		for status, body := range map[int]string{
			200: `{"status":"declined","reason":"bad ` + echo + `","currency":"` + echo + `"}`,
			500: echo,
		} {
			adapter := answering(t, status, body)
			for _, outcome := range []domain.Outcome{adapter.Send(t.Context(), sale), adapter.Observe(t.Context(), sale)} {
				assert.NotContains(t, outcome.Reason, echo)
				assert.Empty(t, outcome.Currency)
			}
		}
		assert.Empty(t, answering(t, 200, `{"status":"declined","reference":"x`+echo+`"}`).Send(t.Context(), sale).Reference)
	}
}

func TestReasonsThatAreKept(t *testing.T) {
	prose := answering(t, 200, `{"status":"declined","reason":"no funds on `+token+`"}`)
	assert.Equal(t, "no funds on [redacted]", prose.Send(t.Context(), sale).Reason)
	code := answering(t, 200, `{"status":"declined","reason":"insufficient_funds"}`)
	assert.Equal(t, "insufficient_funds", code.Observe(t.Context(), sale).Reason)
}

func TestNewChecksItsSettings(t *testing.T) {
	for _, settings := range []processor.Settings{
		{Secret: secret},
		{Secret: secret, URL: "ftp://bank.example"},
		{Secret: secret, URL: "https://user:pass@bank.example"},
		{Secret: secret, URL: "https://bank.example/?x"},
		{URL: "https://bank.example"},
		{URL: "https://bank.example", Secret: secret + "\n"},
		{URL: "https://bank.example", Secret: secret, WebhookSecrets: []string{""}},
		{URL: "https://bank.example", Secret: secret, WebhookSecrets: []string{"whsec_c2hvcnQ="}},
	} {
		_, err := gateway.New(settings)
		assert.Error(t, err, settings.URL)
	}
}
