package postgres_test

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"daybook/eventstore"
	"daybook/eventstore/database"
	"daybook/eventstore/postgres"
	"daybook/eventstore/storetest"
	"daybook/test/netfault"
	"daybook/test/testdb"
)

const (
	patience = time.Minute
	tick     = 10 * time.Millisecond
)

func TestMain(m *testing.M) { testdb.Main(m) }

// logAt is the log in the database with this URL.
type logAt string

func newLog(t *testing.T) logAt { return logAt(testdb.URL(t)) }

func (l logAt) pool(t *testing.T) *pgxpool.Pool {
	t.Helper()
	pool, err := database.Open(t.Context(), string(l), 4)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func (l logAt) Connect(t *testing.T) eventstore.Store {
	t.Helper()
	store, err := postgres.Open(t.Context(), l.pool(t))
	require.NoError(t, err)
	t.Cleanup(store.Close)
	return store
}

func (l logAt) proxied(t *testing.T) (eventstore.Store, *netfault.Proxy) {
	t.Helper()
	proxy, url := netfault.Postgres(t, string(l))
	return logAt(url).Connect(t), proxy
}

func (l logAt) Unreliable(t *testing.T) (eventstore.Store, func([]byte)) {
	store, proxy := l.proxied(t)
	return store, func(marker []byte) { proxy.LoseReply(marker) }
}

func execute(t *testing.T, pool *pgxpool.Pool, sql string) {
	t.Helper()
	_, err := pool.Exec(t.Context(), sql)
	require.NoError(t, err)
}

// newAppend opens a new stream with one event.
func newAppend() eventstore.Append {
	return storetest.To(storetest.NewID(), eventstore.NoStream, storetest.NewEvent())
}

func TestContract(t *testing.T) {
	t.Parallel()
	storetest.Run(t, func(t *testing.T) storetest.Log { return newLog(t) })
}

func TestDatabaseRefusesToChangeTheLog(t *testing.T) {
	t.Parallel()
	log, a := newLog(t), newAppend()
	store, pool := log.Connect(t), log.pool(t)
	require.NoError(t, store.Append(t.Context(), a))

	for _, statement := range []string{
		"UPDATE daybook.events SET data = 'forged'",
		"DELETE FROM daybook.events",
		"TRUNCATE daybook.events",
		"SET LOCAL session_replication_role = replica; DELETE FROM daybook.events",
		"UPDATE daybook.log SET identity = gen_random_uuid()",
		"DELETE FROM daybook.log",
		"TRUNCATE daybook.log",
	} {
		_, err := pool.Exec(t.Context(), statement)
		require.ErrorContains(t, err, "append-only", statement)
	}
	storetest.RequireStream(t, store, a.Stream, a.Events...)
}

func TestRejectionsLeaveNoGaps(t *testing.T) {
	t.Parallel()
	const writers, rounds = 8, 20
	log, first := newLog(t), newAppend()
	nodes := []eventstore.Store{log.Connect(t), log.Connect(t)}
	require.NoError(t, nodes[0].Append(t.Context(), first))

	var running errgroup.Group
	for writer := range writers {
		store := nodes[writer%len(nodes)]
		running.Go(func() (err error) {
			for round := 0; round < rounds && err == nil; round++ {
				// The page below shows that these two are rejected.
				_ = store.Append(t.Context(), storetest.To(first.Stream, 7, storetest.NewEvent()))
				_ = store.Append(t.Context(), storetest.To(storetest.NewID(), eventstore.NoStream, storetest.NewEvent(), first.Events[0]))
				err = store.Append(t.Context(), newAppend())
			}
			return err
		})
	}
	require.NoError(t, running.Wait())

	page, err := nodes[0].Scan(t.Context(), 0, 1000)
	require.NoError(t, err)
	require.Len(t, page.Records, 1+writers*rounds)
	for i, record := range page.Records {
		require.EqualValues(t, i+1, record.Position)
	}
}

func TestClockThatRunsAheadIsRefused(t *testing.T) {
	t.Parallel()
	store, a := newLog(t).Connect(t), newAppend()

	a.Decided = time.Now().Add(eventstore.MaxClockLead + time.Minute)
	require.ErrorIs(t, store.Append(t.Context(), a), eventstore.ErrUntimely)
	storetest.RequireStream(t, store, a.Stream)

	a.Decided = time.Now().Add(eventstore.MaxClockLead / 2)
	require.NoError(t, store.Append(t.Context(), a))
}
