package projections

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"daybook/eventstore"
	queue "daybook/eventstore/batch"
	"daybook/eventstore/database"
	"daybook/eventstore/routine"
)

const (
	// interval lets events gather, since a large batch costs far less for each.
	// A query that is waiting cuts it short.
	interval    = 200 * time.Millisecond
	stepTimeout = 30 * time.Second
)

// Follower keeps the live read models up to date. Every node runs one, and they take
// turns under a lock, batch by batch, so there is no leader to lose.
type Follower struct {
	pool  *pgxpool.Pool
	store eventstore.Store
	log   *slog.Logger

	wake     chan struct{}
	head     *queue.Queue[struct{}, eventstore.Position]
	progress progress
	// effort is nil until this node has applied a batch.
	effort atomic.Pointer[effort]
	// resting holds the projections that failed, until their next try.
	resting map[Name]time.Time
}

// NewFollower returns a follower of installed read models, or ErrLogBehind.
func NewFollower(ctx context.Context, pool *pgxpool.Pool, store eventstore.Store, log *slog.Logger) (*Follower, error) {
	f := &Follower{
		pool: pool, store: store, log: log,
		wake: make(chan struct{}, 1), resting: make(map[Name]time.Time),
	}
	f.head = queue.Start(f.readHead)
	_, _, err := f.survey(ctx)
	return f, err
}

// Run follows the log until ctx ends. An event that a projection cannot apply is never
// skipped: that projection stays where it is and says so, and the others go on.
func (f *Follower) Run(ctx context.Context) {
	routine.Routine{Step: f.stepAround, Timeout: stepTimeout, Pause: interval, Wake: f.wake, Failed: f.complain}.Run(ctx)
}

// stepAround lets a projection that fails rest, so that the others can take the next step at once.
func (f *Follower) stepAround(ctx context.Context) (more bool, err error) {
	more, err = f.step(ctx)
	if failure, blamed := errors.AsType[*applyError](err); blamed && !errors.Is(ctx.Err(), context.Canceled) {
		f.complain(err)
		f.resting[failure.projection] = time.Now().Add(routine.FailurePause)
		return true, nil
	}
	return more, err
}

func (f *Follower) complain(err error) { f.log.Error("a read model is not advancing", "error", err) }

// step applies a batch to the projections that are behind, and reports whether more is ready.
func (f *Follower) step(ctx context.Context) (more bool, err error) {
	at, head, err := f.survey(ctx)
	if err != nil || len(f.groups(at, head)) == 0 {
		return false, err
	}
	var (
		began   time.Time
		leading batch
	)
	err = database.Locked(ctx, f.pool, database.ReadModelLock, func(tx pgx.Tx) error {
		began = time.Now()
		if at, err = readCheckpoints(ctx, tx); err != nil {
			return err
		}
		if err := liveSchema.use(ctx, tx); err != nil {
			return err
		}
		leading, more, err = f.applyAll(ctx, tx, at, head)
		return err
	})
	if database.StateOf(err) == database.LockNotAvailable {
		return true, nil // a rebuild is swapping tables, or a frozen node has just been evicted
	}
	if err == nil {
		f.progress.publish(at)
		f.noteEffort(leading, time.Since(began))
	}
	return more, err
}

// survey learns what other nodes have applied, and whether the log holds more.
func (f *Follower) survey(ctx context.Context) (checkpoints, eventstore.Position, error) {
	at, head, err := f.measure(ctx)
	if !errors.Is(ctx.Err(), context.Canceled) { // being stopped casts no doubt on what is known
		f.progress.publish(at)
	}
	return at, head, err
}

// measure reads the checkpoints before the head, so that one beyond the head is no race.
func (f *Follower) measure(ctx context.Context) (checkpoints, eventstore.Position, error) {
	at, err := readCheckpoints(ctx, f.pool)
	if err != nil {
		return nil, 0, err
	}
	head, err := f.store.Head(ctx)
	if err != nil {
		return nil, 0, err
	}
	if at.next(head) != endOfLog {
		return nil, 0, ErrLogBehind
	}
	return at, head, nil
}

// groups returns the projections that have work to do, by checkpoint. Normally they form one
// group, which shares the reading and decoding. One that failed or was rebuilt is apart for a while.
func (f *Follower) groups(at checkpoints, head eventstore.Position) map[eventstore.Position][]projection {
	groups := make(map[eventstore.Position][]projection)
	for _, p := range all {
		if position, ours := at[p.name]; ours && position < head && time.Now().After(f.resting[p.name]) {
			groups[position] = append(groups[position], p)
		}
	}
	return groups
}

// applyAll gives each group a batch, and moves the checkpoints in the database and in at.
// It returns the batch of the foremost read models, if they had one.
func (f *Follower) applyAll(ctx context.Context, tx pgx.Tx, at checkpoints, head eventstore.Position) (leading batch, more bool, err error) {
	groups, foremost := f.groups(at, head), at.foremost()
	for _, position := range slices.Backward(slices.Sorted(maps.Keys(groups))) {
		// A group stops where the one ahead of it is, and from then on they are one.
		b, err := readBatch(ctx, f.store, position, at.next(position))
		if err != nil {
			return batch{}, false, err
		}
		if err := b.applyTo(ctx, tx, groups[position]); err != nil {
			return batch{}, false, err
		}
		if err := advance(ctx, tx, groups[position], b); err != nil {
			return batch{}, false, err
		}
		for _, p := range groups[position] {
			at[p.name] = b.through
		}
		if position == foremost {
			leading = b
		}
		more = more || b.through < head
	}
	return leading, more, nil
}
