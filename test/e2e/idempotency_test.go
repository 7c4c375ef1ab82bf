package e2e_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/test/rig"
)

func TestIdempotency(t *testing.T) {
	scenarios{
		"a repeat shows the payment as it is now":    repeatShowsThePresent,
		"spelling does not make another request":     spellingDoesNotMatter,
		"a changed request is a conflict":            changedRequestConflicts,
		"one key on two payments is a conflict":      keyOnTwoPaymentsConflicts,
		"each route has its own keys":                routesHaveTheirOwnKeys,
		"one body under two keys is two payments":    twoKeysMakeTwoPayments,
		"a refusal outlives its reason":              refusalOutlivesItsReason,
		"two tenants with one key never meet":        tenantsHaveTheirOwnKeys,
		"100 racers with one key make one payment":   racersWithOneKey,
		"racers with one key and two amounts":        racersWithTwoAmounts,
		"racers with one key on ten payments":        racersOnTenPayments,
		"20 racing refunds of 600 on 1000 admit one": racingRefunds,
		"captures that race a void":                  capturesRaceAVoid,
	}.run(t)
}

func repeatShowsThePresent(t *testing.T, s shop) {
	first := s.Must(rig.Sale("order", 1000))
	assert.False(t, first.Replayed)
	assert.Equal(t, first.Operation, rig.Read[domain.Operation](s.Client, first.Header.Get("Location")))
	refunded := s.Must(rig.Refund("return", first.Payment.ID, 300)).Payment

	repeat := s.Send(rig.Sale("order", 1000))
	requireRepeat(t, first, repeat)
	assert.Equal(t, refunded, repeat.Payment)
	assert.EqualValues(t, 700, s.Balance("main"))
}

func spellingDoesNotMatter(t *testing.T, s shop) {
	const body = `{"amount":1000,"currency":"USD","processor":"external","metadata":{"a":"1","b":"2"}}`
	first := s.Must(rig.Post(`say "hi"`, "/v1/payments", body))
	for _, respelt := range []string{
		`{"metadata":{"b":"2","a":"1"},"processor":"external","currency":"USD","amount":1000}`,
		"\n{ \"amount\" : 1000,\t\"currency\": \"usd\", \"processor\": \"\\u0065xternal\", \"metadata\": {\"a\": \"1\", \"b\": \"2\"} }\r\n",
		`{"capture":"automatic","account":"main","reference":"","expires_at":null,` + body[1:],
	} {
		requireRepeat(t, first, s.Send(rig.Post(`say "hi"`, "/v1/payments", respelt)))
	}
	requireRepeat(t, first, s.Send(rig.Post(`"say \"hi\""`, "/v1/payments", body)))
	assert.Len(t, s.Payments(""), 1)
}

func changedRequestConflicts(t *testing.T, s shop) {
	first := s.Must(rig.Sale("order", 1000))
	for _, changed := range []domain.CreatePayment{
		{Amount: 1500},
		{Amount: 1000, Currency: "EUR"},
		{Amount: 1000, Capture: domain.CaptureManual},
		{Amount: 1000, Reference: "other"},
		{Amount: 1000, Metadata: domain.Metadata{"note": ""}},
		{Amount: 1000, Processor: "no-such-processor"},
	} {
		conflict := s.Send(rig.Create("order", changed))
		requireProblem(t, conflict, http.StatusConflict, "idempotency_key_reused")
		assert.Equal(t, first.Operation, conflict.Operation)
	}
	assert.Equal(t, []domain.Payment{first.Payment}, s.Payments(""))
}

func keyOnTwoPaymentsConflicts(t *testing.T, s shop) {
	one, other := s.Must(rig.Sale("one", 1000)).Payment, s.Must(rig.Sale("other", 1000)).Payment
	first := s.Must(rig.Refund("return", one.ID, 300))

	for _, id := range []domain.PaymentID{other.ID, {1}} {
		conflict := s.Send(rig.Refund("return", id, 300))
		requireProblem(t, conflict, http.StatusConflict, "idempotency_key_reused")
		assert.Equal(t, first.Operation, conflict.Operation)
	}
	assert.Equal(t, other, s.Payment(other.ID))
}

func routesHaveTheirOwnKeys(t *testing.T, s shop) {
	id := s.Must(rig.Authorize("order", 1000)).Payment.ID
	for _, request := range []rig.Request{rig.Capture("order", id, 400), rig.Refund("order", id, 100), rig.Void("order", id)} {
		assert.False(t, s.Must(request).Replayed, request.Path)
	}
	assert.Len(t, s.Operations("idempotency_key=order"), 4)
}

