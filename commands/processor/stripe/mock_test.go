package stripe_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/test/stripetest"
)

// witness shows each request to stripe-mock, which checks it against Stripe's specification, and
// then has the fake answer it. The mock keeps no state, so its own answers would leave most calls unmade.
type witness struct {
	t    *testing.T
	mock string
	fake http.Handler

	mu       sync.Mutex
	accepted map[string]int
}

var objectID = regexp.MustCompile(`[a-z]+_fake\d+`)

func (w *witness) ServeHTTP(response http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	assert.NoError(w.t, err)
	status, answer := w.askMock(r.Method, r.RequestURI, r.Header, string(body))
	if assert.Equal(w.t, http.StatusOK, status, "%s %s %s\n%s", r.Method, r.RequestURI, body, answer) {
		w.mu.Lock()
		w.accepted[r.Method+" "+objectID.ReplaceAllString(r.URL.Path, "{id}")]++
		w.mu.Unlock()
	}
	r.Body = io.NopCloser(strings.NewReader(string(body)))
	w.fake.ServeHTTP(response, r)
}

func (w *witness) askMock(method, target string, header http.Header, body string) (status int, answer string) {
	request, err := http.NewRequestWithContext(w.t.Context(), method, w.mock+target, strings.NewReader(body))
	if err != nil {
		return 0, err.Error()
	}
	request.Header = header
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body) // only for a failure's message
	return response.StatusCode, string(text)
}

func TestStripeMockAcceptsEveryRequest(t *testing.T) {
	fake := stripetest.Start(t)
	target, err := url.Parse(fake.URL)
	require.NoError(t, err)
	w := &witness{t: t, mock: stripetest.StartMock(t), fake: httputil.NewSingleHostReverseProxy(target), accepted: map[string]int{}}
	front := httptest.NewServer(w)
	defer front.Close()

	makeEveryRequest(account{fake, t, connect(t, front.URL, fake.APIKey)})
	assert.Equal(t, map[string]int{
		"POST /v1/payment_intents":              4,
		"POST /v1/payment_intents/{id}/capture": 3,
		"POST /v1/payment_intents/{id}/cancel":  1,
		"POST /v1/refunds":                      1,
		"GET /v1/payment_intents":               2,
		"GET /v1/payment_intents/search":        1,
		"GET /v1/payment_intents/{id}":          6,
		"GET /v1/refunds":                       2,
		"GET /v1/refunds/{id}":                  2,
		"GET /v1/disputes/{id}":                 1,
		"POST /v1/transfers":                    1,
		"POST /v1/payouts":                      1,
		"GET /v1/transfers":                     1,
		"GET /v1/transfers/{id}":                1,
		"GET /v1/payouts":                       3,
		"GET /v1/payouts/{id}":                  1,
	}, w.accepted)

	header := http.Header{"Authorization": {"Bearer " + fake.APIKey}, "Content-Type": {"application/x-www-form-urlencoded"}}
	status, _ := w.askMock(http.MethodPost, "/v1/refunds", header, "no_such_parameter=1")
	assert.Equal(t, http.StatusBadRequest, status, "the mock must be able to refuse")
}

// makeEveryRequest uses every parameter that the adapter has, and the second page of each long list.
func makeEveryRequest(a account) {
	sale := opening(domain.OperationSale, stripetest.Card)
	sale.Customer, sale.ReturnURL = "cus_ada", "https://shop.invalid/thanks"
	paid := a.pay(sale)
	a.send(a.open(domain.OperationAuthorize, stripetest.Card).finalCapture(400, 0), domain.Done)
	a.send(a.open(domain.OperationAuthorize, stripetest.Card).void(0), domain.Done)
	a.send(a.partlyCaptured().void(100), domain.Done)

	transfer, toBank := payout(stripetest.ConnectedAccount), payout(stripetest.BankAccount)
	transfer.Reference = a.send(transfer, domain.Done).Reference
	a.observe(transfer, domain.Done)
	a.send(toBank, domain.InProgress)

	for range 101 {
		a.PayOutElsewhere()
		a.SellElsewhere()
		a.RefundDirectly(paid.Reference, 1)
	}
	a.LagSearch(stripetest.HoldLife)
	a.observe(sale, domain.Done)
	a.observe(toBank, domain.InProgress)
	refund := paid.refund(300)
	refund.Reference = a.send(refund, domain.Done).Reference
	a.observe(refund, domain.Done)

	a.inspect(domain.NoticePayment, paid.Reference)
	a.inspect(domain.NoticeRefund, refund.Reference)
	a.inspect(domain.NoticeDispute, a.OpenDispute(paid.Reference, stripetest.Withdrawal{Amount: 500}))
}
