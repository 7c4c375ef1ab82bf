package database

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"daybook/eventstore"
	"daybook/eventstore/routine"
)

const clockInterval = 5 * time.Second

// Timely refuses appends while this node's clock is far from the database's.
// It is for a store that cannot hold an append's time against a clock of its own.
type Timely struct {
	eventstore.Store
	pool   *pgxpool.Pool
	now    func() time.Time
	log    *slog.Logger
	skewed atomic.Bool
}

// NewTimely compares the clocks once. Watch goes on doing so.
func NewTimely(ctx context.Context, store eventstore.Store, pool *pgxpool.Pool, now func() time.Time, log *slog.Logger) *Timely {
	t := &Timely{Store: store, pool: pool, now: now, log: log}
	t.compare(ctx)
	return t
}

// Append implements eventstore.Store.
func (t *Timely) Append(ctx context.Context, a eventstore.Append) error {
	if t.skewed.Load() && !a.Decided.IsZero() {
		return eventstore.ErrUntimely
	}
	return t.Store.Append(ctx, a)
}

// Watch returns when ctx ends.
func (t *Timely) Watch(ctx context.Context) {
	for routine.Rest(ctx, clockInterval) {
		t.compare(ctx)
	}
}

// compare keeps the last verdict while the database is away, since commands do not need it.
// The database's time was read at some moment during the query, so a slow answer proves nothing.
func (t *Timely) compare(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, clockInterval)
	defer cancel()
	var theirs time.Time
	asked := t.now()
	if t.pool.QueryRow(ctx, "SELECT clock_timestamp()").Scan(&theirs) != nil {
		return
	}
	skewed := asked.Sub(theirs) > eventstore.MaxClockLead || theirs.Sub(t.now()) > eventstore.MaxClockLead
	if t.skewed.Store(skewed); skewed {
		t.log.Error("this node's clock is too far from the database's; it refuses commands", "node", asked, "database", theirs)
	}
}
