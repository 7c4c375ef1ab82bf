package netfault_test

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"daybook/test/netfault"
	"daybook/test/testdb"
)

func TestMain(m *testing.M) { testdb.Main(m) }

// connectBothWays returns two connections to a database with an empty table, notes.
func connectBothWays(t *testing.T) (proxy *netfault.Proxy, proxied, direct *pgx.Conn) {
	t.Helper()
	url := testdb.URL(t)
	proxy, proxiedURL := netfault.Postgres(t, url)
	proxied, err := pgx.Connect(t.Context(), proxiedURL)
	require.NoError(t, err)
	direct, err = pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	_, err = proxied.Exec(t.Context(), "CREATE TABLE notes (note text)")
	require.NoError(t, err)
	return proxy, proxied, direct
}

func count(t *testing.T, conn *pgx.Conn, rows string) (n int) {
	t.Helper()
	require.NoError(t, conn.QueryRow(t.Context(), "SELECT count(*) FROM "+rows).Scan(&n))
	return n
}

func TestPostgresHasCommittedWhenItsReplyIsLost(t *testing.T) {
	proxy, proxied, direct := connectBothWays(t)
	lost := proxy.LoseReply([]byte("marked"))
	var batch pgx.Batch
	batch.Queue("SELECT repeat('x', 100000)") // is answered long before the commit
	batch.Queue("INSERT INTO notes SELECT $1 FROM generate_series(1, 50000)", "marked")

	require.Error(t, proxied.SendBatch(t.Context(), &batch).Close())

	await(t, lost)
	require.Equal(t, 50000, count(t, direct, "notes"))
}

func TestPostgresStaysInTheTransactionWhileSyncIsHeld(t *testing.T) {
	proxy, proxied, direct := connectBothWays(t)
	stalled, resume := proxy.Stall([]byte("marked"), 5)
	done := make(chan error, 1)
	go func() {
		_, err := proxied.Exec(t.Context(), "INSERT INTO notes VALUES ($1)", "marked")
		done <- err
	}()

	await(t, stalled)
	require.Eventually(t, func() bool {
		return count(t, direct, "pg_stat_activity WHERE datname = current_database() AND backend_xid IS NOT NULL") > 0
	}, patience, 10*time.Millisecond)
	require.Zero(t, count(t, direct, "notes"))

	resume()
	require.NoError(t, <-done)
	require.Equal(t, 1, count(t, direct, "notes"))
}
