// Package postgres keeps the log in one PostgreSQL table.
//
// Appends that are waiting share one transaction, one round trip and one flush.
// That transaction takes a lock before it checks or numbers anything, so positions
// follow commit order without gaps and a follower needs only "position > checkpoint".
package postgres

import (
	"context"
	"embed"
	"fmt"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgxpool"

	"daybook/eventstore"
	"daybook/eventstore/batch"
	"daybook/eventstore/database"
)

//go:embed migrations
var migrations embed.FS

// Store implements eventstore.Store.
type Store struct {
	pool     *pgxpool.Pool
	writer   *pgxpool.Pool
	identity eventstore.ID
	recent   recent
	appends  *batch.Queue[eventstore.Append, struct{}]
	reads    *batch.Queue[streamRange, []eventstore.Record]
	onBatch  atomic.Pointer[func(appends int)]
}

var _ eventstore.Store = (*Store)(nil)

// Open migrates the log's tables and starts the store. The pool stays the caller's,
// and should not be shared with slow queries, which would make commands wait.
// Appends use one more connection to the same database.
func Open(ctx context.Context, pool *pgxpool.Pool) (*Store, error) {
	if err := database.Migrate(ctx, pool, "eventstore", migrations); err != nil {
		return nil, err
	}
	s := &Store{pool: pool}
	if err := pool.QueryRow(ctx, "SELECT identity FROM daybook.log").Scan((*[16]byte)(&s.identity)); err != nil {
		return nil, fmt.Errorf("read the log's identity: %w", err)
	}
	var err error
	if s.writer, err = openWriter(ctx, pool.Config()); err != nil {
		return nil, fmt.Errorf("connect for appends: %w", err)
	}
	s.appends = batch.Start(s.commitBatch)
	s.reads = batch.Start(s.readAll)
	return s, nil
}

// OnBatch has the store report the size of each batch of appends, before it commits them.
func (s *Store) OnBatch(report func(appends int)) { s.onBatch.Store(&report) }

func (s *Store) commitBatch(ctx context.Context, calls []*appendCall) error {
	if report := s.onBatch.Load(); report != nil {
		(*report)(len(calls))
	}
	return s.commitAll(ctx, calls)
}

// Identity implements eventstore.Store.
func (s *Store) Identity() eventstore.ID { return s.identity }

// Close stops the store. Calls that are still waiting fail.
func (s *Store) Close() {
	s.appends.Stop()
	s.reads.Stop()
	s.writer.Close()
}
