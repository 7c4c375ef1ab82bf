package cluster_test

import (
	"net/url"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"daybook/test/rig"
)

// postgres is a server that one test has to itself. It listens only on a socket in its folder.
type postgres struct {
	*service
	settings []string
}

func startPostgres(t *testing.T, settings ...string) *postgres {
	t.Helper()
	p := &postgres{newService(t), settings}
	p.run("initdb", "--pgdata=data", "--username=daybook", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
	p.start()
	return p
}

// startStandby returns once the new server is the synchronous one.
func (p *postgres) startStandby() *postgres {
	p.t.Helper()
	standby := &postgres{service: newService(p.t)}
	standby.run("pg_basebackup", "--pgdata=data", "--dbname="+p.url(), "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
	standby.start()
	db := inspect(p.t, p.url())
	rig.Await(p.t, "the standby to catch up", func() bool { return db.ask("SELECT count(*) = 1 FROM pg_stat_replication WHERE sync_state = 'sync'") })
	return standby
}

func (p *postgres) start() {
	p.t.Helper()
	// A process that crashes loses nothing that it has written, so these tests need no flushes.
	args := []string{"-D", "data", "-k", p.dir, "--listen_addresses=", "--fsync=off", "--shared_buffers=16MB"}
	for _, setting := range p.settings {
		args = append(args, "--"+setting)
	}
	p.serve("postgres", args...)
	p.awaitConnections(p.url())
}

// crash ends every process at once, with no checkpoint and no goodbye to the standby.
func (p *postgres) crash() { p.end(syscall.SIGQUIT) }

func (p *postgres) url() string { return socketURL(p.dir) }

func socketURL(dirs ...string) string {
	return "postgres://daybook@/postgres?port=5432&host=" + url.QueryEscape(strings.Join(dirs, ","))
}

// writableOf is the URL of whichever server is the primary.
func writableOf(servers ...*postgres) string {
	dirs := make([]string, len(servers))
	for i, server := range servers {
		dirs[i] = server.dir
	}
	return socketURL(dirs...) + "&target_session_attrs=read-write"
}

func (s *service) awaitConnections(databaseURL string) {
	s.t.Helper()
	rig.Await(s.t, "the server to take connections", func() bool {
		require.False(s.t, s.exited(), "the server has ended")
		conn, err := pgx.Connect(s.t.Context(), databaseURL)
		return err == nil && conn.Close(s.t.Context()) == nil
	})
}
