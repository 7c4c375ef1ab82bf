package sandbox_test

import (
	"cmp"
	"crypto/rand"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"daybook/commands/processor"
	"daybook/commands/processor/gateway"
	"daybook/commands/processor/sandbox"
	"daybook/domain"
)

const patience = time.Minute

// bench is a sandbox, the adapter that calls it, and a receiver for its webhooks.
type bench struct {
	*sandbox.Sandbox
	t           *testing.T
	url, secret string
	adapter     *gateway.Adapter
	notices     chan domain.Notice
	// refusals is how many more webhooks the receiver fails.
	refusals atomic.Int32
}

func start(t *testing.T, config sandbox.Config) *bench {
	t.Helper()
	b := &bench{t: t, secret: cmp.Or(config.Secret, gateway.NewSecret()), notices: make(chan domain.Notice, 100)}
	receiver := httptest.NewServer(http.HandlerFunc(b.receive))
	t.Cleanup(receiver.Close)
	config.Secret, config.WebhookURL = b.secret, receiver.URL

	var err error
	b.Sandbox, err = sandbox.New(config)
	require.NoError(t, err)
	server := httptest.NewServer(b.Sandbox)
	t.Cleanup(server.Close)
	t.Cleanup(func() { b.Close() })

	b.url = server.URL
	b.adapter, err = gateway.New(processor.Settings{URL: b.url, Secret: b.secret, WebhookSecrets: []string{b.secret}})
	require.NoError(t, err)
	return b
}

func fresh(t *testing.T) *bench { t.Helper(); return start(t, sandbox.Config{}) }

func (b *bench) receive(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	switch notice, err := b.adapter.ReadWebhook(r.Header, body); {
	case err != nil:
		w.WriteHeader(http.StatusUnauthorized)
	case b.refusals.Add(-1) >= 0:
		w.WriteHeader(http.StatusServiceUnavailable)
	default:
		b.notices <- notice
	}
}

func opening(kind domain.OperationType, paymentMethod string) processor.Request {
	request := processor.Request{Type: kind, Amount: 1000, Currency: "USD", PaymentMethod: paymentMethod}
	rand.Read(request.Operation[:])
	request.Payment = domain.PaymentID(request.Operation)
	return request
}

func sale(paymentMethod string) processor.Request {
	return opening(domain.OperationSale, paymentMethod)
}

func next(opener processor.Request, kind domain.OperationType, amount domain.Amount) processor.Request {
	request := opening(kind, "")
	request.Payment, request.Amount = opener.Payment, amount
	return request
}

func (b *bench) send(request processor.Request, want domain.Verdict) domain.Outcome {
	b.t.Helper()
	outcome := b.adapter.Send(b.t.Context(), request)
	require.Equal(b.t, want, outcome.Verdict, outcome.Reason)
	return outcome
}

func (b *bench) observe(request processor.Request, want domain.Verdict) domain.Outcome {
	b.t.Helper()
	outcome := b.adapter.Observe(b.t.Context(), request)
	require.Equal(b.t, want, outcome.Verdict, outcome.Reason)
	return outcome
}

// open makes a payment of 1000 USD that succeeds.
func (b *bench) open(kind domain.OperationType, paymentMethod string) processor.Request {
	b.t.Helper()
	request := opening(kind, paymentMethod)
	b.send(request, domain.Done)
	return request
}

func (b *bench) totals(request processor.Request) sandbox.Totals {
	return b.Payment(request.Payment.String())
}

func (b *bench) notice() domain.Notice {
	b.t.Helper()
	select {
	case notice := <-b.notices:
		return notice
	case <-time.After(patience):
		require.FailNow(b.t, "no webhook came")
		return domain.Notice{}
	}
}

func (b *bench) finding() processor.Finding {
	b.t.Helper()
	finding, err := b.adapter.Inspect(b.t.Context(), b.notice())
	require.NoError(b.t, err)
	return finding
}

// call returns the status and body of an HTTP call, made as curl -d would make it.
func (b *bench) call(method, url, bearer, body string) (int, string) {
	b.t.Helper()
	request, err := http.NewRequestWithContext(b.t.Context(), method, url, strings.NewReader(body))
	require.NoError(b.t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + bearer}, "Content-Type": {"application/x-www-form-urlencoded"}}
	response, err := http.DefaultClient.Do(request)
	require.NoError(b.t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	require.NoError(b.t, err)
	return response.StatusCode, string(content)
}

func (b *bench) control(path, body string) string {
	b.t.Helper()
	status, answer := b.call(http.MethodPost, b.url+"/controls/"+path, b.secret, body)
	require.Equal(b.t, http.StatusOK, status, answer)
	return answer
}
