// Package webhooks_test runs real nodes that call receivers on loopback.
package webhooks_test

import (
	"crypto/rand"
	"flag"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/test/rig"
)

func TestMain(m *testing.M) {
	// These tests mostly wait, so more of them can run than there are cores. The command line still overrides this.
	if err := flag.Set("test.parallel", "6"); err != nil {
		panic(err)
	}
	rig.Main(m)
}

const (
	endpoints = "/v1/webhook-endpoints"
	captured  = domain.EventType("payment.captured")
)

type object = map[string]any

// shop is a tenant's admin on one node.
type shop struct {
	*rig.Client
	t      *testing.T
	in     *rig.Installation
	node   *rig.Node
	tenant rig.Tenant
}

// start gives each delivery three attempts in quick succession, and lets a call hang for as long as a test needs.
func start(t *testing.T, in *rig.Installation, flags ...string) *rig.Node {
	t.Helper()
	return in.Start(t, append([]string{rig.AllowLoopback, "--webhook-retries=20ms,20ms", "--webhook-timeout=1m"}, flags...)...)
}

func newShop(t *testing.T, in *rig.Installation, node *rig.Node) shop {
	t.Helper()
	return shop{t: t, in: in, tenant: in.NewTenant(t)}.on(node)
}

func (s shop) on(node *rig.Node) shop {
	s.Client, s.node = node.Client(s.t, s.tenant.Key), node
	return s
}

// scenarios share a node on each store, and each has a tenant of its own.
type scenarios map[string]func(*testing.T, shop)

func (all scenarios) run(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		in.NATSURL = rig.StartNATS(t).URL()
		node := start(t, in)
		for name, scenario := range all {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				s := newShop(t, in, node)
				scenario(t, s)
				s.CheckBooks()
			})
		}
	})
}

// sell makes n events.
func (s shop) sell(n int) {
	s.t.Helper()
	for range n {
		s.Must(rig.Sale(rand.Text(), 1000))
	}
}

func (s shop) post(path string, body any) rig.Answer {
	s.t.Helper()
	return s.Must(rig.Post(rand.Text(), path, body))
}

func (s shop) database() *pgx.Conn {
	s.t.Helper()
	conn, err := pgx.Connect(s.t.Context(), s.in.DatabaseURL)
	require.NoError(s.t, err)
	s.t.Cleanup(func() { conn.Close(s.t.Context()) })
	return conn
}

func count(t *testing.T, db *pgx.Conn, rows string, args ...any) (n int) {
	t.Helper()
	require.NoError(t, db.QueryRow(t.Context(), "SELECT count(*) FROM "+rows, args...).Scan(&n))
	return n
}
