package model

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"daybook/domain"
	"daybook/queries"
)

const (
	paymentFormat   = "%s %s: %d %s, captured %d, capturable %d, refunded %d, refundable %d"
	holdFormat      = "%s %s: %d %s, captured %d, capturable %d"
	operationFormat = "%s on %s: %d %s"
)

func (p *payment) summary() string {
	return fmt.Sprintf(paymentFormat, p.id, p.status(), p.amount, p.currency, p.captured, p.capturable(), p.refunded, p.refundable())
}

func summarizePayment(p domain.Payment) string {
	return fmt.Sprintf(paymentFormat, p.ID, p.Status, p.Amount, p.Currency, p.Captured, p.Capturable, p.Refunded, p.Refundable)
}

func (p *payment) holdSummary() string {
	return fmt.Sprintf(holdFormat, p.id, p.status(), p.amount, p.currency, p.captured, p.capturable())
}

func summarizeHold(h domain.Debit) string {
	return fmt.Sprintf(holdFormat, h.ID, h.Status, h.Amount, h.Currency, h.Captured, h.Capturable)
}

func (o *operation) summary() string {
	on := domain.PaymentID{}.String()
	if o.payment != nil {
		on = o.payment.id
	}
	return fmt.Sprintf(operationFormat, o.id, on, o.amount, o.outcome)
}

func summarizeOperation(o domain.Operation) string {
	on := o.Payment.Subject()
	if o.Debit == domain.HoldID(o.Debit.Stream).Subject() {
		on = o.Debit
	}
	return fmt.Sprintf(operationFormat, o.ID, on, o.Amount, cmp.Or(string(o.Refusal.Code), string(o.Status)))
}

func (r *run) checkQueries(t *rapid.T, tenant *tenant) {
	view := queries.View{Tenant: r.ids[tenant]}
	require.Equal(t, each(tenant.payments, (*payment).summary),
		reversed(each(all(t, view, queries.PaymentFilter{}, r.reader.Payments), summarizePayment)))
	require.Equal(t, each(tenant.holds, (*payment).holdSummary),
		reversed(each(all(t, view, queries.DebitFilter{Kind: domain.OperationHold}, r.reader.Debits), summarizeHold)))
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

// checkBooks holds both the journal and the balances to the model.
func (r *run) checkBooks(t *rapid.T, view queries.View, tenant *tenant) {
	journal, carried := turnover{}, turnover{}
	maps.Copy(carried, r.openings[tenant])
	for _, e := range all(t, view, queries.EntryFilter{}, r.reader.Entries) {
		journal.post(string(e.Debit), string(e.Credit), string(e.Currency), int64(e.Amount))
		if !e.PostedAt.Before(timeOf(r.openedAt)) {
			carried.post(string(e.Debit), string(e.Credit), string(e.Currency), int64(e.Amount))
		}
	}
	closing := r.balances(t, tenant)
	require.Equal(t, tenant.books, journal)
	require.Equal(t, tenant.books, closing)
	require.Equal(t, closing, carried, "the opening balances plus the entries since")

	sums := map[string]int64{}
	for held, totals := range closing {
		sums[held.currency] += totals.net()
	}
	for currency, sum := range sums {
		require.Zero(t, sum, currency)
	}
}

func (r *run) balances(t *rapid.T, tenant *tenant) turnover {
	balances := turnover{}
	for _, b := range all(t, queries.View{Tenant: r.ids[tenant]}, queries.BalanceFilter{}, r.reader.Balances) {
		totals := sides{b.Debits.Int64(), b.Credits.Int64()}
		balances[holding{string(b.Account), string(b.Currency)}] = totals
		if b.Account == external || b.Account == "bank:external" {
			totals = sides{totals.credits, totals.debits}
		}
		require.Equal(t, totals.net(), b.Balance.Int64(), "%s on its normal side", b.Account)
	}
	return balances
}

// all reads a list in small pages, which puts its cursors to the test too.
func all[Filter, Item any](
	t *rapid.T, view queries.View, filter Filter, list func(context.Context, queries.View, Filter, queries.Page) (queries.List[Item], error),
) (items []Item) {
	for page := (queries.Page{Limit: 7}); ; {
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
