// Package cluster_test runs several real nodes on shared services, and breaks those services under them.
package cluster_test

import (
	"flag"
	"net/http"
	"os"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"daybook/test/rig"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == natsServerCommand {
		serveNATS(os.Args[2:])
	}
	// These tests mostly wait, so more of them can run than there are cores. The command line still overrides this.
	if err := flag.Set("test.parallel", "6"); err != nil {
		panic(err)
	}
	rig.Main(m)
}

// member is a node, and a tenant's client of it.
type member struct {
	*rig.Node
	shop *rig.Client
}

func join(t *testing.T, in *rig.Installation, tenant rig.Tenant, flags ...string) member {
	t.Helper()
	node := in.Start(t, flags...)
	return member{node, node.Client(t, tenant.Key)}
}

// startPair starts two nodes that share a NATS: the installation's, or else a new one.
func startPair(t *testing.T, in *rig.Installation, flags ...string) (a, b member) {
	t.Helper()
	if in.NATSURL == "" {
		in.NATSURL = rig.StartNATS(t).URL()
	}
	tenant := in.NewTenant(t)
	return join(t, in, tenant, flags...), join(t, in, tenant, flags...)
}

// check requires that the log, the read models and the stream agree.
func (m member) check(natsURL string, options ...nats.Option) {
	m.shop.CheckBooks()
	m.shop.CheckStream(natsURL, options...)
}

func (m member) ready() bool { return m.shop.Once(rig.Get("/readyz")).Status == http.StatusOK }

// inspector looks into the database behind the nodes' backs.
type inspector struct {
	t    *testing.T
	pool *pgxpool.Pool
}

func inspect(t *testing.T, databaseURL string) inspector {
	t.Helper()
	pool, err := pgxpool.New(t.Context(), databaseURL)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	return inspector{t, pool}
}

// ask returns the answer to a query for one boolean.
func (i inspector) ask(query string, args ...any) (answer bool) {
	i.t.Helper()
	require.NoError(i.t, i.pool.QueryRow(i.t.Context(), query, args...).Scan(&answer))
	return answer
}
