package database

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Lock is the key of a transaction-scoped advisory lock.
type Lock int64

// Every lock that Daybook takes. The high bytes spell "dayb", to stay clear of other programs' locks.
const (
	MigrationLock Lock = 0x64617962<<32 + iota
	AppendLock
	ReadModelLock
	RebuildLock
	WebhookLock
)

// Patience is how long a node waits for a lock before it asks whether the holder is frozen.
const Patience = 2 * time.Second

// OneMessage goes first among a statement's arguments, and sends it in a form that commits by itself,
// so that the node cannot freeze while the statement has rows locked.
const OneMessage = pgx.QueryExecModeSimpleProtocol

// Locked runs work in a transaction that holds the lock, and commits unless work
// fails. If the lock stays taken, it evicts a frozen holder and fails with LockNotAvailable.
func Locked(ctx context.Context, pool *pgxpool.Pool, lock Lock, work func(pgx.Tx) error) error {
	err := pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{BeginQuery: lock.begin(Patience)}, work)
	return EvictIfBlocked(ctx, pool, lock, err)
}

// Insist is Locked, tried again for about a minute while it is kept from this or any other lock.
func Insist(ctx context.Context, pool *pgxpool.Pool, lock Lock, work func(pgx.Tx) error) (err error) {
	for began := time.Now(); time.Since(began) < time.Minute; {
		err = Locked(ctx, pool, lock, work)
		if state := StateOf(err); state != LockNotAvailable && state != DeadlockDetected {
			break
		}
	}
	return err
}

// ErrTaken is Alone's refusal.
var ErrTaken = errors.New("the lock is taken")

// Alone runs long work, which uses other connections of the pool, unless the lock stays
// taken for patience. Its holder is never evicted, and loses it by disconnecting.
func Alone(ctx context.Context, pool *pgxpool.Pool, lock Lock, patience time.Duration, work func() error) error {
	turn, err := lock.take(ctx, pool, patience)
	if err != nil {
		return err
	}
	defer func() { _ = turn.Rollback(context.WithoutCancel(ctx)) }() // it wrote nothing
	return work()
}

func (l Lock) take(ctx context.Context, pool *pgxpool.Pool, patience time.Duration) (pgx.Tx, error) {
	held, err := pool.BeginTx(ctx, pgx.TxOptions{BeginQuery: l.begin(patience)})
	if StateOf(err) == LockNotAvailable {
		return nil, ErrTaken
	}
	return held, err
}

func (l Lock) begin(patience time.Duration) string {
	return fmt.Sprintf("BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = %d; SELECT pg_advisory_xact_lock(%d)",
		patience.Milliseconds(), l)
}

// EvictIfBlocked returns err. If err is a lock timeout, it first ends the transaction
// that holds the lock, provided that PostgreSQL has been waiting on that transaction's
// client all along. No server timeout covers a client that freezes between two messages
// of one statement, so the waiting nodes have to do this.
func EvictIfBlocked(ctx context.Context, pool *pgxpool.Pool, lock Lock, err error) error {
	if StateOf(err) != LockNotAvailable {
		return err
	}
	_, evictErr := pool.Exec(ctx, `
		SELECT pg_terminate_backend(pid)
		FROM pg_locks l JOIN pg_stat_activity a USING (pid)
		WHERE l.locktype = 'advisory' AND l.granted AND l.database = a.datid AND a.datname = current_database()
		  AND l.objsubid = 1 AND (l.classid::bigint << 32 | l.objid::bigint) = $1
		  AND a.wait_event_type = 'Client' AND a.state_change < clock_timestamp() - $2::interval`,
		int64(lock), Patience*3/4)
	return errors.Join(err, evictErr)
}
