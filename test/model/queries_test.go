package model

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"daybook/domain"
	"daybook/queries"
)

const (
	paymentFormat   = "%s %s: %d %s, captured %d, capturable %d, refunded %d, refundable %d"
	operationFormat = "%s on %s: %d %s"
)

func (p *payment) summary() string {
	return fmt.Sprintf(paymentFormat, p.id, p.status(), p.amount, p.currency, p.captured, p.capturable(), p.refunded, p.captured-p.refunded)
}

func summarizePayment(p domain.Payment) string {
	return fmt.Sprintf(paymentFormat, p.ID, p.Status, p.Amount, p.Currency, p.Captured, p.Capturable, p.Refunded, p.Refundable)
}

func (o *operation) summary() string {
	return fmt.Sprintf(operationFormat, o.id, o.payment.id, o.amount, o.outcome)
}

func summarizeOperation(o domain.Operation) string {
	return fmt.Sprintf(operationFormat, o.ID, o.Payment, o.Amount, cmp.Or(string(o.Refusal.Code), string(o.Status)))
}

func (r *run) checkQueries(t *rapid.T, tenant *tenant) {
	view := queries.View{Tenant: r.ids[tenant]}
	require.Equal(t, each(tenant.payments, (*payment).summary),
		reversed(each(all(t, view, queries.PaymentFilter{}, r.reader.Payments), summarizePayment)))
	require.Equal(t, each(tenant.operations, (*operation).summary),
		reversed(each(all(t, view, queries.OperationFilter{}, r.reader.Operations), summarizeOperation)))

	for _, key := range []string{"a", "b"} {
		var want []string
		for scoped, o := range tenant.keys {
			if scoped.key == key {
				want = append(want, o.summary())
			}
		}
		found := all(t, view, queries.OperationFilter{Key: domain.IdempotencyKey(key)}, r.reader.Operations)
		require.ElementsMatch(t, want, each(found, summarizeOperation))
	}
	r.checkBooks(t, view, tenant)
}

// checkBooks holds both the journal and the balances to the model, in which each debit has its credit.
func (r *run) checkBooks(t *rapid.T, view queries.View, tenant *tenant) {
	want, journal, balances := turnover{}, turnover{}, turnover{}
	for _, p := range tenant.payments {
		want.post("processor:external", "main", p.currency, p.captured)
		want.post("main", "processor:external", p.currency, p.refunded)
	}
	for _, e := range all(t, view, queries.EntryFilter{}, r.reader.Entries) {
		journal.post(string(e.Debit), string(e.Credit), string(e.Currency), int64(e.Amount))
	}
	for _, b := range all(t, view, queries.BalanceFilter{}, r.reader.Balances) {
		balances[holding{string(b.Account), string(b.Currency)}] = sides{b.Debits.Int64(), b.Credits.Int64()}
		main := want[holding{"main", string(b.Currency)}]
		require.Equal(t, main.credits-main.debits, b.Balance.Int64(), "%s holds what was captured and not refunded", b.Account)
	}
	require.Equal(t, want, journal)
	require.Equal(t, want, balances)
}

type (
	holding  struct{ account, currency string }
	sides    struct{ debits, credits int64 }
	turnover map[holding]sides
)

func (t turnover) post(debit, credit, currency string, amount int64) {
	if amount > 0 {
		debited, credited := holding{debit, currency}, holding{credit, currency}
		t[debited] = sides{t[debited].debits + amount, t[debited].credits}
		t[credited] = sides{t[credited].debits, t[credited].credits + amount}
	}
}

// all reads a list in small pages, which puts its cursors to the test too.
func all[Filter, Item any](
	t *rapid.T, view queries.View, filter Filter, list func(context.Context, queries.View, Filter, queries.Page) (queries.List[Item], error),
) (items []Item) {
	for page := (queries.Page{Limit: 3}); ; {
		listed, err := list(t.Context(), view, filter, page)
		require.NoError(t, err)
		if items = append(items, listed.Data...); listed.Next == nil {
			return items
		}
		page.Cursor = *listed.Next
	}
}

func each[T any](items []T, summarize func(T) string) (summaries []string) {
	for _, item := range items {
		summaries = append(summaries, summarize(item))
	}
	return summaries
}

func reversed(items []string) []string { slices.Reverse(items); return items }
