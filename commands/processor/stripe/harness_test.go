package stripe_test

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"daybook/commands/processor"
	"daybook/commands/processor/stripe"
	"daybook/domain"
	"daybook/test/stripetest"
)

// account is a fake Stripe and an adapter that is connected to it.
type account struct {
	*stripetest.Server
	t       *testing.T
	adapter *stripe.Adapter
}

func newAccount(t *testing.T) account {
	fake := stripetest.Start(t)
	return account{fake, t, connect(t, fake.URL, fake.APIKey, fake.WebhookSecret)}
}

func connect(t *testing.T, url, key string, webhookSecrets ...string) *stripe.Adapter {
	t.Helper()
	require.Contains(t, url, "//127.0.0.1:")
	adapter, err := stripe.New(processor.Settings{URL: url, Secret: key, WebhookSecrets: webhookSecrets})
	require.NoError(t, err)
	return adapter
}

// opening asks for ten dollars.
func opening(kind domain.OperationType, method string) processor.Request {
	id := uuid.New()
	return processor.Request{
		Operation: domain.OperationID(id), Payment: domain.PaymentID(id), Type: kind,
		Amount: 1000, Currency: "USD", PaymentMethod: method, AcceptedAt: time.Now(),
	}
}

// payment is an opening request that has its Reference.
type payment struct{ processor.Request }

func (a account) open(kind domain.OperationType, method string) payment {
	return a.pay(opening(kind, method))
}

func (a account) pay(request processor.Request) payment {
	a.t.Helper()
	request.Reference = a.adapter.Send(a.t.Context(), request).Reference
	require.NotEmpty(a.t, request.Reference)
	return payment{request}
}

func (p payment) next(kind domain.OperationType, amount, captured domain.Amount) processor.Request {
	return processor.Request{
		Operation: domain.OperationID(uuid.New()), Payment: p.Payment, PaymentReference: p.Reference, Type: kind,
		Amount: amount, Currency: p.Currency, Captured: captured, AcceptedAt: time.Now(),
	}
}

func (p payment) capture(amount, captured domain.Amount) processor.Request {
	return p.next(domain.OperationCapture, amount, captured)
}

func (p payment) finalCapture(amount, captured domain.Amount) processor.Request {
	request := p.capture(amount, captured)
	request.Final = true
	return request
}

func (p payment) void(captured domain.Amount) processor.Request {
	return p.next(domain.OperationVoid, p.Amount-captured, captured)
}

func (p payment) refund(amount domain.Amount) processor.Request {
	return p.next(domain.OperationRefund, amount, 0)
}

func (a account) send(request processor.Request, want domain.Verdict) domain.Outcome {
	a.t.Helper()
	return a.expect(a.adapter.Send(a.t.Context(), request), want)
}

func (a account) observe(request processor.Request, want domain.Verdict) domain.Outcome {
	a.t.Helper()
	request.PaymentMethod = ""
	return a.expect(a.adapter.Observe(a.t.Context(), request), want)
}

// expect also holds every outcome to the rule on secrets. The fake's messages quote them, as Stripe's can.
func (a account) expect(outcome domain.Outcome, want domain.Verdict) domain.Outcome {
	a.t.Helper()
	require.Equal(a.t, want, outcome.Verdict, outcome.Reason)
	require.NotRegexp(a.t, "pm_|sk_test|_secret_", outcome.Reason)
	return outcome
}

func (a account) requireBooks(id domain.PaymentID, held, captured, refunded int64) {
	a.t.Helper()
	require.Equal(a.t, stripetest.Books{Intents: 1, Held: held, Captured: captured, Refunded: refunded}, a.Books(id.String()))
}

// outliveKey lets more than a day pass, for Stripe and for the request.
func (a account) outliveKey(request *processor.Request) {
	const d = 25 * time.Hour
	a.Advance(d)
	request.AcceptedAt = request.AcceptedAt.Add(-d)
}
