package queries

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"daybook/domain"
	"daybook/eventstore/batch"
	"daybook/eventstore/database"
	"daybook/projections"
)

type accountKey struct {
	tenant  domain.TenantID
	account domain.Account
}

// balancesOf returns an account's present balances, in one currency or in all. It is the
// commonest query of all, so those that are waiting share a statement.
func (r *Reader) balancesOf(ctx context.Context, view View, account domain.Account, currency domain.Currency) ([]Balance, error) {
	if err := domain.ValidateText("account", string(account)); err != nil {
		return nil, err // or it would fail the others' statement too
	}
	if err := r.await(ctx, view, projections.Balances, projections.Accounts); err != nil {
		return nil, err
	}
	balances, err := r.balances.Do(ctx, accountKey{view.Tenant, account})
	if err != nil {
		return nil, unavailable(err)
	}
	return slices.DeleteFunc(slices.Clone(balances), func(b Balance) bool { return currency != "" && b.Currency != currency }), nil
}

// readBalances reads each account once. Calls for the same one share their answer.
func (r *Reader) readBalances(ctx context.Context, calls []*batch.Call[accountKey, []Balance]) error {
	var (
		places   = make(map[accountKey]int, len(calls))
		tenants  []pgtype.UUID
		accounts []string
	)
	for _, c := range calls {
		if _, listed := places[c.Request]; !listed {
			places[c.Request] = len(accounts)
			tenants, accounts = append(tenants, database.UUID(c.Request.tenant)), append(accounts, string(c.Request.account))
		}
	}
	var (
		found  = make([][]Balance, len(accounts))
		number int
		b      Balance
	)
	rows, _ := r.pool.Query(ctx, "SELECT * FROM daybook_read.balances_of($1, $2)", tenants, accounts)
	_, err := pgx.ForEachRow(rows, []any{
		&number, &b.Currency, database.Text{Into: &b.Debits}, database.Text{Into: &b.Credits}, database.Text{Into: &b.Balance},
	}, func() error {
		b.Account = domain.Account(accounts[number-1])
		found[number-1], b = append(found[number-1], b), Balance{}
		return nil
	})
	for _, c := range calls {
		c.Answer = found[places[c.Request]]
	}
	return err
}
