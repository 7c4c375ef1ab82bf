package chaos_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"daybook/commands/processor/sandbox"
	"daybook/test/esdbtest"
	"daybook/test/netfault"
	"daybook/test/rig"
	"daybook/test/testdb"
)

const sandboxName = "sandbox"

// nodeFlags shorten the waits, so that the work which a fault leaves behind ends within the campaign.
var nodeFlags = []string{
	"--processor-timeout=2s", "--recovery-delay=100ms", "--checkpoint-interval=300ms",
	rig.AllowLoopback, "--webhook-timeout=2s", "--webhook-retries=100ms,200ms,500ms" + strings.Repeat(",1s", 27),
}

// world is an installation with servers of its own, all on loopback.
type world struct {
	t *testing.T
	// direct reaches the servers past the nodes' proxies.
	direct   *rig.Installation
	database *pgxpool.Pool
	nats     *rig.NATS
	// leader and standby are nil on the PostgreSQL store.
	leader, standby *esdbtest.Server
	sandbox         *sandbox.Sandbox
	tenant          rig.Tenant
	nodes           [2]*node
	http            *http.Client

	// evidence is a folder that is kept if the test fails.
	evidence string
	logs     map[string]*rig.Process
	diary    []byte
}

// node is the place of a process, and outlasts its restarts.
type node struct {
	*rig.Node
	name               string
	settings           rig.Installation
	toDatabase, toNATS *netfault.Proxy
	// address is nil while the process is dead, since its port may then be anyone's.
	address atomic.Pointer[string]
	// inFlight and served count requests that carry commands.
	inFlight, served atomic.Int64
}

func newWorld(t *testing.T, store rig.Store) *world {
	w := &world{t: t, logs: map[string]*rig.Process{}, http: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 4 * customers}}}
	t.Cleanup(w.http.CloseIdleConnections)
	w.keepEvidence()
	w.nats = rig.StartNATS(t)
	w.direct = &rig.Installation{DatabaseURL: testdb.Own(t), NATSURL: w.nats.URL(), Secret: strings.Repeat("campaign", 8)}
	if store == rig.EventStoreDB {
		w.leader = esdbtest.Start(t)
		w.standby = w.leader.AddFollower(t)
		w.direct.EventStoreURL = w.leader.ClusterURL()
	}
	var err error
	w.database, err = pgxpool.New(t.Context(), w.direct.DatabaseURL)
	require.NoError(t, err)
	t.Cleanup(w.database.Close)

	w.tenant = w.direct.NewTenant(t)
	w.startSandbox()
	for i, name := range []string{"a", "b"} {
		n := &node{name: name, settings: *w.direct, toNATS: netfault.Start(t, "tcp", w.nats.Addr())}
		n.toDatabase, n.settings.DatabaseURL = netfault.Postgres(t, w.direct.DatabaseURL)
		n.settings.NATSURL = "nats://" + n.toNATS.Addr()
		w.nodes[i] = n
		w.start(n)
	}
	return w
}

func (w *world) keepEvidence() {
	var err error
	w.evidence, err = os.MkdirTemp("", "daybook-chaos-")
	require.NoError(w.t, err)
	w.t.Cleanup(func() {
		if !w.t.Failed() {
			require.NoError(w.t, os.RemoveAll(w.evidence))
			return
		}
		for name, process := range w.logs {
			w.save(name, []byte(process.Stderr()))
		}
		w.save("faults.log", w.diary)
		w.t.Logf("the logs are in %s", w.evidence)
	})
}

// save returns the file's path.
func (w *world) save(name string, content []byte) string {
	path := filepath.Join(w.evidence, name)
	require.NoError(w.t, os.WriteFile(path, content, 0o600))
	return path
}

func (w *world) keepLog(name string, process *rig.Process) {
	w.logs[fmt.Sprintf("%03d-%s.log", len(w.logs), name)] = process
}

func (w *world) startSandbox() {
	server := httptest.NewUnstartedServer(nil)
	secret := w.direct.Run(w.t, "processors", "add", sandboxName, "--tenant", w.tenant.Name, "--kind", "http", "--url", "http://"+server.Listener.Addr().String())
	var err error
	w.sandbox, err = sandbox.New(sandbox.Config{Secret: secret})
	require.NoError(w.t, err)
	server.Config.Handler = w.sandbox
	server.Start()
	w.t.Cleanup(server.Close)
	context.AfterFunc(w.t.Context(), func() { _ = w.sandbox.Close() }) // before the nodes go, and their ports with them
}

func (w *world) start(n *node) {
	n.Node = n.settings.Start(w.t, nodeFlags...)
	n.address.Store(&n.Addr)
	w.keepLog("node-"+n.name, n.Process)
	w.sendWebhooksTo(n)
}

func (w *world) kill(n *node) {
	n.address.Store(nil)
	n.Kill()
	w.sendWebhooksTo(w.other(n))
}

func (w *world) sendWebhooksTo(n *node) {
	require.NoError(w.t, w.sandbox.SetWebhookURL(fmt.Sprintf("http://%s/v1/processors/%s/%s/webhook", n.Addr, w.tenant.Name, sandboxName)))
}

func (w *world) other(n *node) *node {
	if n == w.nodes[0] {
		return w.nodes[1]
	}
	return w.nodes[0]
}
