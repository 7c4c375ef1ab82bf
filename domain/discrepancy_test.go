package domain_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
)

func doneFor(amount domain.Amount, currency domain.Currency) move {
	return func(s *story) domain.Command {
		report := s.report(domain.FromWebhook, domain.Done)
		report.Evidence.Amount, report.Evidence.Currency = amount, currency
		return report
	}
}

func TestContraryFactsAreKeptOnceAndNotBooked(t *testing.T) {
	t.Parallel()
	type postings = []domain.Posting
	in := func(amount domain.Amount, currency domain.Currency) domain.Posting {
		return domain.Posting{Debit: "processor:bank", Credit: "main", Amount: amount, Currency: currency}
	}
	out := func(amount domain.Amount) domain.Posting {
		return domain.Posting{Debit: "main", Credit: "processor:bank", Amount: amount, Currency: "USD"}
	}
	absent := move(func(s *story) domain.Command {
		report := s.report(domain.FromRecovery, domain.NotFound)
		report.ProvesAbsence = true
		return report
	})
	imposed := func(outcome domain.OperationStatus) commands { return then(stuck, resolve(outcome, domain.Unsure)) }
	for name, tc := range map[string]struct {
		given    commands
		when     any
		kind     domain.DiscrepancyKind
		proposed postings
	}{
		"less, while open":       {inDoubt, doneFor(900, "USD"), domain.AmountDiffers, postings{out(100)}},
		"more, once booked":      {paid, doneFor(1100, "USD"), domain.AmountDiffers, postings{in(100, "USD")}},
		"no amount at all":       {paid, doneFor(-5, "USD"), domain.AmountDiffers, nil},
		"another currency":       {paid, doneFor(900, "eur"), domain.CurrencyDiffers, postings{out(1000), in(900, "EUR")}},
		"paid after all":         {imposed(domain.Failed), look(domain.Done), domain.StatusDiffers, postings{in(1000, "USD")}},
		"declined after all":     {imposed(domain.Succeeded), look(domain.Declined), domain.StatusDiffers, postings{out(1000)}},
		"never seen after all":   {imposed(domain.Succeeded), absent, domain.StatusDiffers, postings{out(1000)}},
		"an oversized refund":    {paid, outsideRefund(1001, domain.Done), domain.MissingInLedger, postings{out(1001)}},
		"a movement is restated": {then(paid, dispute("open", chargeback)), dispute("open", domain.Movement{ID: "out", Amount: -750, Fee: 15}), domain.AmountDiffers, postings{out(50)}},
	} {
		s := after(t, tc.given...)
		books, events := s.balances(), s.do(tc.when)
		raised, ok := events[len(events)-1].Fact.(*domain.DiscrepancyRaised)
		require.True(t, ok, name)
		assert.Equal(t, tc.kind, raised.Discrepancy.Kind, name)
		assert.Equal(t, tc.proposed, raised.Discrepancy.Proposed, name)
		assert.NotContains(t, types(s.do(tc.when)), "discrepancy.raised", name)
		assert.Equal(t, books, s.balances(), name)
	}
}

func TestAnotherAmountGoesToAnOperatorAtOnce(t *testing.T) {
	t.Parallel()
	s := after(t, remoteSale, doneFor(900, "USD"))
	assert.Equal(t, domain.Unknown, s.latest().Status)
	assert.True(t, s.latest().NeedsOperator)
}

func TestRefundsMadeAtTheProcessor(t *testing.T) {
	t.Parallel()
	for verdict, want := range map[domain.Verdict]balances{
		domain.Done:       {"main": 800, "processor:bank": -800},
		domain.InProgress: {"main": 800, "pending:refunds": 200, "processor:bank": -1000},
		domain.Undone:     {"main": 1000, "processor:bank": -1000},
	} {
		s := after(t, then(paid, outsideRefund(200, verdict))...)
		assert.Equal(t, want, s.balances(), verdict)
		assert.Empty(t, s.do(send), "it is never sent")
	}
}

func TestAnOutsideRefundWaitsForWhatMayMakeRoom(t *testing.T) {
	t.Parallel()
	all := outsideRefund(1000, domain.Done)
	for name, tc := range map[string]struct {
		given commands
		room  move
	}{"an open sale": {inDoubt, look(domain.Done)}, "an open refund": {refunding, answer(domain.Declined)}} {
		s := after(t, tc.given...)
		_, err := s.try(all)
		require.ErrorIs(t, err, domain.ErrInProgress, name)
		s.do(tc.room)
		assert.Equal(t, "operation.accepted payment.refunded", types(s.do(all)), name)
	}
}

func TestAnOutsideRefundIsBookedOrRaisedButNotBoth(t *testing.T) {
	t.Parallel()
	all := outsideRefund(1000, domain.Done)
	s := after(t, then(refunding, answer(domain.Done), all, hear(domain.Undone))...)
	require.EqualValues(t, 1000, s.Payment.Refundable)
	assert.Empty(t, s.do(all))
}
