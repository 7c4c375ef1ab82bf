// Package netfault puts a proxy between a test's client and its server, and
// breaks the connection at the moments that are hardest to get right.
package netfault

import (
	"bytes"
	"context"
	"net"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"
)

// Proxy forwards loopback TCP connections to one server. It is safe for
// concurrent use.
type Proxy struct {
	listener         net.Listener
	network, address string
	answered         func(recent []byte) bool // whether the server has finished answering
	workers          sync.WaitGroup

	mu     sync.Mutex
	up     context.Context // parent of every link; done while the proxy is down
	goDown context.CancelFunc
	traps  []trap
}

// Start serves until the test ends. The network is "tcp" or "unix".
func Start(t testing.TB, network, address string) *Proxy {
	t.Helper()
	return start(t, network, address, func([]byte) bool { return true })
}

// Postgres starts a proxy to the server of a postgres:// URL, and returns the
// URL of the same database through the proxy, without TLS.
func Postgres(t testing.TB, databaseURL string) (proxy *Proxy, proxiedURL string) {
	t.Helper()
	config, err := pgconn.ParseConfig(databaseURL)
	require.NoError(t, err)
	u, err := url.Parse(databaseURL)
	require.NoError(t, err)
	network, address := pgconn.NetworkAddress(config.Host, config.Port)
	proxy = start(t, network, address, endsReadyForQuery)

	query := u.Query()
	query.Del("host")
	query.Del("port")
	query.Set("sslmode", "disable")
	u.Host, u.RawQuery = proxy.Addr(), strings.ReplaceAll(query.Encode(), "+", "%20")
	return proxy, u.String()
}

// endsReadyForQuery tells a whole answer from its first rows, which PostgreSQL
// may send before it commits. The message's last byte is a status.
func endsReadyForQuery(recent []byte) bool {
	return bytes.HasSuffix(recent[:len(recent)-1], []byte("Z\x00\x00\x00\x05"))
}

func start(t testing.TB, network, address string, answered func([]byte) bool) *Proxy {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	p := &Proxy{listener: listener, network: network, address: address, answered: answered}
	p.up, p.goDown = context.WithCancel(context.Background())
	p.workers.Go(p.accept)
	t.Cleanup(func() {
		_ = listener.Close()
		p.Down()
		p.workers.Wait()
	})
	return p
}

// Addr is the host and port that clients should dial.
func (p *Proxy) Addr() string { return p.listener.Addr().String() }

// Down cuts every connection, and resets each new one as it arrives. The port
// stays bound, so that no other test can take it before Up.
func (p *Proxy) Down() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.goDown()
}

// Up serves new connections again.
func (p *Proxy) Up() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.up.Err() != nil {
		p.up, p.goDown = context.WithCancel(context.Background())
	}
}

func (p *Proxy) accept() {
	for {
		client, err := p.listener.Accept()
		if err != nil {
			return
		}
		p.mu.Lock()
		up := p.up
		p.mu.Unlock()
		p.workers.Go(func() { p.serve(up, client) })
	}
}

func (p *Proxy) serve(up context.Context, client net.Conn) {
	server, err := new(net.Dialer).DialContext(up, p.network, p.address)
	if err != nil {
		_ = client.(*net.TCPConn).SetLinger(0)
		_ = client.Close()
		return
	}
	newLink(up, p, client, server).run()
}
