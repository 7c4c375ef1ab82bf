package projections

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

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
	span *span
	balanceKey
}

type spanTurnover struct {
	turnover
	low, high eventstore.Position
}

// add counts the postings of the span's latest event.
func (t spanTotals) add(s *span, postings []domain.Posting) {
	for _, posting := range postings {
		t.of(spanKey{s, balanceKey{s.tenant, posting.Debit, posting.Currency}}).debits.add(posting.Amount)
		t.of(spanKey{s, balanceKey{s.tenant, posting.Credit, posting.Currency}}).credits.add(posting.Amount)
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

// write turns the spans' turnovers into running totals. Only a span that was open before the batch can have rows already.
func (t spanTotals) write(ctx context.Context, tx pgx.Tx, batchStart eventstore.Position) error {
	running, err := t.stored(ctx, tx)
	if err != nil {
		return err
	}
	reopened, fresh := make(spanTotals), make([]spanKey, 0, len(t))
	for _, key := range slices.SortedFunc(maps.Keys(t), func(a, b spanKey) int { return cmp.Compare(a.span.low, b.span.low) }) {
		total := t[key]
		if before := running[key.balanceKey]; before != nil {
			total.debits.addSum(&before.debits)
			total.credits.addSum(&before.credits)
		}
		if running[key.balanceKey] = &total.turnover; key.span.low < batchStart {
			reopened[key] = total
		} else {
			fresh = append(fresh, key)
		}
	}
	err = execSet(ctx, tx, `
		INSERT INTO totals
		SELECT * FROM unnest($1::uuid[], $2::bigint[], $3::bigint[], $4::bigint[], $5::text[], $6::text[], $7::numeric[], $8::numeric[])
		ON CONFLICT (tenant, account, currency, span) DO UPDATE SET (high, debits, credits) = (excluded.high, excluded.debits, excluded.credits)`,
		reopened, totalsRow)
	if err != nil {
		return err
	}
	return copyInto(ctx, tx, "totals", []string{"tenant", "span", "low", "high", "account", "currency", "debits", "credits"},
		fresh, func(key *spanKey) []any { return totalsRow(*key, t[*key]) })
}

func totalsRow(key spanKey, total *spanTurnover) []any {
	return []any{
		database.UUID(key.tenant), int64(key.span.low), int64(total.low), int64(total.high),
		string(key.account), string(key.currency), total.debits.numeric(), total.credits.numeric(),
	}
}

// stored returns each account's latest running totals, or nil if it has none.
func (t spanTotals) stored(ctx context.Context, tx pgx.Tx) (map[balanceKey]*turnover, error) {
	var (
		found                = make(map[balanceKey]*turnover)
		keys                 []balanceKey
		tenants              []pgtype.UUID
		accounts, currencies []string
	)
	for key := range t {
		if _, listed := found[key.balanceKey]; !listed {
			found[key.balanceKey], keys, tenants = nil, append(keys, key.balanceKey), append(tenants, database.UUID(key.tenant))
			accounts, currencies = append(accounts, string(key.account)), append(currencies, string(key.currency))
		}
	}
	if len(keys) == 0 {
		return found, nil
	}
	rows, _ := tx.Query(ctx, `
		SELECT n, latest.* FROM unnest($1::uuid[], $2::text[], $3::text[]) WITH ORDINALITY AS c (tenant, account, currency, n), LATERAL (
			SELECT debits::text, credits::text FROM totals WHERE tenant = c.tenant AND account = c.account AND currency = c.currency
			ORDER BY span DESC LIMIT 1) latest`, tenants, accounts, currencies)
	var (
		number int
		latest turnover
	)
	_, err := pgx.ForEachRow(rows, []any{&number, database.Text{Into: &latest.debits.total}, database.Text{Into: &latest.credits.total}}, func() error {
		found[keys[number-1]] = new(latest)
		latest = turnover{}
		return nil
	})
	return found, err
}
