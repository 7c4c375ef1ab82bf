package projections

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"daybook/domain"
	"daybook/eventstore"
	queue "daybook/eventstore/batch"
	"daybook/eventstore/database"
)

const (
	// standingsLife is how long remembered standings are worth bringing up to date. After a
	// longer pause, reading the tables again costs less than reading all that the log has gained.
	standingsLife = 200 * time.Millisecond
	maxStandings  = 100_000
)

// Standings tells guarded debits what their accounts hold. It reads an account from the tables
// once, and while debits keep coming it follows the log in memory, so that they do not each wait
// for a batch to be written.
type Standings struct {
	pool     *pgxpool.Pool
	store    eventstore.Store
	follower *Follower
	calls    *queue.Queue[accountKey, domain.Standing]

	known    map[accountKey]*standing
	byStream map[domain.Subject]*standing
	// position is one that every known standing has reached.
	position eventstore.Position
	used     time.Time
}

type accountKey struct {
	tenant  domain.TenantID
	account domain.Account
}

// standing has the checkpoints at which it was read, which may be ahead of the rest.
type standing struct {
	domain.Standing
	accountsAt, balancesAt eventstore.Position
}

type standingCall = queue.Call[accountKey, domain.Standing]

// NewStandings starts following. Close stops it.
func NewStandings(pool *pgxpool.Pool, store eventstore.Store, follower *Follower) *Standings {
	s := &Standings{pool: pool, store: store, follower: follower}
	s.calls = queue.Start(s.serve)
	return s
}

// Close fails the calls that are waiting.
func (s *Standings) Close() { s.calls.Stop() }

// Standing reflects every command acknowledged before the call. It is zero for an account that is not open.
func (s *Standings) Standing(ctx context.Context, tenant domain.TenantID, account domain.Account) (domain.Standing, error) {
	return s.calls.Do(ctx, accountKey{tenant, account})
}

func (s *Standings) serve(ctx context.Context, calls []*standingCall) error {
	if time.Since(s.used) > standingsLife || len(s.known) > maxStandings {
		s.known, s.byStream, s.position = make(map[accountKey]*standing), make(map[domain.Subject]*standing), endOfLog
	}
	s.used = time.Time{} // whatever fails from here on is forgotten
	if err := s.loadMissing(ctx, calls); err != nil {
		return err
	}
	if err := s.catchUp(ctx); err != nil {
		return err
	}
	for _, c := range calls {
		c.Answer = s.known[c.Request].Clone()
	}
	s.used = time.Now()
	return nil
}

// catchUp asks for the head only if one batch does not reach it.
func (s *Standings) catchUp(ctx context.Context) error {
	for head := endOfLog; s.position < head; {
		b, err := readBatch(ctx, s.store, s.position, endOfLog)
		if err != nil {
			return err
		}
		s.apply(b.events)
		if s.position = b.through; b.atHead {
			break
		}
		if head == endOfLog {
			if head, err = s.store.Head(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Standings) apply(events []logged) {
	for event, fact := range moneyFacts(events) {
		if known := s.byStream[event.Subject]; known != nil && event.position > known.accountsAt {
			known.Advance(event.Header, fact)
		}
		for _, posting := range fact.Common().Postings {
			s.credit(event, posting.Credit, posting.Amount, posting.Currency)
			s.credit(event, posting.Debit, -posting.Amount, posting.Currency)
		}
	}
}

func (s *Standings) credit(event *logged, account domain.Account, amount domain.Amount, currency domain.Currency) {
	if known := s.known[accountKey{event.Tenant, account}]; known != nil && event.position > known.balancesAt {
		known.Credit(amount, currency)
	}
}

// loadMissing waits for the tables first, so that what it reads is not behind the standings that are known.
func (s *Standings) loadMissing(ctx context.Context, calls []*standingCall) error {
	var missing []accountKey
	for _, c := range calls {
		if key := c.Request; s.known[key] == nil {
			s.known[key], missing = new(standing), append(missing, key)
			s.byStream[key.account.Subject(key.tenant)] = s.known[key]
		}
	}
	if len(missing) == 0 {
		return nil
	}
	if err := s.follower.Await(ctx, Accounts, Balances); err != nil {
		return err
	}
	if err := s.load(ctx, missing); err != nil {
		return fmt.Errorf("read accounts' standings: %w", err)
	}
	return nil
}

// rewind goes back to where the tables were read. They are normally not behind the known
// standings, but a crash can take back commits that the follower has already reported.
func (s *Standings) rewind(to eventstore.Position) {
	if to >= s.position {
		return
	}
	for _, known := range s.known {
		known.accountsAt, known.balancesAt = max(known.accountsAt, s.position), max(known.balancesAt, s.position)
	}
	s.position = to
}

// load is one statement, so the checkpoints are those of the rows.
func (s *Standings) load(ctx context.Context, keys []accountKey) error {
	tenants, names := make([]pgtype.UUID, len(keys)), make([]string, len(keys))
	for i, key := range keys {
		tenants[i], names[i] = database.UUID(key.tenant), string(key.account)
	}
	rows, _ := s.pool.Query(ctx, `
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
	_, err := pgx.ForEachRow(rows, []any{&number, &read.accountsAt, &read.balancesAt, &read.Setup, &read.Length, &read.Funds}, func() error {
		s.rewind(min(read.accountsAt, read.balancesAt))
		*s.known[keys[number-1]], read = read, standing{}
		return nil
	})
	return err
}
