package sandbox_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands/processor"
	"daybook/commands/processor/gateway"
	"daybook/commands/processor/sandbox"
	"daybook/domain"
)

func TestARefundMadeAtTheProcessor(t *testing.T) {
	b := fresh(t)
	payment := b.open(domain.OperationSale, "")
	_, err := b.RefundDirectly(payment.Payment.String(), 1001)
	require.ErrorIs(t, err, sandbox.ErrState)

	answer := b.control("payments/"+payment.Payment.String()+"/refund", `{"amount":250}`)
	finding := b.finding()
	assert.Contains(t, answer, finding.Refund.ID)
	assert.Equal(t, payment.Payment, finding.Payment)
	assert.EqualValues(t, 250, finding.Refund.Outcome.Amount)

	require.NoError(t, b.FailRefund(finding.Refund.ID))
	require.ErrorIs(t, b.FailRefund(finding.Refund.ID), sandbox.ErrState)
	b.observe(processor.Request{Type: domain.OperationRefund, Origin: finding.Refund.ID}, domain.Undone)
	assert.EqualValues(t, 1000, b.totals(payment).Net())
}

func TestADisputeFromInquiryToWon(t *testing.T) {
	b := fresh(t)
	payment := b.open(domain.OperationSale, "")
	b.send(next(payment, domain.OperationRefund, 300), domain.Done)
	b.control("payments/"+payment.Payment.String()+"/dispute", `{"status":"inquiry"}`)
	inquiry := b.finding().Dispute
	assert.Empty(t, inquiry.Movements)

	for _, step := range []struct {
		body      string
		net       domain.Amount
		movements int
	}{{`{"status":"open","fee":15}`, -15, 1}, {`{"status":"lost"}`, -15, 1}, {`{"status":"won","fee":-5}`, 690, 2}} {
		b.control("disputes/"+inquiry.Reference+"/move", step.body)
		assert.Len(t, b.finding().Dispute.Movements, step.movements)
		assert.Equal(t, step.net, b.Books().Net["USD"])
	}
	returned := b.Books().Disputes[inquiry.Reference].Movements[1]
	assert.Equal(t, gateway.Movement{ID: returned.ID, Amount: 700, Fee: -5}, returned)
}

func TestWebhooksAreRetriedAndResent(t *testing.T) {
	b := fresh(t)
	b.refusals.Store(1)
	path := "operations/" + b.open(domain.OperationSale, "webhook").Operation.String() + "/webhook"
	first := b.notice()
	assert.JSONEq(t, `{"receiver_status":200}`, b.control(path, ""))
	assert.Equal(t, first, b.notice())
	b.control(path, `{"new_id":true}`)
	assert.NotEqual(t, first.WebhookID, b.notice().WebhookID)
}

func TestSecrets(t *testing.T) {
	b, other := fresh(t), gateway.NewSecret()
	payment := b.open(domain.OperationSale, "")
	for _, tc := range []struct {
		signers []string
		want    int
	}{{[]string{b.secret, other}, 200}, {[]string{other, b.secret}, 200}, {[]string{other}, 401}} {
		require.NoError(t, b.SignWith(tc.signers...))
		status, err := b.ResendWebhook(t.Context(), payment.Operation.String(), false)
		require.NoError(t, err)
		assert.Equal(t, tc.want, status)
	}
	b.observe(payment, domain.Done)
	b.control("secret", `{"secret":"`+other+`"}`)
	b.observe(payment, domain.Unsure)

	_, err := sandbox.New(sandbox.Config{})
	assert.ErrorIs(t, err, sandbox.ErrInvalid)
}

func TestDownAndHung(t *testing.T) {
	b := fresh(t)
	payment, verdict := sale(""), make(chan domain.Verdict)
	b.control("mode", `{"mode":"down"}`)
	b.send(payment, domain.Unsure)
	b.observe(payment, domain.Unsure)

	b.control("mode", `{"mode":"hung"}`)
	go func() { verdict <- b.adapter.Send(t.Context(), payment).Verdict }()
	require.Eventually(t, func() bool { return b.Held() == 1 }, patience, time.Millisecond)
	assert.Empty(t, b.Operations())
	b.control("mode", `{"mode":"up"}`)
	assert.Equal(t, domain.Done, <-verdict)
}

func TestBadCallsChangeNothing(t *testing.T) {
	b := fresh(t)
	payment := b.open(domain.OperationSale, "")
	on := "/controls/payments/" + payment.Payment.String()
	_, before := b.call(http.MethodGet, b.url+"/controls/books", b.secret, "")
	for _, tc := range []struct {
		method, path, bearer, body string
		want                       int
	}{
		{"GET", "/controls/books", "", "", 401},
		{"POST", on + "/refund", "wrong", `{"amount":1}`, 401},
		{"POST", on + "/refund", b.secret, `{"amont":1}`, 400},
		{"POST", on + "/refund", b.secret, `{"amount":-1}`, 400},
		{"POST", on + "/dispute", b.secret, `{"status":"appealed"}`, 400},
		{"POST", on + "/capture", b.secret, `{"amount":1}`, 409},
		{"POST", "/controls/operations/op_1/confirm", b.secret, "", 404},
		{"POST", "/controls/mode", b.secret, `{"mode":"sideways"}`, 400},
		{"POST", "/controls/signers", b.secret, `{"secrets":[]}`, 400},
		{"POST", "/controls/webhook-url", b.secret, `{"url":"nowhere"}`, 400},
		{"PUT", "/operations/op_1", b.secret, `{"type":"sale","amount":0,"currency":"USD","payment_id":"p"}`, 400},
		{"PUT", "/operations/%ff", b.secret, `{"type":"sale","amount":1,"currency":"USD","payment_id":"p"}`, 400},
	} {
		status, answer := b.call(tc.method, b.url+tc.path, tc.bearer, tc.body)
		assert.Equal(t, tc.want, status, "%s %s: %s", tc.path, tc.body, answer)
	}
	_, after := b.call(http.MethodGet, b.url+"/controls/books", b.secret, "")
	assert.Contains(t, before, `"net":{"USD":1000}`)
	assert.Equal(t, before, after)
}
