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

// AccountState is an account's standing, and the rest of what its balances show.
type AccountState struct {
	domain.Standing
	// Debits and the funds add up to the credits.
	Debits domain.Sums
}

func (a *AccountState) clone() AccountState { return AccountState{a.Clone(), maps.Clone(a.Debits)} }

// standing has the checkpoints at which it was read, which may be ahead of the rest.
type standing struct {
	AccountState
	accountsAt, balancesAt eventstore.Position
}

// weight guesses the bytes that a standing takes, with its places in a set.
func (s *standing) weight() int {
	weight := 512 + 256*len(s.Funds)
	for name, value := range s.Setup.Metadata {
		weight += 64 + len(name) + len(value)
	}
	return weight
}

// standingSet is some accounts' standings, found by name and by stream.
type standingSet struct {
	byKey    map[accountKey]*standing
	byStream map[domain.Subject]*standing
	// weight is that of the standings that it has absorbed, as they then were.
	weight int
}

func newStandingSet() *standingSet {
	return &standingSet{byKey: make(map[accountKey]*standing), byStream: make(map[domain.Subject]*standing)}
}

// missing returns a blank standing for each account that is asked for and that the set lacks.
func (s *standingSet) missing(calls []*standingCall) *standingSet {
	missing := newStandingSet()
	for _, c := range calls {
		if key := c.Request; s.byKey[key] == nil && missing.byKey[key] == nil {
			blank := new(standing)
			missing.byKey[key], missing.byStream[key.account.Subject(key.tenant)] = blank, blank
		}
	}
	return missing
}

func (s *standingSet) answer(calls []*standingCall) {
	for _, c := range calls {
		c.Answer = s.byKey[c.Request].clone()
	}
}

func (s *standingSet) absorb(other *standingSet) {
	maps.Copy(s.byKey, other.byKey)
	maps.Copy(s.byStream, other.byStream)
	for _, added := range other.byKey {
		s.weight += added.weight()
	}
}

// apply passes over the events that a standing had when it was read.
func (s *standingSet) apply(events []logged) {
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

func (s *standingSet) applyFact(event *logged, fact domain.MoneyFact) {
	if known := s.byStream[event.Subject]; known != nil && event.position > known.accountsAt {
		known.Advance(event.Header, fact)
	}
	for _, posting := range fact.Common().Postings {
		if known := s.lacking(event, posting.Credit); known != nil {
			known.Funds.Add(posting.Amount, posting.Currency)
		}
		if known := s.lacking(event, posting.Debit); known != nil {
			known.Funds.Add(-posting.Amount, posting.Currency)
			known.Debits.Add(posting.Amount, posting.Currency)
		}
	}
}

// lacking returns an account's standing, if the set has one that was read without the event's postings.
func (s *standingSet) lacking(event *logged, account domain.Account) *standing {
	if known := s.byKey[accountKey{event.Tenant, account}]; known != nil && event.position > known.balancesAt {
		return known
	}
	return nil
}

// standingsOf numbers the accounts from 1. It is one statement, so the checkpoints are those of the rows, and a function to keep its plan.
// Were it STABLE, a call that had waited for a rebuild's swap would read the new tables with the checkpoints from before.
const standingsOf = `
	CREATE OR REPLACE FUNCTION daybook_read.standings_of(tenants uuid[], names text[])
	RETURNS TABLE (n bigint, accounts_at bigint, balances_at bigint, setup jsonb, length bigint, funds json, debited json) LANGUAGE plpgsql VOLATILE
	SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan SET jit = off
	AS $$
	BEGIN
		RETURN QUERY SELECT wanted.n,
			(SELECT position FROM daybook.checkpoints WHERE projection = 'accounts'),
			(SELECT position FROM daybook.checkpoints WHERE projection = 'balances'),
			coalesce(a.setup, '{}'), coalesce(a.length, 0), b.*
		FROM unnest(tenants, names) WITH ORDINALITY AS wanted (tenant, name, n)
		LEFT JOIN LATERAL (SELECT * FROM daybook_read.accounts WHERE tenant = wanted.tenant AND name = wanted.name LIMIT 1) a ON true,
		LATERAL (
			SELECT json_object_agg(currency, credits - debits), json_object_agg(currency, debits)
			FROM daybook_read.balances WHERE tenant = wanted.tenant AND account = wanted.name) b;
	END $$`

// read fills the set from the tables, and returns the position that all of it has reached.
func (s *standingSet) read(ctx context.Context, pool *pgxpool.Pool) (at eventstore.Position, err error) {
	keys := slices.Collect(maps.Keys(s.byKey))
	tenants, names := make([]pgtype.UUID, len(keys)), make([]string, len(keys))
	for i, key := range keys {
		tenants[i], names[i] = database.UUID(key.tenant), string(key.account)
	}
	rows, _ := pool.Query(ctx, "SELECT * FROM daybook_read.standings_of($1, $2)", tenants, names)
	var (
		number int
		read   standing
	)
	_, err = pgx.ForEachRow(rows, []any{&number, &read.accountsAt, &read.balancesAt, &read.Setup, &read.Length, &read.Funds, &read.Debits}, func() error {
		at = min(read.accountsAt, read.balancesAt)
		*s.byKey[keys[number-1]], read = read, standing{}
		return nil
	})
	if err != nil {
		return 0, fmt.Errorf("read accounts' standings: %w", err)
	}
	return at, nil
}
