package projections

import (
	"context"
	"math/big"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"daybook/domain"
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
	for event, fact := range paymentFacts(batch) {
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
	var (
		tenants              []pgtype.UUID
		accounts, currencies []string
		debitNormal          []bool
		debits, credits      []pgtype.Numeric
	)
	for key, total := range sumPostings(batch) {
		tenants, currencies = append(tenants, asUUID(key.tenant)), append(currencies, string(key.currency))
		accounts, debitNormal = append(accounts, string(key.account)), append(debitNormal, key.account.DebitNormal())
		debits = append(debits, pgtype.Numeric{Int: &total.debits, Valid: true})
		credits = append(credits, pgtype.Numeric{Int: &total.credits, Valid: true})
	}
	if len(tenants) == 0 {
		return nil
	}
	_, err := tx.Exec(ctx, `
		INSERT INTO balances AS b
		SELECT * FROM unnest($1::uuid[], $2::text[], $3::text[], $4::boolean[], $5::numeric[], $6::numeric[])
		ON CONFLICT (tenant, account, currency)
		DO UPDATE SET debits = b.debits + excluded.debits, credits = b.credits + excluded.credits`,
		tenants, accounts, currencies, debitNormal, debits, credits)
	return err
}
