package rig

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/queries"
)

// replayReconciliation follows discrepancies, each of which is closed at most once, and checks what lines post.
func (b *books) replayReconciliation(t testing.TB, event Event) {
	t.Helper()
	switch data := event.Data; event.Type {
	case "discrepancy.raised":
		b.discrepancies = append(b.discrepancies,
			queries.Discrepancy{Discrepancy: data.Discrepancy, Payment: event.Subject.Payment(), CreatedAt: event.Time, Status: "open"})
	case "discrepancy.resolved":
		i := slices.IndexFunc(b.discrepancies, func(d queries.Discrepancy) bool { return d.ID == data.Resolution.Discrepancy && d.Status == "open" })
		require.GreaterOrEqual(t, i, 0, "event %s closes no open discrepancy", event.ID)
		d := &b.discrepancies[i]
		d.Status, d.Resolution, d.ResolvedBy, d.ResolvedAt = "resolved", &data.Resolution, event.Actor, event.Time
	case "settlement.line_imported":
		requireLinePosted(t, event)
	}
}

// requireLinePosted holds a line to the processor's own accounts, and a booked one to its net amount.
func requireLinePosted(t testing.TB, event Event) {
	t.Helper()
	line := event.Data.Line
	name := domain.Account(line.Processor)
	own, moved := []domain.Account{"processor:" + name, "fees:" + name, "bank:" + name, "fx:" + name}, netCredits{}
	for _, posting := range event.Data.Postings {
		require.Subset(t, own, []domain.Account{posting.Debit, posting.Credit}, "the accounts of event %s", event.ID)
		moved.post(posting.Debit, posting.Credit, posting.Amount, posting.Currency)
	}
	if line.Result == "booked" {
		require.Equal(t, line.Net, -moved[holding{own[0], line.Currency}], "what event %s booked", event.ID)
	}
}
