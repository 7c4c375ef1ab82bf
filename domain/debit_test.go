package domain_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
)

func TestEveryDebitIsGuarded(t *testing.T) {
	t.Parallel()
	allow := func(currency domain.Currency, limit domain.Amount) domain.Overdraft {
		return domain.Overdraft{Limits: map[domain.Currency]domain.Amount{currency: limit}}
	}
	for name, tc := range map[string]struct {
		funds     domain.Amount
		overdraft domain.Overdraft
		frozen    bool
		refusal   domain.RefusalCode
	}{
		"just enough":        {funds: 1000},
		"one short":          {funds: 999, refusal: domain.InsufficientFunds},
		"to the limit":       {funds: -1, overdraft: allow("USD", 1001)},
		"past the limit":     {funds: -2, overdraft: allow("USD", 1001), refusal: domain.InsufficientFunds},
		"another currency's": {overdraft: allow("EUR", 1000), refusal: domain.InsufficientFunds},
		"unlimited":          {funds: -domain.MaxAmount, overdraft: domain.Overdraft{Unlimited: true}},
		"frozen":             {funds: 1000, frozen: true, refusal: domain.AccountFrozen},
	} {
		for _, debit := range []domain.AccountRequest{transfer, hold, payout, remotePayout} {
			shop := funded(t, tc.funds)
			shop.do(domain.ChangeAccount{Name: "shop", Overdraft: &tc.overdraft, Frozen: &tc.frozen})
			step, left := lastStep([]domain.Event{shop.do(debit)}), tc.funds
			if tc.refusal == "" {
				left -= 1000
			}
			assert.Equal(t, tc.refusal, step.Operation.Refusal.Code, "%s: %T", name, debit)
			assert.EqualValues(t, tc.funds, step.FundsSeen.Int64(), "%s: %T", name, debit)
			assert.EqualValues(t, left, shop.Funds["USD"].Int64(), "%s: %T", name, debit)
		}
	}
}

// debitCase is a debit's history, and where that leaves it.
type debitCase struct {
	history commands
	status  domain.DebitStatus
	// last is the refusal of the last command, or else its last event's type.
	last string
	want balances
}

func (tc debitCase) check(t *testing.T, name string, debit domain.AccountRequest) {
	t.Helper()
	s := afterDebit(t, debit, tc.history...)
	assert.Equal(t, tc.status, s.Debit.Status, name)
	assert.Equal(t, tc.last, cmp.Or(string(lastStep(s.events).Operation.Refusal.Code), string(s.events[len(s.events)-1].Fact.Type())), name)
	assert.Equal(t, tc.want, s.balances(), name)
}

func TestAHoldsLife(t *testing.T) {
	t.Parallel()
	var (
		some, void = domain.CaptureHold{Amount: 400}, domain.VoidHold{}
		final      = domain.CaptureHold{Amount: 400, Final: true}
		late       = move(func(s *story) domain.Command { s.now = deadline; return some })

		held   = balances{"shop": -1000, "held:shop": 1000}
		partly = balances{"shop": -1000, "held:shop": 600, "main": 360, "fee": 40}
		closed = balances{"shop": -400, "main": 360, "fee": 40}
	)
	withFee := hold
	withFee.Splits = domain.Splits{part("fee", 100)}
	for name, tc := range map[string]debitCase{
		"placed":           {nil, "authorized", "hold.placed", held},
		"partly captured":  {commands{some}, "partially_captured", "hold.captured", partly},
		"all captured":     {commands{some, domain.CaptureHold{Amount: 600}}, "captured", "hold.captured", balances{"shop": -1000, "main": 900, "fee": 100}},
		"one too many":     {commands{some, domain.CaptureHold{Amount: 601}}, "partially_captured", "capture_exceeds_authorized", partly},
		"a final capture":  {commands{final}, "captured", "hold.captured", closed},
		"after the final":  {commands{final, some}, "captured", "invalid_state", closed},
		"the rest voided":  {commands{some, void}, "captured", "hold.voided", closed},
		"voided twice":     {commands{void, void}, "voided", "already_voided", balances{}},
		"captured late":    {commands{late}, "authorized", "authorization_expired", held},
		"expired":          {commands{domain.Expire{}}, "expired", "hold.expired", balances{}},
		"the rest expired": {commands{some, domain.Expire{}}, "captured", "hold.expired", closed},
		"voided too late":  {commands{domain.Expire{}, void}, "expired", "invalid_state", balances{}},
	} {
		tc.check(t, name, withFee)
	}

	_, err := afterDebit(t, hold).try(domain.Expire{})
	require.ErrorIs(t, err, domain.ErrNothingToExpire)
}

