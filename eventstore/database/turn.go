package database

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"daybook/eventstore/routine"
)

// ErrTurnLost means that work was stopped because its lock went with its connection.
var ErrTurnLost = errors.New("the connection that held the turn was lost")

// Turn is a lock for long work that is not safe to do side by side. It needs the table that NewLease makes.
type Turn struct {
	Lock Lock
	// Patience is how long to wait for the lock before failing with ErrTaken.
	Patience time.Duration
	// Aftermath is how long work can go on taking effect once it has been stopped.
	Aftermath time.Duration
}

// Take is Alone for work that must end with its lock. A restart of the database frees the lock
// but keeps the turn's row of leases, so the next holder knows to wait out the aftermath.
func (t Turn) Take(ctx context.Context, pool *pgxpool.Pool, work func(context.Context) error) error {
	held, err := t.Lock.take(ctx, pool, t.Patience)
	if err != nil {
		return err
	}
	ending := context.WithoutCancel(ctx)
	defer func() { _ = held.Rollback(ending) }()

	var begun bool
	err = whileConnected(ctx, held.Conn(), func(ctx context.Context) error {
		if err := t.begin(ctx, pool); err != nil {
			return err
		}
		begun = true
		return work(ctx)
	})
	if begun { // if this fails, the next holder merely waits
		_, _ = held.Exec(ending, "DELETE FROM daybook.leases WHERE name = $1; COMMIT", OneMessage, t.name())
	}
	return err
}

func (t Turn) name() string { return fmt.Sprint("turn ", t.Lock) }

// begin waits for what is left of an unended turn's aftermath, and marks this one as unended.
func (t Turn) begin(ctx context.Context, pool *pgxpool.Pool) error {
	var left time.Duration
	err := pool.QueryRow(ctx, `
		UPDATE daybook.leases SET expires = least(expires, clock_timestamp() + $2::interval) WHERE name = $1
		RETURNING expires - clock_timestamp()`, t.name(), t.Aftermath).Scan(&left)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return err
	}
	if !routine.Rest(ctx, left) {
		return ctx.Err()
	}
	_, err = pool.Exec(ctx, `
		INSERT INTO daybook.leases VALUES ($1, $2, 'infinity') ON CONFLICT (name) DO UPDATE SET expires = excluded.expires`,
		OneMessage, t.name(), uuid.Nil)
	return err
}

// whileConnected stops work as soon as an idle connection ends.
func whileConnected(ctx context.Context, conn *pgx.Conn, work func(context.Context) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		_ = conn.PgConn().WaitForNotification(ctx) // none is ever sent, so this returns when ctx or the connection ends
		stop(ErrTurnLost)
	})
	err := work(ctx)
	stop(nil)
	watching.Wait()
	if err != nil && errors.Is(context.Cause(ctx), ErrTurnLost) {
		return ErrTurnLost
	}
	return err
}
