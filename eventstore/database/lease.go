package database

import (
	"context"
	"embed"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"
)

//go:embed migrations
var migrations embed.FS

const (
	// LeaseTerm is how long a dead or frozen owner keeps other nodes from its work.
	LeaseTerm  = 3 * time.Second
	leaseCheck = LeaseTerm / 6
)

// Lease picks the one node that does a piece of background work. It only saves effort:
// an owner can freeze and wake up replaced, so the work must be safe to do twice.
// A Lease is for one goroutine.
type Lease struct {
	pool  *pgxpool.Pool
	owner uuid.UUID

	name    string
	held    bool
	checked time.Time
}

// NewLease returns a lease that holds nothing yet.
func NewLease(ctx context.Context, pool *pgxpool.Pool) (*Lease, error) {
	return &Lease{pool: pool, owner: uuid.New()}, Migrate(ctx, pool, "lease", migrations)
}

// Hold takes or renews the lease on the named work, and reports whether this node has it.
// Call it before each piece of that work; most calls cost nothing.
func (l *Lease) Hold(ctx context.Context, name string) (bool, error) {
	if name == l.name && time.Since(l.checked) < leaseCheck {
		return l.held, nil
	}
	result, err := l.pool.Exec(ctx, `
		INSERT INTO daybook.leases AS lease VALUES ($1, $2, clock_timestamp() + $3::interval)
		ON CONFLICT (name) DO UPDATE SET owner = excluded.owner, expires = excluded.expires
		WHERE lease.owner = excluded.owner OR lease.expires < clock_timestamp()`,
		OneMessage, name, l.owner, LeaseTerm)
	if err != nil {
		return false, fmt.Errorf("hold the lease on %s: %w", name, err)
	}
	l.name, l.held, l.checked = name, result.RowsAffected() == 1, time.Now()
	return l.held, nil
}

// Release lets another node take over at once, also when ctx has ended.
func (l *Lease) Release(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	// If this fails the lease runs out by itself.
	_, _ = l.pool.Exec(ctx, "DELETE FROM daybook.leases WHERE owner = $1", OneMessage, l.owner)
	l.name = ""
}
