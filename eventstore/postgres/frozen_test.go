package postgres_test

import (
	"errors"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"daybook/eventstore"
	"daybook/eventstore/storetest"
)

// syncBytes is the length of the message that ends a statement, and lets it commit.
const syncBytes = 5

// settle sends an append until its outcome is known.
func settle(t *testing.T, store eventstore.Store, a eventstore.Append) (err error) {
	t.Helper()
	require.Eventually(t, func() bool {
		err = store.Append(t.Context(), a)
		return !errors.Is(err, eventstore.ErrOutcomeUnknown)
	}, patience, tick)
	return err
}

// awaitSession waits until a session of the pool's database meets the condition.
func awaitSession(t *testing.T, pool *pgxpool.Pool, condition string) {
	t.Helper()
	require.Eventually(t, func() (found bool) {
		err := pool.QueryRow(t.Context(), "SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND "+condition).Scan(&found)
		return err == nil && found
	}, patience, tick, condition)
}

func inBackground(t *testing.T, store eventstore.Store, a eventstore.Append) <-chan error {
	outcome := make(chan error, 1)
	go func() { outcome <- store.Append(t.Context(), a) }()
	return outcome
}

func TestClientFrozenInMidTransactionIsEvicted(t *testing.T) {
	t.Parallel()
	log, held, other := newLog(t), newAppend(), newAppend()
	healthy := log.Connect(t)
	frozen, proxy := log.proxied(t)
	_, thaw := proxy.Stall(held.Events[0].Data, syncBytes)
	outcome := inBackground(t, frozen, held)
	awaitSession(t, log.pool(t), "backend_xid IS NOT NULL AND wait_event = 'ClientRead'")

	if err := healthy.Append(t.Context(), other); err != nil {
		require.ErrorIs(t, err, eventstore.ErrOutcomeUnknown)
		require.NoError(t, healthy.Append(t.Context(), other), "one wait for the lock is enough to evict its holder")
	}

	thaw()
	require.ErrorIs(t, <-outcome, eventstore.ErrOutcomeUnknown)
	storetest.RequireStream(t, healthy, held.Stream)
	require.NoError(t, settle(t, frozen, held))
	storetest.RequireStream(t, healthy, held.Stream, held.Events...)
}

func TestDeadConnectionIsGivenUp(t *testing.T) {
	t.Parallel()
	store, proxy := newLog(t).proxied(t)
	a := newAppend()
	proxy.Stall(a.Events[0].Data, syncBytes)

	require.ErrorIs(t, store.Append(t.Context(), a), eventstore.ErrOutcomeUnknown)

	require.NoError(t, settle(t, store, a))
	storetest.RequireStream(t, store, a.Stream, a.Events...)
}

func TestSlowWriterIsNeitherEvictedNorSkipped(t *testing.T) {
	t.Parallel()
	log, early, late := newLog(t), newAppend(), newAppend()
	slow, quick, pool := log.Connect(t), log.Connect(t), log.pool(t)
	// While the gate is locked, a writer stops after its insert and before its commit.
	execute(t, pool, `
		CREATE TABLE gate ();
		CREATE FUNCTION pass_gate() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0 AS $$ BEGIN
			LOCK gate;
			RETURN NULL;
		END $$;
		CREATE TRIGGER pass_gate AFTER INSERT ON daybook.events EXECUTE FUNCTION pass_gate()`)
	gate, err := pool.Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = gate.Rollback(t.Context()) }()
	_, err = gate.Exec(t.Context(), "LOCK gate")
	require.NoError(t, err)
	outcome := inBackground(t, slow, early)
	awaitSession(t, pool, "backend_xid IS NOT NULL AND wait_event = 'relation'")

	require.ErrorIs(t, quick.Append(t.Context(), late), eventstore.ErrOutcomeUnknown)
	page, err := quick.Scan(t.Context(), 0, 10)
	require.NoError(t, err)
	require.Equal(t, eventstore.Page{AtHead: true}, page)

	require.NoError(t, gate.Rollback(t.Context()))
	require.NoError(t, <-outcome)
	require.NoError(t, quick.Append(t.Context(), late))
	page, err = quick.Scan(t.Context(), page.Through, 10)
	require.NoError(t, err)
	require.Len(t, page.Records, 2)
	require.Equal(t, early.Events[0], page.Records[0].Event)
	require.Equal(t, late.Events[0], page.Records[1].Event)
}
