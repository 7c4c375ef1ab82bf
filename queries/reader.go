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

// Follower keeps the read models up to date.
type Follower interface {
	// Await returns once the read models reflect every command acknowledged before the call.
	Await(ctx context.Context, names ...projections.Name) error
}

// Reader answers queries.
type Reader struct {
	pool     *pgxpool.Pool
	store    eventstore.Store
	follower Follower
}

// NewReader returns a reader of the read models in pool, which follower derives from store.
func NewReader(pool *pgxpool.Pool, store eventstore.Store, follower Follower) *Reader {
	return &Reader{pool: pool, store: store, follower: follower}
}

// View is whose books a query reads, and how fresh they must be.
type View struct {
	Tenant domain.TenantID
	// Eventual accepts a read model as it is, without waiting for it.
	Eventual bool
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
