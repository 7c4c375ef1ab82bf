package processors_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands/processor/sandbox"
	"daybook/domain"
	"daybook/test/rig"
)

// unknownOutcome has the fault strike every type of operation. Each must be unknown at first, and then end after so many calls.
func unknownOutcome(fault string, calls int) func(*testing.T, *shop) {
	return func(t *testing.T, s *shop) {
		id := s.succeed(authorize("order", fault+"@all")).Payment.ID
		s.succeed(rig.Capture("ship", id, 600))
		s.succeed(rig.Refund("return", id, 100))
		s.succeed(rig.Void("cancel", id))
		s.succeed(sale("sale", fault))

		unknown := pluck(s.Events("type=operation.unknown"), func(e rig.Event) domain.OperationID { return e.Data.Operation.ID })
		for _, operation := range s.Operations("") {
			tally := s.box.Operation(operation.ID.String())
			assert.Contains(t, unknown, operation.ID, operation.Type)
			assert.Equal(t, []any{calls, calls, 1, tally.Reference},
				[]any{operation.Attempts, tally.Puts, tally.Effects, operation.ProcessorReference}, operation.Type)
		}
		assert.EqualValues(t, 1500, s.Balance("main"))
	}
}

func webhookSettlesSilentRefund(t *testing.T, s *shop) {
	id := s.succeed(sale("order", "stall=1h@refund,webhook_early@refund")).Payment.ID
	refund := s.succeed(rig.Refund("return", id, 300)).Operation
	reference := s.box.Operation(refund.ID.String()).Reference
	assert.Equal(t, refund.ID, only(t, s.Operations("processor_reference="+reference)).ID)
	assert.Equal(t, domain.FromWebhook, only(t, s.Events("type=payment.refunded")).Data.Evidence.Source)
}

func wrongAmountIsNotBooked(t *testing.T, s *shop) {
	request := sale("order", "wrong_amount")
	operation := s.reach(domain.Unknown, request).Operation
	assert.True(t, operation.NeedsOperator)
	assert.Equal(t, domain.AmountDiffers, only(t, s.Discrepancies("")).Kind)
	assert.Empty(t, s.Entries(""))

	require.NoError(t, s.box.Misreport(operation.ID.String(), 1000, ""))
	s.succeed(request)
}

// awaitOperator returns the one operation in the operator's queue, once it is there.
func (s *shop) awaitOperator() domain.Operation {
	s.t.Helper()
	rig.Await(s.t, "the operator's queue", func() bool { return len(s.Operations("needs_operator=true")) > 0 })
	return only(s.t, s.Operations("needs_operator=true"))
}

func operatorSettlesTheUnknowable(t *testing.T, s *shop) {
	id := s.succeed(sale("order", "unknowable@refund")).Payment.ID
	request := rig.Refund("return", id, 700)
	s.reach(domain.Unknown, request)
	refund := s.awaitOperator()
	assert.Equal(t, []any{domain.Unknown, 1, 0}, []any{refund.Status, refund.Attempts, refund.TriesLeft})
	assert.Len(t, s.Events("type=operation.needs_operator"), 1)
	assert.EqualValues(t, 700, s.Balance(domain.PendingRefunds))
	requireProblem(t, s.Send(rig.Refund("another", id, 301)), "422 refund_exceeds_captured")
	assert.Equal(t, domain.Unknown, s.Must(rig.Observe("look", refund.ID)).Target.Status)

	resolution := rig.Resolve("settle", refund.ID, domain.Succeeded)
	clerk := s.node.Client(t, s.world.NewKey(t, s.tenant, domain.RoleWrite, "clerk"))
	requireProblem(t, clerk.Send(resolution), "403 forbidden")
	assert.Equal(t, domain.Succeeded, s.Must(resolution).Target.Status)
	assert.True(t, s.Must(resolution).Replayed)
	requireProblem(t, s.Send(rig.Resolve("change my mind", refund.ID, domain.Failed)), "422 invalid_state")
	refunded := only(t, s.Events("type=payment.refunded"))
	assert.Equal(t, []any{domain.Actor("admin"), domain.FromOperator, "the bank says so"},
		[]any{refunded.Actor, refunded.Data.Evidence.Source, refunded.Data.Evidence.Reason})
	assert.Empty(t, s.Operations("needs_operator=true"))

	require.NoError(t, s.box.Reveal(refund.ID.String()))
	rig.Await(t, "the processor to agree", func() bool { return s.Operation(refund.ID).NextAttemptAt.IsZero() })
	assert.Empty(t, s.Discrepancies(""))
	assert.Equal(t, 1, s.box.Operation(refund.ID.String()).Puts)
}

