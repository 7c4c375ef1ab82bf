package processors_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands/client"
	"daybook/commands/processor/sandbox"
	"daybook/domain"
	"daybook/test/rig"
)

func stalledCallIsMadeOnce(t *testing.T, s *shop) {
	require.NoError(t, s.box.SetMode(sandbox.Hung))
	request := sale("order", "succeed")
	first, second := s.reach(domain.Pending, request), s.reach(domain.Pending, request)
	assert.Equal(t, rig.OperationPath(first.Operation.ID), first.Header.Get("Location"))
	assert.True(t, second.Replayed && second.Retryable())
	assert.Zero(t, s.Balance("main"), "a 202 is not a payment")
	assert.Equal(t, 1, s.world.tokensOf(t, first.Operation))
	requireProblem(t, s.Send(sale("order", "decline")), "409 idempotency_key_reused")
	requireProblem(t, s.Send(rig.Refund("return", first.Payment.ID, 1)), "429 operation_in_progress")

	require.NoError(t, s.box.SetMode(sandbox.Up))
	assert.Equal(t, first.Operation.ID, s.succeed(request).Operation.ID)
	assert.Equal(t, 1, s.box.Operation(first.Operation.ID.String()).Puts)
}

func declineIsFinal(t *testing.T, s *shop) {
	request := authorize("order", "decline")
	declined := s.finish(request)
	requireProblem(t, declined, "402 declined")
	assert.Equal(t, declined.Operation, s.Send(request).Operation)
	requireProblem(t, s.Send(rig.Capture("ship", declined.Payment.ID, 1000)), "422 invalid_state")
	assert.Empty(t, s.Entries(""))
	assert.Len(t, s.box.Operations(), 1)
}

func changesReachTheProcessor(t *testing.T, s *shop) {
	id := s.succeed(authorize("order", "succeed")).Payment.ID
	s.succeed(rig.FinalCapture("ship", id, 400))
	requireProblem(t, s.Send(rig.Capture("more", id, 1)), "422 invalid_state")
	requireProblem(t, s.Send(rig.Refund("too much", id, 500)), "422 refund_exceeds_captured")
	s.succeed(rig.Refund("return", id, 300))
	assert.Equal(t, sandbox.Totals{Currency: "USD", Authorized: 1000, Captured: 400, Released: 600, Refunded: 300}, s.box.Payment(id.String()))

	id = s.succeed(authorize("other", "succeed")).Payment.ID
	s.succeed(rig.Void("cancel", id))
	assert.True(t, s.succeed(rig.Void("cancel", id)).Replayed)
	requireProblem(t, s.Send(rig.Void("again", id)), "422 already_voided")
	assert.EqualValues(t, 1000, s.box.Payment(id.String()).Released)
}

func singleCaptureMustBeFinal(t *testing.T, s *shop) {
	id := s.succeed(authorize("order", "single_capture")).Payment.ID
	requireProblem(t, s.Send(rig.Capture("part", id, 400)), "422 capture_must_be_final")
	s.succeed(rig.FinalCapture("ship", id, 400))
}

func authorizationExpires(t *testing.T, s *shop) {
	id := s.succeed(authorize("order", "expires=1s,lose_reply@void")).Payment.ID
	rig.Await(t, "the expiry", func() bool { return s.Payment(id).Status == domain.StatusExpired })
	expiry := only(t, s.Operations("type=expire"))
	assert.Equal(t, domain.SystemActor, expiry.Actor)
	assert.Equal(t, 1, s.box.Operation(expiry.ID.String()).Effects)
	requireProblem(t, s.Send(rig.Capture("ship", id, 1000)), "422 authorization_expired")
}

