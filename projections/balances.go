package projections

import (
	"context"
	"math/big"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"daybook/domain"
	"daybook/eventstore/database"
)

// balances has no constraints, because a balance may be negative, and its totals cannot overflow.
// A batch updates each account once, however many of its postings name it.
var balances = projection{
	name: Balances, version: 1, apply: applyBalances,
	create: `
		CREATE TABLE balances (
			tenant       uuid NOT NULL,
			account      text COLLATE "C" NOT NULL,
			currency     text COLLATE "C" NOT NULL,
			debit_normal boolean NOT NULL,
			debits       numeric NOT NULL,
			credits      numeric NOT NULL,
			PRIMARY KEY (tenant, account, currency)
		) WITH (fillfactor = 50)`,
}

type balanceKey struct {
	tenant   domain.TenantID
	account  domain.Account
	currency domain.Currency
}

type turnover struct{ debits, credits big.Int }

func sumPostings(batch []logged) map[balanceKey]*turnover {
	totals := make(map[balanceKey]*turnover)
	of := func(key balanceKey) *turnover {
		if totals[key] == nil {
			totals[key] = new(turnover)
		}
		return totals[key]
	}
	var amount big.Int
	for event, fact := range moneyFacts(batch) {
		for _, posting := range fact.Common().Postings {
			debited := of(balanceKey{event.Tenant, posting.Debit, posting.Currency})
			credited := of(balanceKey{event.Tenant, posting.Credit, posting.Currency})
			amount.SetInt64(int64(posting.Amount))
			debited.debits.Add(&debited.debits, &amount)
			credited.credits.Add(&credited.credits, &amount)
		}
	}
	return totals
}

func applyBalances(ctx context.Context, tx pgx.Tx, batch []logged) error {
	return execSet(ctx, tx, `
		INSERT INTO balances AS b
		SELECT * FROM unnest($1::uuid[], $2::text[], $3::text[], $4::boolean[], $5::numeric[], $6::numeric[])
		ON CONFLICT (tenant, account, currency)
		DO UPDATE SET debits = b.debits + excluded.debits, credits = b.credits + excluded.credits`,
		sumPostings(batch), func(key balanceKey, total *turnover) []any {
			return []any{
				database.UUID(key.tenant), string(key.account), string(key.currency), key.account.DebitNormal(),
				pgtype.Numeric{Int: &total.debits, Valid: true},
				pgtype.Numeric{Int: &total.credits, Valid: true},
			}
		})
}
