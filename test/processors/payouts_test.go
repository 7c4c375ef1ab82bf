package processors_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands/processor/sandbox"
	"daybook/domain"
	"daybook/test/rig"
	"daybook/test/stripetest"
)

func payoutVia(processor domain.Processor, key, destination string, amount domain.Amount) rig.Request {
	return rig.Post(key, "/v1/payouts", domain.Payout{Account: "main", Amount: amount, Currency: "USD", Processor: processor, Destination: destination})
}

// payout asks the sandbox to pay out 1000, with the behaviours that docs/sandbox.md lists.
func payout(key, behaviours string) rig.Request { return payoutVia(sandboxName, key, behaviours, 1000) }

func (s *shop) awaitPayouts(status domain.OperationStatus, count int) {
	s.t.Helper()
	rig.Await(s.t, fmt.Sprint(count, " payouts to be ", status), func() bool { return len(s.Payouts("status="+string(status))) == count })
}

func pendingPayoutsCount(t *testing.T, s *shop) {
	s.Must(rig.Sale("order", 5000))
	var requests []rig.Request
	for i := range 5 {
		requests = append(requests, payout(fmt.Sprint("payout-", i), "pending"))
	}
	answers := s.Batch(requests...)
	requireProblem(t, s.Send(payout("sixth", "pending")), "422 insufficient_funds")
	assert.EqualValues(t, 5000, s.Balance(domain.PendingPayouts))

	rig.Await(t, "the sandbox to have the five", func() bool { return len(s.box.Operations()) == 5 })
	requireProblem(t, answers[0], "202")
	require.NoError(t, s.box.Decline(answers[0].Operation.ID.String()))
	for _, answer := range answers[1:] {
		require.NoError(t, s.box.Confirm(answer.Operation.ID.String()))
	}
	requireProblem(t, s.finish(requests[0]), "402 failed")
	s.awaitPayouts(domain.Succeeded, 4)
	assert.Equal(t, []domain.Amount{1000, 0}, []domain.Amount{s.Balance("main"), s.Balance(domain.PendingPayouts)})
}

func payoutLosesItsReply(t *testing.T, s *shop) {
	s.Must(rig.Sale("order", 1000))
	paid := s.succeed(payout("friday", "lose_reply")).Operation
	tally := s.box.Operation(paid.ID.String())
	assert.Equal(t, []any{1, tally.Reference}, []any{tally.Puts, paid.ProcessorReference})
	assert.EqualValues(t, "unknown", only(t, s.Events("type=operation.unknown")).Data.Payout.Status)
	assert.Zero(t, s.Balance("main"))
}

func paidPayoutIsReturned(t *testing.T, s *shop) {
	s.Must(rig.Sale("order", 1000))
	paid := s.succeed(payout("first", "succeed")).Operation
	require.NoError(t, s.box.FailRefund(paid.ID.String()))
	s.awaitPayouts(domain.Reversed, 1)
	s.redeliver(paid.ID.String())
	requireProblem(t, s.Send(payout("first", "succeed")), "402 reversed")

	s.Must(rig.Sale("another order", 500))
	s.succeed(payoutVia(sandboxName, "second", "succeed", 1500))
	assert.Zero(t, s.Balance("main"))
}

func chargebackStopsPayouts(t *testing.T, s *shop) {
	payment := s.succeed(sale("order", "succeed")).Payment.ID
	s.succeed(payout("everything", "succeed"))
	s.dispute(payment, sandbox.DisputeTerms{Amount: 400})
	assert.EqualValues(t, -400, s.Balance("main"))

	requireProblem(t, s.Send(payoutVia(sandboxName, "more", "succeed", 1)), "422 insufficient_funds")
	assert.Equal(t, "destination", s.Send(payout("nowhere", "")).Field)
	assert.Len(t, s.box.Operations(), 2, "neither reaches the processor")
}

func splitRefundFails(t *testing.T, s *shop) {
	s.Must(rig.Open("ann"))
	request := payment("pending@refund")
	request.Splits = domain.Splits{{Account: "ann", Amount: 900}}
	refund := rig.Refund("return", s.succeed(rig.Create("order", request)).Payment.ID, 500)
	id := s.reach(domain.Pending, refund).Operation.ID.String()
	requireProblem(t, s.Send(rig.Transfer("what is reserved", "ann", "main", 451)), "422 insufficient_funds")

	rig.Await(t, "the sandbox to have the refund", func() bool { return s.box.Operation(id).Puts > 0 })
	require.NoError(t, s.box.Decline(id))
	requireProblem(t, s.finish(refund), "402 failed")
	assert.Equal(t, []domain.Amount{100, 900}, []domain.Amount{s.Balance("main"), s.Balance("ann")})
}

// A payout is accepted in its account's stream, so its own stream is still empty when the node dies.
func TestCrashBeforeAPayoutsAttempt(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		s := w.newShop(t, w.start(t, "--no-dispatch"))
		s.Must(rig.Sale("order", 1000))
		accepted := s.reach(domain.Pending, payout("friday", "succeed")).Operation
		s.node.Kill()
		assert.Zero(t, accepted.Attempts)
		assert.Empty(t, s.box.Operations())

		s.moveTo(w.start(t))
		s.awaitPayouts(domain.Succeeded, 1)
		assert.True(t, s.Must(payout("friday", "succeed")).Replayed)
		assert.Equal(t, 1, s.box.Operation(accepted.ID.String()).Puts)
		s.check()
	})
}

func stripePayouts(t *testing.T, s stripeShop) {
	s.succeed(s.pay("order", stripetest.Card, domain.CaptureAutomatic))
	s.stripe.Fail(stripetest.LostReply)
	transfer := s.succeed(payoutVia(stripeName, "seller", stripetest.ConnectedAccount, 400))
	assert.Regexp(t, "^tr_", transfer.Operation.ProcessorReference)
	assert.Equal(t, []int64{400}, s.stripe.PaidOut(transfer.Payout.ID.String()))

	toBank := payoutVia(stripeName, "bank", stripetest.BankAccount, 600)
	var reference string
	rig.Await(t, "Stripe to have the payout", func() bool {
		reference = s.reach(domain.Pending, toBank).Operation.ProcessorReference
		return reference != ""
	})
	s.stripe.SettlePayout(reference)
	s.deliverAll()
	s.succeed(toBank)

	s.stripe.FailPayout(reference)
	s.deliverAll()
	requireProblem(t, s.finish(toBank), "402 reversed")
	requireProblem(t, s.finish(payoutVia(stripeName, "nowhere", "somewhere", 600)), "402 failed")
	assert.EqualValues(t, 600, s.Balance("main"))
}
