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

type turnover struct{ debits, credits sum }

// sum adds up amounts, and cannot overflow.
type sum struct{ total big.Int }

func (s *sum) add(amount domain.Amount) { s.total.Add(&s.total, big.NewInt(int64(amount))) }

func (s *sum) addSum(other *sum) { s.total.Add(&s.total, &other.total) }

func (s *sum) numeric() pgtype.Numeric { return pgtype.Numeric{Int: &s.total, Valid: true} }

func sumPostings(batch []logged) map[balanceKey]*turnover {
	totals := make(map[balanceKey]*turnover)
	of := func(key balanceKey) *turnover {
		if totals[key] == nil {
			totals[key] = new(turnover)
		}
		return totals[key]
	}
	for event, fact := range moneyFacts(batch) {
		for _, posting := range fact.Common().Postings {
			of(balanceKey{event.Tenant, posting.Debit, posting.Currency}).debits.add(posting.Amount)
			of(balanceKey{event.Tenant, posting.Credit, posting.Currency}).credits.add(posting.Amount)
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
				total.debits.numeric(), total.credits.numeric(),
			}
		})
}
