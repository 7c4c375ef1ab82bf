package processors_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands/processor/gateway"
	"daybook/domain"
	"daybook/test/rig"
)

// deliver sends the sandbox's latest webhook about something, and returns the status that Daybook answered.
func (s *shop) deliver(id string, underNewID bool) int {
	s.t.Helper()
	status, err := s.box.ResendWebhook(s.t.Context(), id, underNewID)
	require.NoError(s.t, err)
	return status
}

// redeliver sends it under its own ID and under a new one, and waits for both to be looked into.
func (s *shop) redeliver(id string) {
	s.t.Helper()
	require.Equal(s.t, http.StatusNoContent, s.deliver(id, false))
	require.Equal(s.t, http.StatusNoContent, s.deliver(id, true))
	s.awaitWebhooks()
}

func repeatsChangeNothing(t *testing.T, s *shop) {
	id := s.succeed(sale("order", "webhook@refund")).Payment.ID
	first := s.succeed(rig.Refund("first", id, 100)).Operation.ID
	second := s.succeed(rig.Refund("second", id, 200)).Operation.ID
	s.awaitWebhooks()
	before := s.Payment(id)
	s.redeliver(first.String())
	assert.Equal(t, before, s.Payment(id))
	assert.Len(t, s.Events("type=processor_webhook.received"), 3, "one for each refund, and the one under a new ID")

	require.NoError(t, s.box.FailRefund(first.String()))
	s.redeliver(first.String())
	requireProblem(t, s.Send(rig.Refund("first", id, 100)), "402 reversed")
	assert.Equal(t, domain.Succeeded, s.Operation(second).Status)
	assert.EqualValues(t, 800, s.Balance("main"))
}

func orderDoesNotMatter(t *testing.T, s *shop) {
	orders := [][]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}}
	for _, order := range orders {
		key := fmt.Sprint(order)
		opening := s.succeed(authorize(key, "no_webhook"))
		id := opening.Payment.ID
		capture, refund := s.succeed(rig.Capture(key, id, 1000)), s.succeed(rig.Refund(key, id, 300))
		require.NoError(t, s.box.FailRefund(refund.Operation.ID.String())) // news that only a webhook can bring

		operations := []domain.OperationID{opening.Operation.ID, capture.Operation.ID, refund.Operation.ID}
		for _, i := range append(order, order...) {
			require.Equal(t, http.StatusNoContent, s.deliver(operations[i].String(), false))
		}
	}
	s.awaitWebhooks()
	assert.Len(t, s.Payments("status=captured"), len(orders))
	assert.Len(t, s.Operations("status=reversed"), len(orders))
	assert.Empty(t, s.Discrepancies(""))
}

func changedAmountIsRaised(t *testing.T, s *shop) {
	operation := s.succeed(sale("order", "succeed")).Operation
	require.NoError(t, s.box.Misreport(operation.ID.String(), 900, ""))
	s.redeliver(operation.ID.String())
	raised := only(t, s.Discrepancies(""))
	assert.Equal(t, domain.AmountDiffers, raised.Kind)
	assert.Equal(t, domain.Side{Status: "succeeded", Amount: 1000, Currency: "USD", Reference: operation.ProcessorReference}, raised.InLedger)
	assert.Equal(t, domain.Side{Status: "succeeded", Amount: 900, Currency: "USD", Reference: operation.ProcessorReference}, raised.AtProcessor)
	assert.EqualValues(t, 1000, only(t, s.Entries("")).Amount)
}

func authorizationIsNoCapture(t *testing.T, s *shop) {
	authorized := s.succeed(authorize("order", "webhook_early"))
	s.redeliver(authorized.Operation.ID.String())
	assert.Equal(t, domain.StatusAuthorized, s.Payment(authorized.Payment.ID).Status)
	assert.Empty(t, s.Balances(""))
}

func forgeriesAreRefused(t *testing.T, s *shop) {
	id := s.succeed(sale("order", "succeed")).Operation.ID.String()
	for _, path := range []string{
		webhookPath(s.tenant.Name, sandboxName), webhookPath(s.tenant.Name, "external"),
		webhookPath(s.tenant.Name, "nobody"), webhookPath("nobody", sandboxName), webhookPath("%00", "%ff"),
	} {
		requireProblem(t, s.Send(rig.Post("", path, gateway.Webhook{OperationID: id})), "400 invalid_signature")
	}
	require.NoError(t, s.box.SignWith(gateway.NewSecret()))
	assert.Equal(t, http.StatusBadRequest, s.deliver(id, true))
	assert.Empty(t, s.Events("type=processor_webhook.received"))
}

func pendingRefundFails(t *testing.T, s *shop) {
	id := s.succeed(sale("order", "pending@refund")).Payment.ID
	request := rig.Refund("return", id, 300)
	refund := s.reach(domain.Pending, request).Operation.ID.String()
	assert.EqualValues(t, 700, s.Balance("main"))
	rig.Await(t, "the call", func() bool { return s.box.Operation(refund).Puts > 0 })

	require.NoError(t, s.box.Decline(refund))
	failed := s.finish(request)
	requireProblem(t, failed, "402 failed")
	assert.EqualValues(t, 1000, failed.Payment.Refundable)
	assert.Zero(t, s.Balance(domain.PendingRefunds))
}

func refundMadeAtProcessor(t *testing.T, s *shop) {
	id := s.succeed(sale("order", "succeed")).Payment.ID
	refund, err := s.box.RefundDirectly(id.String(), 250)
	require.NoError(t, err)
	s.redeliver(refund)
	booked := only(t, s.Operations("type=refund"))
	assert.Equal(t, []any{domain.Succeeded, domain.Amount(250), 0}, []any{booked.Status, booked.Amount, booked.Attempts})
	requireProblem(t, s.Send(rig.Refund("return", id, 751)), "422 refund_exceeds_captured")

	require.NoError(t, s.box.FailRefund(refund))
	s.redeliver(refund)
	assert.Equal(t, domain.Reversed, s.Operation(booked.ID).Status)
}
