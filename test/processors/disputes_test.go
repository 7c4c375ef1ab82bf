package processors_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands/processor/sandbox"
	"daybook/domain"
	"daybook/queries"
	"daybook/test/rig"
)

// dispute opens one at the sandbox and moves it through the statuses. Daybook hears of each step more than once.
func (s *shop) dispute(payment domain.PaymentID, terms sandbox.DisputeTerms, statuses ...domain.DisputeStatus) string {
	s.t.Helper()
	id, err := s.box.OpenDispute(payment.String(), terms)
	require.NoError(s.t, err)
	s.redeliver(id)
	for _, status := range statuses {
		require.NoError(s.t, s.box.MoveDispute(id, status, 0))
		s.redeliver(id)
	}
	return id
}

func disputeLostAfterRefund(t *testing.T, s *shop) {
	id := s.succeed(sale("order", "succeed")).Payment.ID
	s.succeed(rig.Refund("return", id, 300))
	reference := s.dispute(id, sandbox.DisputeTerms{Amount: 700}, domain.DisputeLost)

	lost := only(t, s.Disputes("status=lost&payment_id="+id.String()))
	assert.Equal(t, reference, lost.Reference)
	assert.Equal(t, lost, rig.Read[queries.Dispute](s.Client, "/v1/disputes/"+lost.ID.String()))
	assert.Zero(t, s.Balance("main"))
	assert.Empty(t, s.Discrepancies(""))
	requireProblem(t, s.Send(rig.Refund("more", id, 1)), "422 refund_exceeds_captured")
}

func excessiveDisputeIsFlagged(t *testing.T, s *shop) {
	s.dispute(s.succeed(sale("order", "succeed")).Payment.ID, sandbox.DisputeTerms{Amount: 1050})
	refunded := s.succeed(sale("refunded", "succeed")).Payment.ID
	s.succeed(rig.Refund("return", refunded, 1000))
	s.dispute(refunded, sandbox.DisputeTerms{Amount: 1000})

	assert.EqualValues(t, -1050, s.Balance("main"))
	excesses := s.Discrepancies("kind=dispute_exceeds_captured")
	require.Len(t, excesses, 2)
	assert.NotRegexp(t, `\d`, excesses[0].Detail, "a reader would take minor units for major")
}

func disputeLostThenWon(t *testing.T, s *shop) {
	id := s.succeed(sale("order", "succeed")).Payment.ID
	s.dispute(id, sandbox.DisputeTerms{Fee: 1500}, domain.DisputeLost, domain.DisputeWon)
	assert.Equal(t, []domain.EventType{"dispute.opened", "dispute.lost", "dispute.won"}, s.story(id)[3:])
	assert.EqualValues(t, 1000, s.Balance("main"))
	assert.Equal(t, domain.Posting{Debit: "fees:sandbox", Credit: "processor:sandbox", Amount: 1500, Currency: "USD"},
		only(t, s.Entries("account=fees:sandbox")).Posting)
	s.succeed(rig.Refund("return", id, 1000))
}

func inquiryMovesNothing(t *testing.T, s *shop) {
	id := s.succeed(sale("order", "succeed")).Payment.ID
	s.dispute(id, sandbox.DisputeTerms{Status: domain.DisputeInquiry}, domain.DisputeClosed)
	assert.Equal(t, domain.DisputeClosed, only(t, s.Disputes("")).Status)
	assert.Len(t, s.Entries(""), 1)
	assert.EqualValues(t, 1000, s.Payment(id).Refundable)
}

func recordDispute(key string, payment domain.PaymentID, status domain.DisputeStatus, movements ...domain.Movement) rig.Request {
	return rig.Post(key, rig.PaymentPath(payment)+"/disputes", domain.DisputeReport{Reference: "cb-1", Status: status, Movements: movements})
}

func externalDispute(t *testing.T, s *shop) {
	id := s.Must(rig.Sale("order", 1000)).Payment.ID
	out, back := domain.Movement{ID: "out", Amount: -700, Fee: 150}, domain.Movement{ID: "back", Amount: 700}
	opened := s.Must(recordDispute("open", id, domain.DisputeOpen, out)).Payment
	assert.Equal(t, []domain.Amount{700, 300}, []domain.Amount{opened.Disputed, opened.Refundable})
	assert.True(t, s.Must(recordDispute("open", id, domain.DisputeOpen, out)).Replayed)

	s.Must(recordDispute("won", id, domain.DisputeWon, out, back))
	s.Must(recordDispute("won, once more", id, domain.DisputeWon, out, back))
	assert.Equal(t, []domain.Amount{1000, 850, 150}, []domain.Amount{s.Balance("main"), s.Balance("processor:external"), s.Balance("fees:external")})

	assert.Equal(t, "movements.0.fee", s.Send(recordDispute("bad", id, domain.DisputeOpen, domain.Movement{ID: "fee", Fee: -1})).Field)
	remote := s.succeed(sale("remote", "succeed")).Payment.ID
	requireProblem(t, s.Send(recordDispute("remote", remote, domain.DisputeOpen, out)), "422 invalid_state")
}

func externalReversal(t *testing.T, s *shop) {
	reverse := func(key string, target rig.Answer) rig.Answer {
		return s.Send(rig.Post(key, rig.OperationPath(target.Operation.ID)+"/reversals", domain.Reverse{Reason: "the account is closed"}))
	}
	paid := s.Must(rig.Sale("order", 1000))
	refund := s.Must(rig.Refund("return", paid.Payment.ID, 300))
	assert.Equal(t, domain.Reversed, reverse("back", refund).Target.Status)
	assert.True(t, reverse("back", refund).Replayed)
	assert.EqualValues(t, 1000, s.Balance("main"))

	remote := s.succeed(rig.Refund("remote", s.succeed(sale("remote", "succeed")).Payment.ID, 300))
	for key, target := range map[string]rig.Answer{"twice": refund, "a sale": paid, "not external": remote} {
		requireProblem(t, reverse(key, target), "422 invalid_state")
	}
	requireProblem(t, reverse("nothing", rig.Answer{}), "404 not_found")
}