func TestAPayoutsLife(t *testing.T) {
	t.Parallel()
	reserved, paid := balances{"shop": -1000, domain.PendingPayouts: 1000}, balances{"shop": -1000, "processor:bank": 1000}
	for name, tc := range map[string]debitCase{
		"accepted":         {nil, "pending", "payout.accepted", reserved},
		"pending":          {commands{send, answer(domain.InProgress)}, "pending", "operation.observed", reserved},
		"unknown":          {commands{send, answer(domain.Unsure)}, "unknown", "operation.unknown", reserved},
		"paid":             {commands{send, answer(domain.InProgress), look(domain.Done), hear(domain.Done)}, "succeeded", "payout.paid", paid},
		"failed":           {commands{send, answer(domain.Declined)}, "failed", "payout.failed", balances{}},
		"failed by hand":   {commands{send, answer(domain.Unsure), resolve(domain.Failed, domain.Unsure)}, "failed", "payout.failed", balances{}},
		"paid after all":   {commands{send, answer(domain.Declined), hear(domain.Done)}, "failed", "discrepancy.raised", balances{}},
		"returned, once":   {commands{send, answer(domain.Done), hear(domain.Undone), hear(domain.Undone), hear(domain.Done)}, "reversed", "payout.reversed", balances{}},
		"a client says so": {commands{send, answer(domain.Done), sendBack}, "succeeded", "invalid_state", paid},
	} {
		tc.check(t, name, remotePayout)
	}
	for name, tc := range map[string]debitCase{
		"external":                 {nil, "succeeded", "payout.paid", balances{"shop": -1000, "processor:external": 1000}},
		"external, returned":       {commands{sendBack}, "reversed", "payout.reversed", balances{}},
		"external, returned twice": {commands{sendBack, sendBack}, "reversed", "invalid_state", balances{}},
	} {
		tc.check(t, name, payout)
	}
}

func TestACommandFindsNothingOfAnotherKind(t *testing.T) {
	t.Parallel()
	forPayments := commands{fullCapture, domain.Void{}, domain.Refund{Amount: 1}, fullDispute, dispute(domain.DisputeOpen, chargeback)}
	forHolds := commands{fullHoldCapture, domain.VoidHold{}}
	for s, misfits := range map[*story]commands{
		after(t, authorize):   forHolds,
		afterDebit(t, hold):   forPayments,
		afterDebit(t, payout): slices.Concat(forPayments, forHolds, commands{domain.Expire{}}),
	} {
		for _, command := range misfits {
			_, err := s.try(command)
			require.ErrorIs(t, err, domain.ErrNotFound, "%T on %s", command, s.Subject)
		}
	}
}

func TestMalformedDebits(t *testing.T) {
	t.Parallel()
	for field, request := range map[string]domain.AccountRequest{
		"from":        domain.Transfer{From: "held:shop", To: "main", Amount: 1, Currency: "USD"},
		"to":          domain.Transfer{From: "shop", To: "shop", Amount: 1, Currency: "USD"},
		"splits":      domain.Transfer{From: "shop", To: "main", Amount: 1, Currency: "USD", Splits: domain.Splits{part("shop", 1)}},
		"currency":    domain.Transfer{From: "shop", To: "main", Amount: 1, Currency: "ZZZ"},
		"expires_at":  domain.Hold{Transfer: transfer, ExpiresAt: new(noon)},
		"processor":   domain.Payout{Account: "shop", Amount: 1, Currency: "USD", Processor: "nobody"},
		"destination": domain.Payout{Account: "shop", Amount: 1, Currency: "USD", Processor: bank},
	} {
		_, err := funded(t, 0).try(request)
		assert.Equal(t, field, faultyField(t, cmp.Or(request.Validate(), err)))
	}
}
