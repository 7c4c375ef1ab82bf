package cluster_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"daybook/test/netfault"
	"daybook/test/rig"
)

// Round robin gives a client another server connection as often as it can, which exposes any reliance on a session.
const pgbouncerSettings = `
[databases]
postgres = host=%s port=%d dbname=%s user=%s

[pgbouncer]
unix_socket_dir = %s
listen_port = 5432
auth_type = any
pool_mode = transaction
server_round_robin = 1
`

// startPgBouncer returns the URL of the same database through a pooler in transaction mode.
func startPgBouncer(t *testing.T, databaseURL string) string {
	t.Helper()
	_, overTCP := netfault.Postgres(t, databaseURL) // the server's socket is closed to PgBouncer's user
	server, err := pgx.ParseConfig(overTCP)
	require.NoError(t, err)
	s := newService(t)
	settings := fmt.Appendf(nil, pgbouncerSettings, server.Host, server.Port, server.Database, server.User, s.dir)
	require.NoError(t, os.WriteFile(filepath.Join(s.dir, "pgbouncer.ini"), settings, 0o644))
	s.serve("pgbouncer", "pgbouncer.ini")
	s.awaitConnections(socketURL(s.dir))
	return socketURL(s.dir)
}

func TestEverythingWorksBehindPgBouncer(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		in.DatabaseURL = startPgBouncer(t, in.DatabaseURL)
		a, b := startPair(t, in, rig.AllowLoopback)
		receiver := a.shop.Subscribe()
		traffic := startTraffic(t, a, b)

		require.Contains(t, in.Run(t, "rebuild"), "rebuilt")

		traffic.finish()
		expire(t, a, "short-lived")
		b.check(in.NATSURL)
		b.shop.CheckWebhooks(receiver)

		tenant := in.NewTenant(t)
		in.NewKey(t, tenant, "read", "auditor")
		require.Contains(t, in.Run(t, "keys", "list", "--tenant", tenant.Name), "auditor")
		for _, node := range []member{a, b} {
			node.Stop(t)
			require.NotRegexp(t, `SQLSTATE (26000|42P05|42P01|08P01|0A000)`, node.Stderr(), "a statement met another session than it expected")
		}
	})
}
