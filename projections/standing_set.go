package projections

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/database"
)

type accountKey struct {
	tenant  domain.TenantID
	account domain.Account
}

// standing has the checkpoints at which it was read, which may be ahead of the rest.
type standing struct {
	domain.Standing
	accountsAt, balancesAt eventstore.Position
}

// standingSet is some accounts' standings, found by name and by stream.
type standingSet struct {
	byKey    map[accountKey]*standing
	byStream map[domain.Subject]*standing
}

func newStandingSet() standingSet {
	return standingSet{make(map[accountKey]*standing), make(map[domain.Subject]*standing)}
}

// add gives an account a blank standing.
func (s standingSet) add(key accountKey) {
	blank := new(standing)
	s.byKey[key], s.byStream[key.account.Subject(key.tenant)] = blank, blank
}

func (s standingSet) absorb(other standingSet) {
	maps.Copy(s.byKey, other.byKey)
	maps.Copy(s.byStream, other.byStream)
}

// apply passes over the events that a standing had when it was read.
func (s standingSet) apply(events []logged) {
	for i := range events {
		switch event := &events[i]; fact := event.Fact.(type) {
		case *domain.TenantCreated:
			if known := s.byKey[accountKey{event.Tenant, domain.MainAccount}]; known != nil && event.position > known.accountsAt {
				known.Setup = domain.MainSetup(event.Time)
			}
		case domain.MoneyFact:
			s.applyFact(event, fact)
		}
	}
}

func (s standingSet) applyFact(event *logged, fact domain.MoneyFact) {
	if known := s.byStream[event.Subject]; known != nil && event.position > known.accountsAt {
		known.Advance(event.Header, fact)
	}
	for _, posting := range fact.Common().Postings {
		s.credit(event, posting.Credit, posting.Amount, posting.Currency)
		s.credit(event, posting.Debit, -posting.Amount, posting.Currency)
	}
}

func (s standingSet) credit(event *logged, account domain.Account, amount domain.Amount, currency domain.Currency) {
	if known := s.byKey[accountKey{event.Tenant, account}]; known != nil && event.position > known.balancesAt {
		known.Credit(amount, currency)
	}
}

// read fills the set from the tables, and returns the position that all of it has reached.
// It is one statement, so the checkpoints are those of the rows.
func (s standingSet) read(ctx context.Context, pool *pgxpool.Pool) (at eventstore.Position, err error) {
	keys := slices.Collect(maps.Keys(s.byKey))
	tenants, names := make([]pgtype.UUID, len(keys)), make([]string, len(keys))
	for i, key := range keys {
		tenants[i], names[i] = database.UUID(key.tenant), string(key.account)
	}
	rows, _ := pool.Query(ctx, `
		SELECT wanted.n,
			(SELECT position FROM daybook.checkpoints WHERE projection = 'accounts'),
			(SELECT position FROM daybook.checkpoints WHERE projection = 'balances'),
			coalesce(a.setup, '{}'), coalesce(a.length, 0),
			(SELECT jsonb_object_agg(currency, credits - debits) FROM daybook_read.balances WHERE tenant = wanted.tenant AND account = wanted.name)
		FROM unnest($1::uuid[], $2::text[]) WITH ORDINALITY AS wanted (tenant, name, n)
		LEFT JOIN LATERAL (SELECT * FROM daybook_read.accounts WHERE tenant = wanted.tenant AND name = wanted.name LIMIT 1) a ON true`,
		tenants, names)
	var (
		number int
		read   standing
	)
	_, err = pgx.ForEachRow(rows, []any{&number, &read.accountsAt, &read.balancesAt, &read.Setup, &read.Length, &read.Funds}, func() error {
		at = min(read.accountsAt, read.balancesAt)
		*s.byKey[keys[number-1]], read = read, standing{}
		return nil
	})
	if err != nil {
		return 0, fmt.Errorf("read accounts' standings: %w", err)
	}
	return at, nil
}
