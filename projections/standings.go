package projections

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"daybook/domain"
	"daybook/eventstore"
	queue "daybook/eventstore/batch"
)

const (
	// standingsLife is how long remembered standings are worth bringing up to date. After a
	// longer pause, reading the tables again costs less than reading all that the log has gained.
	standingsLife = 200 * time.Millisecond
	// standingsAge is how long the tables go unread at most, and so how long a fault that a rebuild has mended can outlive it.
	standingsAge = 5 * time.Second
	// maxStandingsBytes holds about 40,000 accounts. Past it, all are forgotten.
	maxStandingsBytes = 32 << 20
	// maxWindowBytes holds about two batches of events of the usual size.
	maxWindowBytes = 6 << 20
)

// Awaiter is a follower, to those who wait for it.
type Awaiter interface {
	// Await returns once the read models reflect every command acknowledged before the call.
	Await(ctx context.Context, names ...Name) error
}

// Standings tells what accounts hold. It reads an account from the tables once, and while
// calls keep coming it follows the log in memory, so that they do not each wait for a batch to be written.
type Standings struct {
	pool          *pgxpool.Pool
	store         eventstore.Store
	follower      Awaiter
	life, age     time.Duration
	fresh, stored *queue.Queue[accountKey, AccountState]

	known *standingSet
	begun time.Time
	// position is one that every known standing has reached.
	position eventstore.Position
	// window holds the events after floor, through position. They bring a standing that
	// is read from the tables level with the rest, without a wait for the follower.
	window []logged
	floor  eventstore.Position
	// windowBytes is the stored size of the window's events.
	windowBytes int
	used        time.Time
}

type standingCall = queue.Call[accountKey, AccountState]

// NewStandings starts following. Close stops it.
func NewStandings(pool *pgxpool.Pool, store eventstore.Store, follower Awaiter) *Standings {
	s := &Standings{pool: pool, store: store, follower: follower, life: standingsLife, age: standingsAge}
	s.fresh, s.stored = queue.Start(s.serve), queue.Start(s.serveStored)
	return s
}

// Close fails the calls that are waiting.
func (s *Standings) Close() {
	s.fresh.Stop()
	s.stored.Stop()
}

// State reflects every command acknowledged before the call. It is zero for an account that is not open and has no postings.
func (s *Standings) State(ctx context.Context, tenant domain.TenantID, account domain.Account) (AccountState, error) {
	return s.fresh.Do(ctx, accountKey{tenant, account})
}

// Standing is as much of State as a guarded debit needs.
func (s *Standings) Standing(ctx context.Context, tenant domain.TenantID, account domain.Account) (domain.Standing, error) {
	state, err := s.State(ctx, tenant, account)
	return state.Standing, err
}

// Stored is State as the tables have it, however far they lag.
func (s *Standings) Stored(ctx context.Context, tenant domain.TenantID, account domain.Account) (AccountState, error) {
	return s.stored.Do(ctx, accountKey{tenant, account})
}

func (s *Standings) serveStored(ctx context.Context, calls []*standingCall) error {
	wanted := newStandingSet().missing(calls)
	_, err := wanted.read(ctx, s.pool)
	wanted.answer(calls)
	return err
}

func (s *Standings) serve(ctx context.Context, calls []*standingCall) error {
	s.forgetStale()
	s.used = time.Time{} // whatever fails from here on is forgotten
	if err := s.loadMissing(ctx, calls); err != nil {
		return err
	}
	if err := s.catchUp(ctx); err != nil {
		return err
	}
	s.known.answer(calls)
	s.used = time.Now()
	return nil
}

// forgetStale keeps the window while it is in use, so that standings are read again without a wait.
func (s *Standings) forgetStale() {
	paused := s.used.IsZero() || time.Since(s.used) > s.life
	if paused {
		s.standAt(endOfLog)
	}
	if paused || time.Since(s.begun) > s.age || s.known.weight > maxStandingsBytes {
		s.known, s.begun = newStandingSet(), time.Now()
	}
}

// catchUp asks for the head only if one batch does not reach it.
func (s *Standings) catchUp(ctx context.Context) error {
	for head := endOfLog; s.position < head; {
		b, err := readBatch(ctx, s.store, s.position, endOfLog)
		if err != nil {
			return err
		}
		s.known.apply(b.events)
		s.widen(b.events)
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

// widen adds events to the window, and drops its older half for as long as it is too large.
func (s *Standings) widen(events []logged) {
	s.window, s.windowBytes = append(s.window, events...), s.windowBytes+storedBytes(events)
	for s.windowBytes > maxWindowBytes {
		s.raiseFloor(s.window[len(s.window)/2].position)
	}
}

func (s *Standings) raiseFloor(to eventstore.Position) {
	s.floor, s.window = to, slices.DeleteFunc(s.window, func(event logged) bool { return event.position <= to })
	s.windowBytes = storedBytes(s.window)
}

func storedBytes(events []logged) (size int) {
	for i := range events {
		size += len(events[i].stored)
	}
	return size
}

func (s *Standings) loadMissing(ctx context.Context, calls []*standingCall) error {
	missing := s.known.missing(calls)
	if len(missing.byKey) == 0 {
		return nil
	}
	at, err := s.read(ctx, missing)
	if err != nil {
		return err
	}
	if at < s.floor {
		s.rewind(at)
	} else if at > s.floor {
		s.raiseFloor(min(at, s.position))
	}
	missing.apply(s.window)
	s.known.absorb(missing)
	return nil
}

// read waits for the tables only if the window does not reach back to them.
func (s *Standings) read(ctx context.Context, missing *standingSet) (eventstore.Position, error) {
	if s.floor != endOfLog {
		if at, err := missing.read(ctx, s.pool); err != nil || at >= s.floor {
			return at, err
		}
	}
	if err := s.follower.Await(ctx, Accounts, Balances); err != nil {
		return 0, err
	}
	return missing.read(ctx, s.pool)
}

// rewind goes back to where the tables were read: at the start, or after
// a crash has taken back commits that the follower had already reported.
func (s *Standings) rewind(to eventstore.Position) {
	for _, known := range s.known.byKey {
		known.accountsAt, known.balancesAt = max(known.accountsAt, s.position), max(known.balancesAt, s.position)
	}
	s.standAt(to)
}

func (s *Standings) standAt(position eventstore.Position) {
	s.position, s.floor, s.window, s.windowBytes = position, position, nil, 0
}
