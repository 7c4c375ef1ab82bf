package processors_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/test/rig"
	"daybook/test/stripetest"
)

const stripeName domain.Processor = "stripe"

// stripeShop is a shop with an account at the stand-in for Stripe.
type stripeShop struct {
	*shop
	stripe *stripetest.Server
}

// onStripe ends a scenario by delivering the webhooks that are left, and comparing the account's books with the ledger's.
func onStripe(scenario func(*testing.T, stripeShop)) func(*testing.T, *shop) {
	return func(t *testing.T, plain *shop) {
		s := stripeShop{plain, stripetest.Start(t)}
		s.processors("add", stripeName, "--kind", "stripe", "--url", s.stripe.URL,
			"--secret-file", s.world.secretFile(t, s.stripe.APIKey), "--webhook-secret-file", s.world.secretFile(t, s.stripe.WebhookSecret))
		scenario(t, s)

		s.deliverAll()
		for _, ours := range s.Payments("") {
			theirs := s.stripe.Books(ours.ID.String())
			assert.LessOrEqual(t, theirs.Intents, 1)
			assert.Equal(t, []int64{theirs.Held, theirs.Captured, theirs.Refunded},
				[]int64{int64(ours.Capturable), int64(ours.Captured), int64(ours.Refunded)})
		}
		assert.Empty(t, s.Discrepancies(""))
	}
}

func (s stripeShop) pay(key, card string, capture domain.CaptureMode) rig.Request {
	s.world.confide(card)
	return rig.Create(key, domain.CreatePayment{
		Amount: 1000, Processor: stripeName, PaymentMethod: card, Capture: capture, ReturnURL: "https://shop.example/thanks",
	})
}

// deliverAll sends each waiting webhook twice, and waits for them to be looked into.
func (s stripeShop) deliverAll() {
	s.t.Helper()
	webhooks := s.stripe.TakeWebhooks()
	for _, webhook := range append(webhooks, webhooks...) {
		require.Equal(s.t, http.StatusNoContent, s.stripe.Deliver(s.webhookURL(stripeName), webhook, s.stripe.WebhookSecret), webhook.Type)
	}
	s.awaitWebhooks()
}

func stripeSaleAndRefunds(t *testing.T, s stripeShop) {
	requireProblem(t, s.finish(s.pay("declined", stripetest.CardDeclined, domain.CaptureAutomatic)), "402 declined")
	paid := s.succeed(s.pay("order", stripetest.Card, domain.CaptureAutomatic)).Operation
	refund := s.succeed(rig.Refund("return", paid.Payment, 300)).Operation
	s.stripe.RefundDirectly(paid.ProcessorReference, 200)
	s.stripe.SellElsewhere()
	s.deliverAll()
	assert.EqualValues(t, 500, s.Balance("main"))

	s.stripe.FailRefund(refund.ProcessorReference)
	s.deliverAll()
	assert.Equal(t, domain.Reversed, s.Operation(refund.ID).Status)
	assert.EqualValues(t, 800, s.Balance("processor:stripe"))
}

func stripeThreeDSecure(t *testing.T, s stripeShop) {
	request := s.pay("order", stripetest.CardThreeDSecure, domain.CaptureAutomatic)
	waiting := s.reach(domain.RequiresAction, request).Operation
	require.NotEmpty(t, waiting.NextAction.ClientSecret)
	require.NotEmpty(t, waiting.NextAction.URL)
	s.world.confide(waiting.NextAction.ClientSecret, waiting.NextAction.URL)
	assert.Equal(t, waiting.NextAction, only(t, s.Operations("status=requires_action")).NextAction)

	s.stripe.Approve(waiting.ProcessorReference)
	s.deliverAll()
	assert.Equal(t, domain.StatusCaptured, s.Must(request).Payment.Status)
}

func stripeMulticapture(t *testing.T, s stripeShop) {
	id := s.succeed(s.pay("order", stripetest.CardMulticapture, domain.CaptureManual)).Payment.ID
	s.succeed(rig.Capture("first", id, 300))
	s.succeed(rig.Capture("second", id, 200))
	s.succeed(rig.Void("the rest", id))

	id = s.succeed(s.pay("once", stripetest.Card, domain.CaptureManual)).Payment.ID
	requireProblem(t, s.Send(rig.Capture("part", id, 400)), "422 capture_must_be_final")
	s.succeed(rig.FinalCapture("ship", id, 400))
	assert.EqualValues(t, 900, s.Balance("processor:stripe"))
}

func stripeLostReplies(t *testing.T, s stripeShop) {
	s.stripe.Fail(stripetest.LostReply, stripetest.LostReply, stripetest.LostReply)
	id := s.succeed(s.pay("order", stripetest.Card, domain.CaptureManual)).Payment.ID
	s.succeed(rig.Capture("ship", id, 1000))
	s.succeed(rig.Refund("return", id, 300))
	assert.Len(t, s.Events("type=operation.unknown"), 3)
	assert.Equal(t, 3, s.stripe.Writes())
}

func stripeSaved500(t *testing.T, s stripeShop) {
	s.stripe.Fail(stripetest.ErrorWithoutActing)
	s.reach(domain.Unknown, s.pay("order", stripetest.Card, domain.CaptureAutomatic))
	operation := s.awaitOperator()
	assert.Equal(t, domain.StatusDeclined, s.succeed(rig.Resolve("settle", operation.ID, domain.Failed)).Payment.Status)
	assert.Equal(t, operation.Attempts, s.stripe.Writes())
}

func stripeCannotBeAsked(t *testing.T, s stripeShop) {
	answer := s.finish(rig.Create("order", domain.CreatePayment{Amount: 1001, Currency: "KWD", Processor: stripeName, PaymentMethod: token}))
	requireProblem(t, answer, "402 declined")
	assert.Contains(t, answer.Operation.Failure, "amount_not_representable")
	assert.Zero(t, answer.Operation.NextAttemptAt)
	assert.Zero(t, s.stripe.Writes())
	assert.Empty(t, s.Operations("needs_operator=true"))
}

func stripeDispute(t *testing.T, s stripeShop) {
	paid := s.succeed(s.pay("order", stripetest.Card, domain.CaptureAutomatic)).Operation
	dispute := s.stripe.OpenDispute(paid.ProcessorReference, stripetest.Withdrawal{Amount: 1000, Fee: 1500})
	s.deliverAll()
	assert.EqualValues(t, 1000, s.Payment(paid.Payment).Disputed)

	s.stripe.CloseDispute(dispute, true)
	s.deliverAll()
	assert.Equal(t, domain.DisputeWon, only(t, s.Disputes("")).Status)
	assert.Equal(t, []domain.Amount{1000, 1500}, []domain.Amount{s.Balance("main"), s.Balance("fees:stripe")})
}
