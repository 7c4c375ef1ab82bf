package queries

import (
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
)

// TrialTotals are all accounts' totals in one currency. Each pair is equal, or the books are broken.
type TrialTotals struct {
	Currency domain.Currency `json:"currency"`
	Debits   Total           `json:"debits"`
	Credits  Total           `json:"credits"`
	// DebitBalances sums the accounts whose debits exceed their credits, and CreditBalances the others.
	DebitBalances  Total `json:"debit_balances"`
	CreditBalances Total `json:"credit_balances"`
}

// TrialFilter selects what a trial balance counts. A zero field selects all.
type TrialFilter struct {
	Currency domain.Currency
	Before   time.Time
	Basis    Basis
}

// TrialBalance lists the totals by currency.
func (r *Reader) TrialBalance(ctx context.Context, view View, filter TrialFilter, page Page) (List[TrialTotals], error) {
	s, err := r.balancesBefore(ctx, view, filter.Before, filter.Basis)
	if err != nil {
		return List[TrialTotals]{}, err
	}
	s.equal("currency", string(filter.Currency.Canonical()))
	if page.Cursor != "" {
		s.where("currency > ?", string(page.Cursor))
	}
	rows, _ := r.pool.Query(ctx, `
		SELECT currency, sum(debits), sum(credits), sum(greatest(debits - credits, 0)), sum(greatest(credits - debits, 0))
		FROM `+s.source+" WHERE "+strings.Join(s.conditions, " AND ")+" GROUP BY currency ORDER BY currency", s.args...)
	totals, err := pgx.CollectRows(rows, pgx.RowToStructByPos[TrialTotals])
	if err != nil {
		return List[TrialTotals]{}, unavailable(err)
	}
	return listOf(totals, page, func(t TrialTotals) Cursor { return Cursor(t.Currency) }), nil
}