func customerActs(t *testing.T, s *shop) {
	request := sale("order", "requires_action")
	waiting := s.reach(domain.RequiresAction, request).Operation
	require.NotEmpty(t, waiting.NextAction.URL)
	s.world.confide(waiting.NextAction.URL)
	assert.Equal(t, waiting.NextAction, s.Operation(waiting.ID).NextAction)
	require.NoError(t, s.box.Confirm(waiting.ID.String()))
	assert.Zero(t, s.succeed(request).Operation.NextAction)

	request = sale("abandoned", "requires_action")
	id := s.reach(domain.RequiresAction, request).Payment.ID
	assert.Equal(t, domain.StatusVoided, s.succeed(rig.Void("cancel", id)).Payment.Status)
	requireProblem(t, s.Send(request), "402 failed")
}

func captureRacesItsWebhook(t *testing.T, s *shop) {
	id := s.succeed(authorize("order", "already_captured")).Payment.ID
	s.succeed(rig.Capture("ship", id, 1000))
	s.awaitWebhooks()
	assert.Len(t, s.Events("type=processor_webhook.received"), 1)
	assert.Len(t, s.box.Operations(), 2, "no refund or void")
	assert.EqualValues(t, 1000, only(t, s.Entries("")).Amount)
	assert.Empty(t, s.Discrepancies(""))
}

func hungProcessorDelaysNoOther(t *testing.T, s *shop) {
	const calls = 100 // more than any pool of workers or connections
	other, _ := s.addSandbox("other")
	require.NoError(t, s.box.SetMode(sandbox.Hung))
	stuck := make([]rig.Request, calls)
	for i := range stuck {
		stuck[i] = sale(fmt.Sprint("stuck-", i), "succeed")
	}
	answered := sendAll(s.Client, stuck...)
	rig.Await(t, "the calls to hang", func() bool { return s.box.Held() == calls })

	elsewhere := payment("lose_reply")
	elsewhere.Processor = "other"
	s.succeed(rig.Create("elsewhere", elsewhere))
	s.Must(rig.Sale("external", 1))
	assert.Equal(t, calls, s.box.Held(), "both ended while every call still hung")

	require.NoError(t, s.box.SetMode(sandbox.Up))
	answered()
	rig.Await(t, "the payments to end", func() bool { return s.Balance(sandboxName.Account()) == calls*1000 })
	compareBooks(t, s.Client, "other", other.Books(), nil)
}

func clientFollowsA202(t *testing.T, s *shop) {
	daybook, err := client.New(client.Config{URL: "http://" + s.node.Addr, APIKey: s.tenant.Key, Patience: rig.Patience})
	require.NoError(t, err)
	paid, err := daybook.Create(t.Context(), "order", payment("lose_reply"))
	require.NoError(t, err)
	assert.Equal(t, domain.StatusCaptured, paid.Payment.Status)
	assert.Contains(t, s.story(paid.Payment.ID), domain.EventType("operation.unknown"))

	_, err = daybook.Create(t.Context(), "declined", payment("pending=100ms,decline"))
	var problem *client.Problem
	require.ErrorAs(t, err, &problem)
	assert.Equal(t, http.StatusPaymentRequired, problem.Status)

	waiting, err := daybook.Create(t.Context(), "waiting", payment("requires_action"))
	require.ErrorIs(t, err, client.ErrRequiresAction)
	assert.NotEmpty(t, waiting.Operation.NextAction.URL)
	require.NoError(t, s.box.Decline(waiting.Operation.ID.String()))
}

func TestRacingRefundsOnTwoNodes(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		s := w.newShop(t, w.start(t))
		clients := []*rig.Client{s.Client, w.start(t).Client(t, s.tenant.Key)}
		id := s.succeed(sale("order", "succeed")).Payment.ID

		var answered []func()
		for i := range 20 {
			answered = append(answered, sendAll(clients[i%2], rig.Refund(fmt.Sprint("return-", i), id, 600)))
		}
		outcomes := map[string]int{}
		for i, wait := range answered {
			wait()
			outcomes[s.finish(rig.Refund(fmt.Sprint("return-", i), id, 600)).Code]++
		}
		assert.Equal(t, map[string]int{"": 1, "refund_exceeds_captured": 19}, outcomes)
		assert.Len(t, s.box.Operations(), 2, "the sale and one refund")
		s.check()
	})
}
