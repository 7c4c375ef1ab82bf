package fanout

import (
	"net"
	"sync"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"
)

// broker is an in-process NATS that can be stopped, and started again on any folder.
type broker struct {
	dir string

	mu     sync.Mutex
	server *server.Server
}

func startBroker(t *testing.T) *broker {
	b := new(broker)
	b.start(t, t.TempDir())
	return b
}

func (b *broker) start(t *testing.T, dir string) {
	s, err := server.NewServer(&server.Options{JetStream: true, JetStreamMaxStore: EmbeddedBytes, StoreDir: dir, NoSigs: true, DontListen: true})
	require.NoError(t, err)
	s.Start()
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	require.True(t, s.ReadyForConnections(patience))
	b.mu.Lock()
	defer b.mu.Unlock()
	b.dir, b.server = dir, s
}

func (b *broker) stop() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.server.Shutdown()
	b.server.WaitForShutdown()
	b.server = nil
}

func (b *broker) InProcessConn() (net.Conn, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.server == nil {
		return nil, net.ErrClosed
	}
	return b.server.InProcessConn()
}

func (b *broker) connect(t *testing.T) *nats.Conn {
	conn, err := nats.Connect("", nats.InProcessServer(b), nats.MaxReconnects(-1), nats.ReconnectWait(tick), nats.ReconnectBufSize(-1))
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	return conn
}
