// Package fanout publishes the log to NATS JetStream, in order and without gaps.
//
// The log is the outbox. The relay resumes from what JetStream really holds, so a stream
// that was deleted or lost its tail is refilled, and commands never wait for NATS.
package fanout

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/time/rate"

	"daybook/eventstore"
	"daybook/eventstore/database"
	"daybook/eventstore/routine"
)

//go:embed migrations
var migrations embed.FS

const (
	interval    = 25 * time.Millisecond
	stepTimeout = 5 * time.Second
	// complainEvery is how often an outage is logged while it lasts.
	complainEvery = time.Minute
	// inspectEvery is how soon an idle relay notices that its stream has changed.
	inspectEvery = time.Second
	// maxBatch is JetStream's limit for an atomic batch.
	maxBatch = 1000
	// pageEvents leaves room in a batch for a page's last append.
	pageEvents = maxBatch - eventstore.MaxAppendEvents
)

// Relay copies the log to one JetStream. Nodes that share a JetStream let one of them
// do it, and nodes that each have their own fill each their own.
type Relay struct {
	js       jetstream.JetStream
	replicas int
	store    eventstore.Store
	pool     *pgxpool.Pool
	lease    *database.Lease
	subjects *subjects
	log      *slog.Logger

	// stream is nil while JetStream is not answering.
	stream atomic.Pointer[stream]
	// cursor is nil while this node does not know where to go on.
	cursor *cursor
}

// New returns a relay. The connection may be down. If the relay has to create the stream, it asks for this many replicas.
func New(ctx context.Context, conn *nats.Conn, replicas int, store eventstore.Store, pool *pgxpool.Pool, log *slog.Logger) (*Relay, error) {
	if err := database.Migrate(ctx, pool, "fanout", migrations); err != nil {
		return nil, err
	}
	lease, err := database.NewLease(ctx, pool)
	if err != nil {
		return nil, err
	}
	js, err := jetstream.New(conn)
	if err != nil {
		return nil, fmt.Errorf("use JetStream: %w", err)
	}
	return &Relay{js: js, replicas: replicas, store: store, pool: pool, lease: lease, subjects: newSubjects(store), log: log}, nil
}

// Run relays until ctx ends.
func (r *Relay) Run(ctx context.Context) {
	defer r.lease.Release(ctx)
	var outage *rate.Sometimes // nil while all is well
	routine.Routine{
		Timeout: stepTimeout, Pause: interval,
		Step: func(ctx context.Context) (more bool, err error) {
			if more, err = r.step(ctx); err == nil && outage != nil {
				r.log.Info("events are reaching NATS again")
				outage = nil
			}
			return more, err
		},
		Failed: func(err error) {
			outage = cmp.Or(outage, &rate.Sometimes{Interval: complainEvery})
			outage.Do(func() { r.log.Error("events are not reaching NATS", "error", err) })
			r.stream.Store(nil)
			r.cursor = nil
		},
	}.Run(ctx)
}

// step publishes a page if that is this node's job, and reports whether more is ready.
func (r *Relay) step(ctx context.Context) (more bool, err error) {
	s, err := r.currentStream(ctx)
	if err != nil {
		return false, err
	}
	if held, err := r.lease.Hold(ctx, "relay to "+s.name); !held {
		r.cursor = nil
		return false, err
	}
	if r.cursor == nil {
		if r.cursor, err = r.resume(ctx, s.name); err != nil {
			return false, err
		}
	}

	page, err := r.store.Scan(ctx, r.cursor.position, pageEvents)
	if err != nil || page.Through == r.cursor.position {
		return false, err
	}
	if err := r.publish(ctx, s, page.Records); err != nil {
		return false, err
	}
	next := cursor{sequence: r.cursor.sequence + uint64(len(page.Records)), position: page.Through}
	if err := moveCursor(ctx, r.pool, s.name, *r.cursor, next); err != nil {
		return false, err
	}
	r.cursor = &next
	if page.AtHead {
		return false, nil
	}
	head, err := r.store.Head(ctx)
	return head-page.Through >= pageEvents, err
}

// Lag returns how many positions the stream is behind the log. It fails while the relay does.
func (r *Relay) Lag(ctx context.Context) (eventstore.Position, error) {
	s := r.stream.Load()
	if s == nil {
		return 0, nats.ErrDisconnected
	}
	saved, err := loadCursor(ctx, r.pool, s.name)
	if err != nil {
		return 0, err
	}
	head, err := r.store.Head(ctx)
	return head - saved.position, err
}
