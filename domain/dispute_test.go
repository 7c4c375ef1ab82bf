package domain_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
)

func TestDisputes(t *testing.T) {
	t.Parallel()
	back := domain.Movement{ID: "back", Amount: 700}
	opened, won := then(paid, dispute("open", chargeback)), dispute("won", chargeback, back)
	inEuros := dispute("open", chargeback)
	inEuros.Currency = "eur"
	for name, tc := range map[string]struct {
		given                      commands
		when                       domain.DisputeReport
		events                     string
		disputed, refundable, fees domain.Amount
	}{
		"an inquiry":            {paid, dispute("inquiry"), "dispute.opened", 0, 1000, 0},
		"an inquiry closes":     {then(paid, dispute("inquiry")), dispute("closed"), "dispute.updated", 0, 1000, 0},
		"a withdrawal":          {paid, dispute("open", chargeback), "dispute.opened", 700, 300, 15},
		"the same again":        {opened, dispute("open", chargeback), "", 700, 300, 15},
		"lost":                  {opened, dispute("lost", chargeback), "dispute.lost", 700, 300, 15},
		"lost, then won":        {then(opened, dispute("lost")), won, "dispute.won", 0, 1000, 15},
		"won is the first news": {paid, won, "dispute.won", 0, 1000, 15},
		"older news":            {then(paid, won), dispute("open", chargeback), "", 0, 1000, 15},
		"all that was left":     {then(refunding, answer(domain.Done)), dispute("lost", chargeback), "dispute.lost", 700, 0, 15},
		"more than was paid":    {paid, dispute("open", domain.Movement{ID: "out", Amount: -1050}), "dispute.opened discrepancy.raised", 1050, 0, 0},
		"a card-like ID":        {paid, dispute("open", domain.Movement{ID: "4242424242424242", Amount: -1}), "dispute.opened", 1, 999, 0},
	} {
		s := after(t, tc.given...)
		assert.Equal(t, tc.events, types(s.do(tc.when)), name)
		assert.Equal(t, tc.disputed, s.Payment.Disputed, name)
		assert.Equal(t, tc.refundable, s.Payment.Refundable, name)
		assert.Equal(t, 1000-s.Payment.Refunded-tc.disputed, s.balances()["main"], name)
		assert.Equal(t, -tc.fees, s.balances()["fees:bank"], name)
	}

	s := after(t, paid...)
	assert.EqualValues(t, "EUR", lastStep(s.do(inEuros)).Postings[0].Currency)
	assert.Zero(t, s.Payment.Disputed, "the totals are in the payment's currency")
}

func TestOnlyAnExternalPaymentTakesAClientsDispute(t *testing.T) {
	t.Parallel()
	request := domain.RecordDispute{DisputeReport: dispute("open", chargeback)}
	s := after(t, sale)
	assert.Equal(t, "operation.recorded dispute.opened", types(s.do(request)))
	assert.Equal(t, "operation.recorded", types(s.do(request)), "under another key, the movement is still booked once")
	assert.Equal(t, "operation.refused", types(after(t, paid...).do(request)))
}

func TestInvalidDisputesNameTheField(t *testing.T) {
	t.Parallel()
	for field, report := range map[string]domain.DisputeReport{
		"status":             dispute("pending"),
		"reference":          {Status: "open"},
		"movements.0":        dispute("open", domain.Movement{ID: "a", Amount: -domain.MaxAmount - 1}),
		"movements.0.id":     dispute("open", domain.Movement{ID: "4242424242424242", Amount: -1}),
		"movements.0.fee":    dispute("open", domain.Movement{ID: "a", Fee: -1}),
		"movements.0.amount": dispute("open", domain.Movement{ID: "a"}),
		"movements.1.id":     dispute("open", chargeback, chargeback),
	} {
		var invalid *domain.InvalidError
		require.ErrorAs(t, domain.RecordDispute{DisputeReport: report}.Validate(), &invalid, field)
		assert.Equal(t, field, invalid.Field)
	}
}
