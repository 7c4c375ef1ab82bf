package sandbox_test

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands/processor"
	"daybook/commands/processor/gateway"
	"daybook/commands/processor/sandbox"
	"daybook/domain"
)

func TestKeepsItsOwnLimits(t *testing.T) {
	b := fresh(t)
	payment := b.open(domain.OperationAuthorize, "")
	b.send(next(payment, domain.OperationCapture, 1001), domain.Declined)
	b.send(next(payment, domain.OperationCapture, 300), domain.Done)
	last := next(payment, domain.OperationCapture, 100)
	last.Final = true
	b.send(last, domain.Done)
	b.send(next(payment, domain.OperationCapture, 1), domain.Declined)
	b.send(next(payment, domain.OperationRefund, 401), domain.Declined)
	b.send(next(payment, domain.OperationRefund, 150), domain.Done)
	b.send(next(sale(""), domain.OperationRefund, 1), domain.Declined)

	assert.Equal(t, sandbox.Totals{Currency: "USD", Authorized: 1000, Captured: 400, Released: 600, Refunded: 150}, b.totals(payment))
	assert.Equal(t, map[domain.Currency]domain.Amount{"USD": 250}, b.Books().Net)
	require.NoError(t, b.AwaitWebhooks(t.Context()))
	assert.Empty(t, b.notices)
}

func TestRacingCallsTakeEffectOnce(t *testing.T) {
	b := fresh(t)
	payment := sale("")
	var racers sync.WaitGroup
	for range 20 {
		racers.Go(func() {
			assert.Equal(t, domain.Done, b.adapter.Send(t.Context(), payment).Verdict)
			b.adapter.Send(t.Context(), next(payment, domain.OperationRefund, 600))
		})
	}
	racers.Wait()
	tally := b.Operation(payment.Operation.String())
	assert.Equal(t, []int{20, 1}, []int{tally.Puts, tally.Effects})
	assert.EqualValues(t, 400, b.totals(payment).Net())

	payment.Amount++
	b.send(payment, domain.Unsure)
}

func TestVoids(t *testing.T) {
	b := fresh(t)
	held := b.open(domain.OperationAuthorize, "")
	b.send(next(held, domain.OperationExpire, 1000), domain.Done)
	assert.EqualValues(t, 1000, b.totals(held).Released)

	waiting := sale("requires_action")
	b.send(waiting, domain.AwaitsCustomer)
	b.send(next(waiting, domain.OperationVoid, 0), domain.Done)
	b.observe(waiting, domain.Declined)
	require.ErrorIs(t, b.Confirm(waiting.Operation.String()), sandbox.ErrState)

	b.send(next(b.open(domain.OperationSale, ""), domain.OperationVoid, 1000), domain.Declined)
}

func TestAuthorizationTerms(t *testing.T) {
	b := fresh(t)
	once := opening(domain.OperationAuthorize, "single_capture,expires=1h")
	outcome := b.send(once, domain.Done)
	assert.True(t, outcome.CapturesOnce)
	assert.WithinDuration(t, time.Now().Add(time.Hour), outcome.ExpiresAt, time.Minute)
	b.send(next(once, domain.OperationCapture, 400), domain.Done)
	assert.EqualValues(t, 600, b.totals(once).Released)

	lapsed := b.open(domain.OperationAuthorize, "expires=1ns")
	assert.Equal(t, "authorization_expired", b.send(next(lapsed, domain.OperationCapture, 1), domain.Declined).Reason)
}

func TestACaptureThatWasAlreadyMade(t *testing.T) {
	b := fresh(t)
	scripted := b.open(domain.OperationAuthorize, "already_captured")
	assert.Equal(t, "already_captured", b.send(next(scripted, domain.OperationCapture, 1000), domain.Done).Reason)
	assert.Len(t, b.notices, 1)

	direct := b.open(domain.OperationAuthorize, "")
	b.control("payments/"+direct.Payment.String()+"/capture", `{"amount":700}`)
	assert.EqualValues(t, 700, b.send(next(direct, domain.OperationCapture, 1000), domain.Done).Amount)
	assert.EqualValues(t, 1700, b.Books().Net["USD"])
}

func TestTheCustomersPage(t *testing.T) {
	b := fresh(t)
	for choice, want := range map[string]domain.Verdict{"approve": domain.Done, "decline": domain.Declined} {
		payment := sale("requires_action")
		link := b.send(payment, domain.AwaitsCustomer).NextAction.URL
		_, page := b.call(http.MethodGet, link, "", "")
		assert.Contains(t, page, "Pay 10.00 USD")
		status, _ := b.call(http.MethodPost, link+"X", "", "choice="+choice)
		assert.Equal(t, http.StatusNotFound, status)
		b.observe(payment, domain.AwaitsCustomer)

		_, page = b.call(http.MethodPost, link, "", "choice="+choice)
		assert.Contains(t, page, string(want))
		assert.Equal(t, payment.Operation, b.finding().Operation)
		b.call(http.MethodPost, link, "", "choice=approve")
		b.observe(payment, want)
	}
	assert.EqualValues(t, 1000, b.Books().Net["USD"])
}

func TestPendingRefundsAreCheckedAgain(t *testing.T) {
	b := fresh(t)
	payment := b.open(domain.OperationSale, "pending@refund")
	first, second := next(payment, domain.OperationRefund, 600), next(payment, domain.OperationRefund, 600)
	b.send(first, domain.InProgress)
	b.send(second, domain.InProgress)
	b.control("operations/"+first.Operation.String()+"/confirm", "")
	b.control("operations/"+second.Operation.String()+"/confirm", "")
	b.observe(first, domain.Done)
	b.observe(second, domain.Declined)
}

func TestAPayoutThatComesBack(t *testing.T) {
	b := fresh(t)
	_, answer := b.call(http.MethodPut, b.url+"/operations/op_1", b.secret, `{"type":"payout","amount":500,"currency":"EUR","destination":"acct_1"}`)
	assert.Contains(t, answer, gateway.Succeeded)
	assert.EqualValues(t, -500, b.Books().Net["EUR"])
	b.control("operations/op_1/fail", "")
	assert.Zero(t, b.Books().Net["EUR"])
}

func BenchmarkSale(b *testing.B) {
	secret := gateway.NewSecret()
	box, err := sandbox.New(sandbox.Config{Secret: secret, StateFile: b.TempDir() + "/state"})
	require.NoError(b, err)
	server := httptest.NewServer(box)
	defer server.Close()
	defer box.Close()
	adapter, err := gateway.New(processor.Settings{URL: server.URL, Secret: secret})
	require.NoError(b, err)
	b.SetParallelism(100)
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			assert.Equal(b, domain.Done, adapter.Send(b.Context(), sale("tok_4f9a1c77e2")).Verdict)
		}
	})
}
