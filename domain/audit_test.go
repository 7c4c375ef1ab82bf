package domain_test

import (
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"daybook/domain"
)

// audit checks events that follow the opening and the funding of the account shop.
func audit(t *testing.T, events []domain.Event) error {
	t.Helper()
	funding := domain.Posting{Debit: "bank:x", Credit: "shop", Amount: domain.MaxAmount, Currency: "USD"}
	adjustment := domain.Step{Operation: domain.Progress{Type: domain.OperationAdjustment}, Postings: []domain.Posting{funding}}
	funded := domain.Event{Fact: &domain.AdjustmentPosted{Step: adjustment}}
	opened, auditor := (&wallet{t: t}).do(domain.OpenAccount{Name: "shop"}), domain.NewAuditor()
	for _, event := range slices.Concat([]domain.Event{opened, funded}, events) {
		if err := auditor.Check(event); err != nil {
			return err
		}
	}
	return nil
}

// audited has whatever the story comes to audited, so that every test of a decision also shows that the auditor allows it.
func (s *story) audited() *story {
	s.t.Cleanup(func() { require.NoError(s.t, audit(s.t, s.events), "the auditor objects to what was decided") })
	return s
}

func TestTheAuditorFindsWhatNoDecisionGives(t *testing.T) {
	t.Parallel()
	amount := func(amount domain.Amount) func(*domain.Step) {
		return func(s *domain.Step) { s.Operation.Amount, s.Postings[0].Amount = amount, amount }
	}
	paid := []any{remoteSale, answer(domain.Done)}
	for complaint, tc := range map[string]struct {
		story *story
		forge func(last *domain.Step)
	}{
		"refunds 1001 when 1000 is refundable":   {after(t, sale, domain.Refund{Amount: 1000}), amount(1001)},
		"captures 1001 when 1000 is capturable":  {after(t, authorize, domain.Capture{Amount: 1000}), amount(1001)},
		"no longer what was accepted":            {after(t, paid...), amount(999)},
		"out of range":                           {after(t, sale), amount(-1)},
		"cannot capture 5000":                    {afterDebit(t, hold, domain.CaptureHold{Amount: 1}), amount(5000)},
		"should be [{processor:external main":    {after(t, sale), func(s *domain.Step) { s.Postings[0].Credit = "thief" }},
		"should be [{main processor:bank 700":    {after(t, append(paid, dispute(domain.DisputeOpen, chargeback))...), func(s *domain.Step) { s.Postings = nil }},
		"should be []":                           {after(t, sale, domain.Void{}), func(s *domain.Step) { s.Postings = fullAdjust.Postings }},
		"calls the payment refunded":             {after(t, sale), func(s *domain.Step) { s.PaymentStatus = domain.StatusRefunded }},
		"states its terms":                       {after(t, sale), func(s *domain.Step) { s.Terms = nil }},
		"never began here":                       {after(t, paid...), func(s *domain.Step) { s.Operation.ID = domain.OperationID{9} }},
		`is in "EUR"`:                            {after(t, sale, domain.Refund{Amount: 1}), func(s *domain.Step) { s.Operation.Currency = "EUR" }},
		"does not move an amount between two":    {after(t, fullAdjust), func(s *domain.Step) { s.Postings[0].Credit = s.Postings[0].Debit }},
		"when 0 is available":                    {afterDebit(t, transfer), func(s *domain.Step) { s.FundsSeen = new(big.Int) }},
		"cannot have had more than 999999999999": {afterDebit(t, transfer), func(s *domain.Step) { s.FundsSeen = big.NewInt(1 << 60) }},
	} {
		events := copyOf(t, tc.story.events)
		tc.forge(lastStep(events))
		require.ErrorContains(t, audit(t, events), complaint)
	}
}

func TestTheAuditorFindsPostingsThatNoManualActionShows(t *testing.T) {
	t.Parallel()
	settled := func() *story { return after(t, remoteSale, answer(domain.Done), line(domain.LinePayment, 1000)) }
	assigned := settled()
	assigned.do(domain.Assign{Line: lastStep(assigned.events).Operation.ID, Batch: "po_1"})
	explained := after(t, remoteSale, answer(domain.Done))
	explained.do(domain.Suspicion{Overdue: lastStep(explained.events).Operation.ID})
	explained.do(line(domain.LinePayment, 1000))
	require.IsType(t, new(domain.DiscrepancyResolved), explained.events[len(explained.events)-1].Fact)

	for _, s := range []*story{settled(), assigned, explained, after(t, fullAdjust)} {
		events := copyOf(t, s.events)
		last := lastStep(events)
		last.Postings = []domain.Posting{{Debit: bank.Account(), Credit: "thief", Amount: 10, Currency: "USD"}}
		if last.Operation.Type == domain.OperationAdjustment {
			last.Operation.Type = domain.OperationSettlement
		}
		require.ErrorContains(t, audit(t, events), "not for such an event to make")
	}
}

func TestTheAuditorFindsAccountSettingsOnOtherEvents(t *testing.T) {
	t.Parallel()
	for _, s := range []*story{after(t, sale), after(t, sale, domain.Void{}), after(t, fullAdjust), afterDebit(t, transfer)} {
		events := copyOf(t, s.events)
		lastStep(events).Account = &domain.AccountSetup{Name: "shop", Type: domain.Liability}
		require.ErrorContains(t, audit(t, events), `the settings of the account "shop" are not for such an event`)
	}
}

func TestTheAuditorFindsMoneyThatMovesTwice(t *testing.T) {
	t.Parallel()
	for _, s := range []*story{
		after(t, remoteSale, answer(domain.Done)),
		after(t, remoteSale, answer(domain.Done), domain.Refund{Amount: 1}, answer(domain.Done)),
		afterDebit(t, remotePayout, send, answer(domain.Done), hear(domain.Undone)),
		afterDebit(t, hold, domain.VoidHold{}),
	} {
		require.Error(t, audit(t, slices.Concat(s.events, s.events[len(s.events)-1:])))
	}
}

func TestTheAuditorFindsADebitThatAvoidsItsGuard(t *testing.T) {
	t.Parallel()
	paid := afterDebit(t, fullPayout).events[0]
	again := copyOf(t, []domain.Event{paid})
	again[0].ID, again[0].Subject = domain.EventID{9}, lastStep(again).Payout.ID
	lastStep(again).Operation.ID = domain.OperationID{9}
	require.ErrorContains(t, audit(t, append([]domain.Event{paid}, again...)), "nothing before it allows")
}

func copyOf(t *testing.T, events []domain.Event) (copies []domain.Event) {
	t.Helper()
	for _, event := range events {
		stored, err := event.Encode()
		require.NoError(t, err)
		decoded, err := domain.Decode(stored)
		require.NoError(t, err)
		copies = append(copies, decoded)
	}
	return copies
}
