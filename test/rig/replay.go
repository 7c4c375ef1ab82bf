package rig

import (
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/queries"
)

// replay works out the books from a tenant's log. It shares no logic with the product, so that it can disagree.
func replay(t testing.TB, events []Event) (b books) {
	t.Helper()
	var (
		seen       = map[domain.EventID]bool{}
		revisions  = map[domain.Subject]domain.Revision{}
		payments   = map[domain.Subject]int{}
		operations = map[domain.OperationID]int{}
		disputes   = map[domain.DisputeID]int{}
		replays    []paymentReplay
	)
	b.accounts, b.debits = map[domain.Account]domain.AccountSetup{}, map[domain.Subject]domain.Debit{}
	for _, event := range events {
		require.False(t, seen[event.ID], "event %s is in the log twice", event.ID)
		require.Equal(t, revisions[event.Subject], event.Revision, "the revision of event %s", event.ID)
		seen[event.ID], revisions[event.Subject] = true, event.Revision+1
		data := event.Data
		switch {
		case event.Subject.IsPayment():
			findOrAdd(&replays, payments, event.Subject).apply(t, event)
		case strings.HasPrefix(string(event.Type), "settlement.") || event.Type == "discrepancy.resolved":
			// Neither changes a payout.
		case data.Debit() != nil:
			b.replayDebit(t, event)
		case data.Account != nil:
			b.accounts[data.Account.Name] = *data.Account
		case event.Type == "tenant.created":
			b.accounts["main"] = domain.AccountSetup{Name: "main", Type: "liability", CreatedAt: event.Time}
		case event.Type != "adjustment.posted":
			require.Empty(t, data.Postings, "the postings of event %s", event.ID)
		}
		b.replayReconciliation(t, event)
		switch {
		case strings.HasPrefix(string(event.Type), "dispute."):
			replayDispute(findOrAdd(&b.disputes, disputes, data.Dispute.ID), event)
		case data.Operation.Status != "":
			replayOperation(t, findOrAdd(&b.operations, operations, data.Operation.ID), event)
		}
		b.entries = appendEntries(b.entries, event)
	}
	for _, payment := range replays {
		b.payments = append(b.payments, payment.Payment)
	}
	b.balances = b.balancesOfEntries()
	return b
}

func findOrAdd[K comparable, T any](items *[]T, index map[K]int, key K) *T {
	if _, known := index[key]; !known {
		index[key], *items = len(*items), append(*items, *new(T))
	}
	return &(*items)[index[key]]
}

func replayOperation(t testing.TB, operation *domain.Operation, event Event) {
	t.Helper()
	before, after := operation.Status, event.Data.Operation.Status
	if before == "" {
		*operation = domain.Operation{Payment: event.Subject.Payment(), Actor: event.Actor, CreatedAt: event.Time}
		if debit := event.Data.Debit(); debit != nil {
			operation.Debit = debit.ID
		}
	} else if !before.Open() {
		stays := event.Type == "operation.observed" && after == before
		require.True(t, stays || (before == domain.Succeeded && after == domain.Reversed), "event %s follows the end of its operation", event.ID)
	}
	operation.Progress = event.Data.Operation
}

// replayDispute adds up the movements, and does not take the event's word for the totals.
func replayDispute(dispute *queries.Dispute, event Event) {
	stated := event.Data.Dispute
	if dispute.CreatedAt.IsZero() {
		dispute.ID, dispute.Reference, dispute.Payment, dispute.CreatedAt = stated.ID, stated.Reference, event.Subject.Stream, event.Time
	}
	dispute.Status, dispute.Currency = stated.Status, stated.Currency
	for _, movement := range event.Data.Movements {
		dispute.Withdrawn -= movement.Amount
		dispute.Fees += movement.Fee
	}
}

func appendEntries(entries []queries.Entry, event Event) []queries.Entry {
	for leg, posting := range event.Data.Postings {
		entry := queries.Entry{
			Event: event.ID, Leg: leg, Posting: posting, Payment: event.Subject.Payment(), Operation: event.Data.Operation.ID,
			ProcessorReference: event.Data.Operation.ProcessorReference, OccurredAt: event.Time, PostedAt: event.Time,
			EffectiveAt: event.Data.EffectiveAt,
		}
		if debit := event.Data.Debit(); debit != nil {
			entry.DebitID = debit.ID
		}
		if n := len(entries); n > 0 && entries[n-1].PostedAt.After(event.Time) {
			entry.PostedAt = entries[n-1].PostedAt
		}
		entries = append(entries, entry)
	}
	return entries
}

func (b *books) balancesOfEntries() map[holding]totals {
	debits, credits := sums[holding]{}, sums[holding]{}
	for _, entry := range b.entries {
		amount, zero := big.NewInt(int64(entry.Amount)), new(big.Int)
		debited, credited := holding{entry.Debit, entry.Currency}, holding{entry.Credit, entry.Currency}
		debits.add(debited, amount)
		credits.add(debited, zero)
		debits.add(credited, zero)
		credits.add(credited, amount)
	}
	balances := map[holding]totals{}
	for h := range debits {
		balance := new(big.Int).Sub(credits[h], debits[h])
		if b.debitNormal(h.account) {
			balance.Neg(balance)
		}
		balances[h] = totals{debits[h].String(), credits[h].String(), balance.String()}
	}
	return balances
}

func (b *books) debitNormal(account domain.Account) bool {
	if setup, opened := b.accounts[account]; opened {
		return setup.Type == "asset" || setup.Type == "expense"
	}
	prefix, _, _ := strings.Cut(string(account), ":")
	return slices.Contains([]string{"processor", "bank", "fees", "fx"}, prefix)
}
