package rig

import (
	"net"
	"testing"

	"github.com/stretchr/testify/require"
)

// ReservePort returns a loopback address on which a server may listen, stop and listen again until the test ends.
// A connection that was accepted there stays open, which keeps the system from giving the port to anyone else.
func ReservePort(t testing.TB) *net.TCPAddr {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	dial := func() (net.Conn, error) {
		return new(net.Dialer).DialContext(t.Context(), "tcp", listener.Addr().String())
	}
	keep := func(conn net.Conn, err error) {
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
	}
	keep(dial())
	keep(listener.Accept())
	require.NoError(t, listener.Close())

	Await(t, "any child that is being forked to let go of the listener", func() bool {
		conn, err := dial()
		if err == nil {
			_ = conn.Close()
		}
		return err != nil
	})
	return listener.Addr().(*net.TCPAddr)
}