func twoKeysMakeTwoPayments(t *testing.T, s shop) {
	assert.NotEqual(t, s.Must(rig.Sale("order", 1000)).Payment.ID, s.Must(rig.Sale("Order", 1000)).Payment.ID)
	assert.EqualValues(t, 2000, s.Balance("main"))
}

func refusalOutlivesItsReason(t *testing.T, s shop) {
	id := s.Must(rig.Authorize("order", 1000)).Payment.ID
	refusal := s.Send(rig.Refund("early", id, 500))
	requireRefusal(t, refusal, domain.RefundExceedsCaptured)

	s.Must(rig.Capture("ship", id, 1000))
	requireRepeat(t, refusal, s.Send(rig.Refund("early", id, 500)))
	requireProblem(t, s.Send(rig.Refund("early", id, 400)), http.StatusConflict, "idempotency_key_reused")
	assert.EqualValues(t, 500, s.Must(rig.Refund("later", id, 500)).Payment.Refunded)
}

func tenantsHaveTheirOwnKeys(t *testing.T, s shop) {
	other := s.neighbour(t)
	ours, theirs := s.Must(rig.Sale("order-1", 1000)), other.Must(rig.Sale("order-1", 1000))
	assert.False(t, theirs.Replayed)
	assert.NotEqual(t, ours.Payment.ID, theirs.Payment.ID)

	s.Must(rig.Refund("return-1", ours.Payment.ID, 100))
	other.Must(rig.Refund("return-1", theirs.Payment.ID, 250))
	assert.EqualValues(t, 900, s.Balance("main"))
	assert.EqualValues(t, 750, other.Balance("main"))
	other.CheckBooks()
}

func racersWithOneKey(t *testing.T, s shop) {
	answers := s.Race(slices.Repeat([]rig.Request{rig.Sale("order", 1000)}, 100)...)
	require.Equal(t, outcomes{"new": 1, "repeat": 99}, tally(answers))
	for _, answer := range answers {
		require.Equal(t, answers[0].Body, answer.Body)
	}

	refunds := s.Race(slices.Repeat([]rig.Request{rig.Refund("return", answers[0].Payment.ID, 1)}, 100)...)
	assert.Equal(t, outcomes{"new": 1, "repeat": 99}, tally(refunds))
	assert.EqualValues(t, 999, s.Balance("main"))
}

func racersWithTwoAmounts(t *testing.T, s shop) {
	answers := s.Race(slices.Repeat([]rig.Request{rig.Sale("order", 1000), rig.Sale("order", 1500)}, 20)...)
	assert.Equal(t, outcomes{"new": 1, "repeat": 19, "idempotency_key_reused": 20}, tally(answers))
	assert.Len(t, s.Payments(""), 1)
}

func racersOnTenPayments(t *testing.T, s shop) {
	refunds := numbered("order", 10, func(key string) rig.Request {
		return rig.Refund("return", s.Must(rig.Sale(key, 1000)).Payment.ID, 300)
	})
	assert.Equal(t, outcomes{"new": 1, "idempotency_key_reused": 9}, tally(s.Race(refunds...)))
	assert.EqualValues(t, 9700, s.Balance("main"))
}

func racingRefunds(t *testing.T, s shop) {
	id := s.Must(rig.Sale("order", 1000)).Payment.ID
	refunds := numbered("return", 20, func(key string) rig.Request { return rig.Refund(key, id, 600) })
	answers := s.Race(refunds...)
	assert.Equal(t, outcomes{"new": 1, "refund_exceeds_captured": 19}, tally(answers))

	for i, repeat := range s.Race(refunds...) {
		requireRepeat(t, answers[i], repeat)
	}
	assert.EqualValues(t, 400, s.Balance("main"))
}

func capturesRaceAVoid(t *testing.T, s shop) {
	id := s.Must(rig.Authorize("order", 1000)).Payment.ID
	captures := numbered("ship", 10, func(key string) rig.Request { return rig.Capture(key, id, 300) })
	answers := s.Race(slices.Insert(captures, 5, rig.Void("cancel", id))...)

	void, captured := answers[5], s.Payment(id).Captured
	require.Equal(t, http.StatusCreated, void.Status, void.Body)
	assert.EqualValues(t, 1000, captured+void.Operation.Amount)
	assert.EqualValues(t, 300*(tally(answers)["new"]-1), captured)
}
