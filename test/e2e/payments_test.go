package e2e_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/test/rig"
)

func TestPayments(t *testing.T) {
	scenarios{
		"a refund is bound by what is captured":  refundIsBoundByCaptures,
		"a final capture releases the rest":      finalCaptureReleasesTheRest,
		"a payment is voided once":               voidTwice,
		"an authorization expires by itself":     authorizationExpires,
		"currencies keep their own minor units":  currenciesStayApart,
		"the largest captures never wrap a sum":  largestCaptures,
		"a payment takes 1000 operations":        operationsAreLimited,
		"a payment stores at most 1000 refusals": refusalsAreLimited,
	}.run(t)
}

func refundIsBoundByCaptures(t *testing.T, s shop) {
	id := s.Must(rig.Authorize("order", 1000)).Payment.ID
	assert.Empty(t, s.Entries(""), "an authorization moves no money")
	assert.Equal(t, domain.StatusPartiallyCaptured, s.Must(rig.Capture("ship", id, 400)).Payment.Status)

	requireRefusal(t, s.Send(rig.Capture("ship more", id, 601)), domain.CaptureExceedsAuthorized)
	requireRefusal(t, s.Send(rig.Refund("too much", id, 500)), domain.RefundExceedsCaptured)
	for _, part := range numbered("return", 4, func(key string) rig.Request { return rig.Refund(key, id, 100) }) {
		s.Must(part)
	}
	requireRefusal(t, s.Send(rig.Refund("one more", id, 1)), domain.RefundExceedsCaptured)
	assert.Zero(t, s.Balance("main"))
	assert.EqualValues(t, 600, s.Payment(id).Capturable)
}

func finalCaptureReleasesTheRest(t *testing.T, s shop) {
	id := s.Must(rig.Authorize("order", 1000)).Payment.ID
	payment := s.Must(rig.FinalCapture("ship", id, 400)).Payment
	assert.Equal(t, domain.StatusCaptured, payment.Status)
	assert.Zero(t, payment.Capturable)

	requireRefusal(t, s.Send(rig.Capture("ship more", id, 1)), domain.InvalidState)
	requireRefusal(t, s.Send(rig.Void("cancel", id)), domain.InvalidState)
	assert.EqualValues(t, 400, s.Balance("main"))
	assert.EqualValues(t, 400, s.Balance("processor:external"))
}

func voidTwice(t *testing.T, s shop) {
	id := s.Must(rig.Authorize("order", 1000)).Payment.ID
	void := s.Must(rig.Void("cancel", id))
	assert.Equal(t, domain.StatusVoided, void.Payment.Status)
	assert.EqualValues(t, 1000, void.Operation.Amount)

	requireRepeat(t, void, s.Send(rig.Post("cancel", rig.PaymentPath(id)+"/voids", "{}")))
	requireRefusal(t, s.Send(rig.Void("cancel again", id)), domain.AlreadyVoided)
	requireRefusal(t, s.Send(rig.Capture("ship", id, 1)), domain.InvalidState)
	assert.Equal(t,
		[]domain.EventType{"payment.created", "payment.authorized", "payment.voided", "operation.refused", "operation.refused"},
		typesOf(timeline(s, id)))
	assert.Empty(t, s.Entries(""))
}

func authorizationExpires(t *testing.T, s shop) {
	var (
		request rig.Request
		created rig.Answer
	)
	rig.Await(t, "a request to arrive within its own life", func() bool {
		request = rig.Create("order", domain.CreatePayment{Amount: 1000, Capture: domain.CaptureManual, ExpiresAt: new(time.Now().Add(time.Second))})
		created = s.Send(request)
		return created.Field != "expires_at"
	})
	require.Equal(t, domain.StatusAuthorized, created.Payment.Status, created.Body)
	id := created.Payment.ID

	// The timeline is read from the log, so watching it does not prod the read models along.
	rig.Await(t, "the expiry", func() bool { return len(timeline(s, id)) == 3 })
	expiry := timeline(s, id)[2]
	assert.EqualValues(t, "payment.expired", expiry.Type)
	assert.Equal(t, domain.SystemActor, expiry.Actor)
	assert.False(t, expiry.Time.Before(created.Payment.ExpiresAt), "it expired early")
	assert.Equal(t, domain.StatusExpired, s.Payment(id).Status)
	s.CheckStream(s.in.NATSURL)

	requireRefusal(t, s.Send(rig.Capture("ship", id, 1)), domain.AuthorizationExpired)
	requireRepeat(t, created, s.Send(request))
}

func currenciesStayApart(t *testing.T, s shop) {
	amounts := map[domain.Currency]domain.Amount{"JPY": 80, "KWD": 1234, "USD": 1235}
	for currency, amount := range amounts {
		s.Must(rig.Create(string(currency), domain.CreatePayment{Amount: amount, Currency: currency}))
	}
	balances := map[domain.Currency]domain.Amount{}
	for _, row := range s.Balances("account=main") {
		balances[row.Currency] = domain.Amount(row.Balance.Int64())
	}
	assert.Equal(t, amounts, balances)
}

// Eleven of them make a sum that a float cannot hold.
func largestCaptures(t *testing.T, s shop) {
	s.Race(numbered("order", 11, func(key string) rig.Request {
		return rig.Capture(key, s.Must(rig.Authorize(key, domain.MaxAmount)).Payment.ID, domain.MaxAmount)
	})...)
	assert.Equal(t, 11*domain.MaxAmount, s.Balance("main"))

	id := s.Payments("")[0].ID
	requireRefusal(t, s.Send(rig.Capture("again", id, domain.MaxAmount)), domain.CaptureExceedsAuthorized)
}

func operationsAreLimited(t *testing.T, s shop) {
	id := s.Must(rig.Sale("order", 5000)).Payment.ID
	refunds := numbered("return", domain.MaxOperations, func(key string) rig.Request { return rig.Refund(key, id, 1) })
	assert.Equal(t, outcomes{"new": domain.MaxOperations - 1, "too_many_operations": 1}, tally(s.Race(refunds...)))
}

func refusalsAreLimited(t *testing.T, s shop) {
	id := s.Must(rig.Sale("order", 1000)).Payment.ID
	refunds := numbered("return", domain.MaxRefusals, func(key string) rig.Request { return rig.Refund(key, id, 2000) })
	answers := s.Race(refunds...)
	require.Equal(t, outcomes{"refund_exceeds_captured": domain.MaxRefusals}, tally(answers))

	requireProblem(t, s.Send(rig.Refund("one more", id, 2000)), http.StatusTooManyRequests, "too_many_refusals")
	requireRepeat(t, answers[0], s.Send(refunds[0]))
	assert.False(t, s.Must(rig.Refund("one more", id, 1000)).Replayed)
}
