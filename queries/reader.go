// Package queries reads the ledger, and writes nothing. A query reflects every command
// acknowledged before it began, unless it asks not to wait for that.
package queries

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/projections"
)

var (
	// ErrNotFound is also the answer for another tenant's object.
	ErrNotFound = errors.New("not found")
	// ErrUnavailable means that no answer can be given now, and that asking again may help.
	ErrUnavailable = errors.New("the ledger cannot be read just now")
)

func unavailable(cause error) error { return fmt.Errorf("%w: %w", ErrUnavailable, cause) }

// Reader answers queries.
type Reader struct {
	pool     *pgxpool.Pool
	store    eventstore.Store
	follower projections.Awaiter
	// standings are the reader's own, so that no query holds up a guarded debit.
	standings *projections.Standings
}

// NewReader returns a reader of the read models in pool, which follower derives from store.
func NewReader(pool *pgxpool.Pool, store eventstore.Store, follower projections.Awaiter) *Reader {
	return &Reader{pool: pool, store: store, follower: follower, standings: projections.NewStandings(pool, store, follower)}
}

// View is whose books a query reads, and how fresh they must be.
type View struct {
	Tenant domain.TenantID
	// Eventual accepts a read model as it is, without waiting for it.
	Eventual bool

	// pin, if set, is the log's head as the first query of this view found it.
	pin *eventstore.Position
}

// Pinned returns a view in which the journal, the log and the balances stay as its first query finds
// them, so that the pages of an export add up and come to an end. It is for one goroutine.
func (v View) Pinned() View {
	v.pin = new(endOfLog)
	return v
}

// horizon is the last position that the view shows. It is called before the wait, which then covers it.
func (r *Reader) horizon(ctx context.Context, view View) (eventstore.Position, error) {
	if view.pin == nil {
		return endOfLog, nil
	}
	if *view.pin == endOfLog {
		head, err := r.store.Head(ctx)
		if err != nil {
			return 0, unavailable(err)
		}
		*view.pin = head
	}
	return *view.pin, nil
}

// settle waits once for a query of many statements, and returns a view in which they need not.
func (r *Reader) settle(ctx context.Context, view View, names ...projections.Name) (View, error) {
	_, err := r.horizon(ctx, view)
	if err == nil {
		err = r.await(ctx, view, names...)
	}
	view.Eventual = true
	return view, err
}

func (r *Reader) await(ctx context.Context, view View, names ...projections.Name) error {
	if view.Eventual {
		return nil
	}
	if err := r.follower.Await(ctx, names...); err != nil {
		return unavailable(err)
	}
	return nil
}