func lateFactContradictsOperator(t *testing.T, s *shop) {
	request := sale("order", "unknowable")
	s.reach(domain.Unknown, request)
	operation := s.awaitOperator()
	s.Must(rig.Resolve("settle", operation.ID, domain.Failed))

	require.NoError(t, s.box.Reveal(operation.ID.String()))
	rig.Await(t, "the discrepancy", func() bool { return len(s.Discrepancies("")) > 0 })
	s.Must(rig.Observe("look again", operation.ID))
	raised := only(t, s.Discrepancies("kind=status_differs&payment_id="+operation.Payment.String()))
	assert.Equal(t, []string{"failed", "succeeded"}, []string{raised.InLedger.Status, raised.AtProcessor.Status})
	assert.Equal(t, []domain.Posting{{Debit: "processor:sandbox", Credit: "main", Amount: 1000, Currency: "USD"}}, raised.Proposed)
	assert.Equal(t, raised.ID, rig.Read[domain.Discrepancy](s.Client, "/v1/discrepancies/"+raised.ID.String()).ID)
	requireProblem(t, s.Send(request), "402 declined")
	s.unbooked[operation.Payment] = 1000
}

func nothingIsSentPastTheBudget(t *testing.T, s *shop) {
	s.reach(domain.Unknown, sale("order", "unknowable,lose_request"))
	operation := s.awaitOperator()
	require.NoError(t, s.box.Reveal(operation.ID.String()))
	rig.Await(t, "recovery to find nothing", func() bool {
		events := s.Timeline(operation.Payment)
		evidence := events[len(events)-1].Data.Evidence
		return evidence != nil && evidence.Verdict == domain.NotFound
	})
	assert.Equal(t, 1, s.awaitOperator().Attempts)

	requireProblem(t, s.Send(rig.Resolve("hope", operation.ID, domain.Succeeded)), "422 contradicts_processor")
	assert.Equal(t, domain.StatusDeclined, s.Must(rig.Resolve("settle", operation.ID, domain.Failed)).Payment.Status)
	assert.Equal(t, 1, s.box.Operation(operation.ID.String()).Puts)
}

func resolutionWaitsForAttempt(t *testing.T, s *shop) {
	operation := s.reach(domain.Pending, sale("order", "stall=1h")).Operation
	rig.Await(t, "the call", func() bool { return s.box.Operation(operation.ID.String()).Puts == 1 })
	require.NoError(t, s.box.SetMode(sandbox.Down))
	requireProblem(t, s.Send(rig.Resolve("settle", operation.ID, domain.Failed)), "429 operation_in_progress")
	assert.Empty(t, s.Operations("type=resolution"))

	require.NoError(t, s.box.SetMode(sandbox.Up))
	assert.Equal(t, domain.Succeeded, s.Must(rig.Observe("look", operation.ID)).Target.Status)
}

func resolutionCannotOverrule(t *testing.T, s *shop) {
	request := sale("order", "pending")
	operation := s.reach(domain.Pending, request).Operation
	for _, outcome := range []domain.OperationStatus{domain.Succeeded, domain.Failed} {
		refused := s.finish(rig.Resolve(string(outcome), operation.ID, outcome))
		requireProblem(t, refused, "422 contradicts_processor")
		assert.Equal(t, domain.Pending, refused.Target.Status)
	}
	require.NoError(t, s.box.Confirm(operation.ID.String()))
	s.succeed(request)
}
