package connlimit_test

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"daybook/cmd/daybook/connlimit"
)

const quick, slow = "GET / HTTP/1.1\r\nHost: a\r\n\r\n", "GET /slow HTTP/1.1\r\nHost: a\r\n\r\n"

// serve takes two connections. A request for /slow sends on gate when it begins, and ends when it has done so again.
func serve(t *testing.T) (addr string, gate chan struct{}) {
	gate = make(chan struct{})
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/slow" {
			gate <- struct{}{}
			gate <- struct{}{}
		}
	}))
	server.Listener = connlimit.Limit(server.Config, server.Listener, 2)
	go func() { _ = server.Config.Serve(server.Listener) }()
	t.Cleanup(func() { _ = server.Config.Close() })
	return server.Listener.Addr().String(), gate
}

func send(t *testing.T, addr, text string) net.Conn {
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", addr)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	_, err = io.WriteString(conn, text)
	require.NoError(t, err)
	return conn
}

// requireAnswer reports whether the server will close the connection after it.
func requireAnswer(t *testing.T, conn net.Conn) (last bool) {
	answer, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	require.NoError(t, answer.Body.Close())
	return answer.Close
}

func TestANewcomerTakesThePlaceOfAQuietConnectionAndNotOfABusyOne(t *testing.T) {
	for name, text := range map[string]string{
		"silent":           "",
		"idle":             quick,
		"slow headers":     "GET / HTTP/1.1\r\nHo",
		"an unwanted body": "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			addr, gate := serve(t)
			busy := send(t, addr, slow)
			<-gate
			quiet := send(t, addr, text)

			requireAnswer(t, send(t, addr, quick))
			_, err := io.ReadAll(quiet)
			require.NoError(t, err, "the quiet one is closed")
			<-gate
			requireAnswer(t, busy)
		})
	}
}

func TestConnectionsThatAreNeverQuietMakeWayToo(t *testing.T) {
	t.Parallel()
	addr, gate := serve(t)
	send(t, addr, slow)
	<-gate
	defer func() { <-gate }()
	eager := send(t, addr, quick)
	newcomer := send(t, addr, quick)
	for !requireAnswer(t, eager) {
		_, err := io.WriteString(eager, quick)
		require.NoError(t, err)
	}
	requireAnswer(t, newcomer)
}
