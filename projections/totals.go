package projections

import (
	"context"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/database"
)

// totals has a row for each account and currency in each span that posts to it. Debits and credits run
// from the start of the log, so a past balance is one row and part of one span. Low and high enclose
// the span's entries for the account, which makes this the journal's index by account too.
const createTotals = `
	CREATE TABLE totals (
		tenant   uuid   NOT NULL,
		span     bigint NOT NULL,
		low      bigint NOT NULL,
		high     bigint NOT NULL,
		account  text COLLATE "C" NOT NULL,
		currency text COLLATE "C" NOT NULL,
		debits   numeric NOT NULL,
		credits  numeric NOT NULL,
		PRIMARY KEY (tenant, account, currency, span)
	);`

type spanTotals map[spanKey]*spanTurnover

type spanKey struct {
	span     *span
	account  domain.Account
	currency domain.Currency
}

type spanTurnover struct {
	turnover
	low, high eventstore.Position
}

// add counts the postings of the span's latest event.
func (t spanTotals) add(s *span, postings []domain.Posting) {
	for _, posting := range postings {
		t.of(spanKey{s, posting.Debit, posting.Currency}).debits.add(posting.Amount)
		t.of(spanKey{s, posting.Credit, posting.Currency}).credits.add(posting.Amount)
	}
}

func (t spanTotals) of(key spanKey) *spanTurnover {
	total := t[key]
	if total == nil {
		total = &spanTurnover{low: key.span.high}
		t[key] = total
	}
	total.high = key.span.high
	return total
}

func (t spanTotals) write(ctx context.Context, tx pgx.Tx) error {
	return execSet(ctx, tx, `
		INSERT INTO totals
		SELECT c.tenant, c.span, c.low, c.high, c.account, c.currency,
			coalesce(stored.debits, 0) + sum(c.debits) OVER running, coalesce(stored.credits, 0) + sum(c.credits) OVER running
		FROM unnest($1::uuid[], $2::bigint[], $3::bigint[], $4::bigint[], $5::text[], $6::text[], $7::numeric[], $8::numeric[])
			AS c (tenant, span, low, high, account, currency, debits, credits)
		LEFT JOIN LATERAL (
			SELECT debits, credits FROM totals WHERE tenant = c.tenant AND account = c.account AND currency = c.currency
			ORDER BY span DESC LIMIT 1) stored ON true
		WINDOW running AS (PARTITION BY c.tenant, c.account, c.currency ORDER BY c.span)
		ON CONFLICT (tenant, account, currency, span) DO UPDATE SET (high, debits, credits) = (excluded.high, excluded.debits, excluded.credits)`,
		t, func(key spanKey, total *spanTurnover) []any {
			return []any{
				database.UUID(key.span.tenant), int64(key.span.low), int64(total.low), int64(total.high),
				string(key.account), string(key.currency), total.debits.numeric(), total.credits.numeric(),
			}
		})
}
