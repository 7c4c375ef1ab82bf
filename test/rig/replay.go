package rig

import (
	"math/big"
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
	)
	for _, event := range events {
		require.False(t, seen[event.ID], "event %s is in the log twice", event.ID)
		require.Equal(t, revisions[event.Subject], event.Revision, "the revision of event %s", event.ID)
		seen[event.ID], revisions[event.Subject] = true, event.Revision+1
		if !strings.HasPrefix(event.Subject.String(), "pay_") {
			continue
		}

		payment := findOrAdd(&b.payments, payments, event.Subject)
		replayPayment(t, payment, event)
		operation := findOrAdd(&b.operations, operations, event.Data.Operation.ID)
		if operation.CreatedAt.IsZero() {
			*operation = domain.Operation{Payment: payment.ID, Actor: event.Actor, CreatedAt: event.Time}
		}
		operation.Progress = event.Data.Operation
		b.entries = appendEntries(b.entries, event)
	}
	b.balances = balancesOf(b.entries)
	return b
}

func findOrAdd[K comparable, T any](items *[]T, index map[K]int, key K) *T {
	if _, known := index[key]; !known {
		index[key], *items = len(*items), append(*items, *new(T))
	}
	return &(*items)[index[key]]
}

func replayPayment(t testing.TB, p *domain.Payment, event Event) {
	t.Helper()
	data, amount := event.Data, event.Data.Operation.Amount
	if event.Revision == 0 {
		require.NotNil(t, data.Terms, "the terms in event %s", event.ID)
		*p = domain.Payment{
			ID: event.Subject.Stream, Amount: amount, Currency: data.Operation.Currency,
			Reference: data.Reference, Terms: *data.Terms, CreatedAt: event.Time,
		}
	}
	var moved domain.Amount
	switch event.Type {
	case "payment.created", "operation.refused":
	case "payment.authorized":
		p.Capturable = amount
	case "payment.captured":
		require.True(t, event.Revision == 0 || amount <= p.Capturable, "event %s captures what is not capturable", event.ID)
		moved, p.Captured, p.Capturable = amount, p.Captured+amount, p.Capturable-amount
		if data.Final {
			p.Capturable = 0
		}
	case "payment.refunded":
		moved, p.Refunded = amount, p.Refunded+amount
	case "payment.voided", "payment.expired":
		require.Equal(t, p.Capturable, amount, "what event %s released", event.ID)
		p.Capturable = 0
	default:
		require.FailNow(t, "the replay does not know "+string(event.Type))
	}
	p.Status, p.Revision, p.Refundable = data.PaymentStatus, event.Revision, p.Captured-p.Refunded
	require.True(t, p.Refunded <= p.Captured && p.Captured <= p.Amount, "event %s overdraws %s", event.ID, p.ID)

	for _, posting := range data.Postings {
		moved -= posting.Amount
	}
	require.Zero(t, moved, "money that event %s moved but did not post", event.ID)
}

func appendEntries(entries []queries.Entry, event Event) []queries.Entry {
	for leg, posting := range event.Data.Postings {
		entry := queries.Entry{
			Event: event.ID, Leg: leg, Posting: posting, Payment: event.Subject.Stream, Operation: event.Data.Operation.ID,
			ProcessorReference: event.Data.Operation.ProcessorReference, OccurredAt: event.Time, PostedAt: event.Time,
		}
		if n := len(entries); n > 0 && entries[n-1].PostedAt.After(event.Time) {
			entry.PostedAt = entries[n-1].PostedAt
		}
		entries = append(entries, entry)
	}
	return entries
}

func balancesOf(entries []queries.Entry) map[holding]totals {
	debits, credits := sums[holding]{}, sums[holding]{}
	for _, entry := range entries {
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
		if strings.HasPrefix(string(h.account), "processor:") {
			balance.Neg(balance)
		}
		balances[h] = totals{debits[h].String(), credits[h].String(), balance.String()}
	}
	return balances
}
