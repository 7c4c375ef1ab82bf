package queries

import (
	"context"
	"slices"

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
	return slices.DeleteFunc(balances, func(b Balance) bool { return currency != "" && b.Currency != currency }), nil
}

func (r *Reader) readBalances(ctx context.Context, calls []*batch.Call[accountKey, []Balance]) error {
	tenants, accounts := make([]pgtype.UUID, len(calls)), make([]string, len(calls))
	for i, c := range calls {
		tenants[i], accounts[i] = database.UUID(c.Request.tenant), string(c.Request.account)
	}
	rows, _ := r.pool.Query(ctx, `
		SELECT found.*, n FROM unnest($1::uuid[], $2::text[]) WITH ORDINALITY AS wanted (tenant, name, n), LATERAL (
			SELECT `+balanceShape.columns+` FROM daybook_read.balances b WHERE b.tenant = wanted.tenant AND account = wanted.name ORDER BY currency
		) found`, tenants, accounts)
	defer rows.Close()
	for rows.Next() {
		var number int
		balance, err := scanBalance(rows, &number)
		if err != nil {
			return err
		}
		calls[number-1].Answer = append(calls[number-1].Answer, balance)
	}
	return rows.Err()
}
