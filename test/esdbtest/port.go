package esdbtest

import (
	"maps"
	"net"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// port is a listener that can play dead. It stays bound meanwhile,
// so that no other process can take its number during an outage.
type port struct {
	net.Listener

	mu    sync.Mutex
	down  bool
	conns map[*conn]struct{}
}

func listen(t testing.TB) *port {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	return &port{Listener: listener, conns: make(map[*conn]struct{})}
}

func (p *port) Accept() (net.Conn, error) {
	for {
		accepted, err := p.Listener.Accept()
		if err != nil {
			return nil, err
		}
		if c := (&conn{Conn: accepted, port: p}); p.admit(c) {
			return c, nil
		}
		_ = accepted.Close()
	}
}

func (p *port) admit(c *conn) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.down {
		p.conns[c] = struct{}{}
	}
	return !p.down
}

func (p *port) shut() {
	p.mu.Lock()
	p.down = true
	conns := slices.Collect(maps.Keys(p.conns))
	p.mu.Unlock()
	for _, c := range conns {
		_ = c.Close()
	}
}

func (p *port) open() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.down = false
}

func (p *port) alive() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return !p.down
}

func (p *port) connections() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.conns)
}

func (p *port) endpoint() (host string, number int) {
	address, _ := p.Addr().(*net.TCPAddr)
	return address.IP.String(), address.Port
}

type conn struct {
	net.Conn
	port *port
}

func (c *conn) Close() error {
	c.port.mu.Lock()
	delete(c.port.conns, c)
	c.port.mu.Unlock()
	return c.Conn.Close()
}
