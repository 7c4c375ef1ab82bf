package netfault_test

import (
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"daybook/test/netfault"
)

const patience = 30 * time.Second

// wire is a proxy in front of a server whose part the test plays.
type wire struct {
	*netfault.Proxy
	t      *testing.T
	server net.Listener
}

func newWire(t *testing.T) wire {
	t.Helper()
	server, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = server.Close() })
	return wire{netfault.Start(t, "tcp", server.Addr().String()), t, server}
}

func (w wire) dial() (net.Conn, error) {
	return new(net.Dialer).DialContext(w.t.Context(), "tcp", w.Addr())
}

func (w wire) connect() (client, server end) {
	return w.end(w.dial()), w.end(w.server.Accept())
}

func (w wire) end(conn net.Conn, err error) end {
	require.NoError(w.t, err)
	require.NoError(w.t, conn.SetDeadline(time.Now().Add(patience)))
	w.t.Cleanup(func() { _ = conn.Close() })
	return end{conn, w.t}
}

type end struct {
	net.Conn
	t *testing.T
}

func (e end) say(text string) {
	e.t.Helper()
	_, err := io.WriteString(e, text)
	require.NoError(e.t, err)
}

func (e end) hear(want string) {
	e.t.Helper()
	got := make([]byte, len(want))
	_, err := io.ReadFull(e, got)
	require.NoError(e.t, err)
	require.Equal(e.t, want, string(got))
}

func (e end) hearHangUp() {
	e.t.Helper()
	rest, err := io.ReadAll(e)
	require.NotErrorIs(e.t, err, os.ErrDeadlineExceeded)
	require.Empty(e.t, rest)
}

func (e end) hearNothing() {
	e.t.Helper()
	require.NoError(e.t, e.SetReadDeadline(time.Now().Add(50*time.Millisecond)))
	_, err := e.Read(make([]byte, 1))
	require.ErrorIs(e.t, err, os.ErrDeadlineExceeded)
	require.NoError(e.t, e.SetReadDeadline(time.Now().Add(patience)))
}

func converse(client, server end, request string) {
	client.t.Helper()
	client.say(request)
	server.hear(request)
	server.say("ok")
	client.hear("ok")
}

func await(t *testing.T, signal <-chan struct{}) {
	t.Helper()
	select {
	case <-signal:
	case <-time.After(patience):
		require.FailNow(t, "the fault never happened")
	}
}

func TestDownCutsAndRefusesUntilUp(t *testing.T) {
	w := newWire(t)
	client, server := w.connect()
	converse(client, server, "before")

	w.Down()
	client.hearHangUp()
	server.hearHangUp()
	if conn, err := w.dial(); err == nil { // the reset may beat the dial
		w.end(conn, nil).hearHangUp()
	}

	w.Up()
	client, server = w.connect()
	converse(client, server, "after")
}

func TestLoseReplyWaitsForTheAnswerAndActsOnce(t *testing.T) {
	w := newWire(t)
	lost := w.LoseReply([]byte("pay"))
	client, server := w.connect()
	converse(client, server, "hello")

	client.say("please pay now")
	server.hear("please pay now")
	client.hearNothing()
	server.say("paid")
	await(t, lost)
	client.hearHangUp()

	client, server = w.connect()
	converse(client, server, "please pay now")
}

func TestMarkerIsFoundAcrossReadsButNotInThePast(t *testing.T) {
	w := newWire(t)
	client, server := w.connect()
	converse(client, server, "pay")
	lost := w.LoseReply([]byte("pay"))
	converse(client, server, "to p")

	client.say("ay")
	server.hear("ay")
	server.say("paid")
	await(t, lost)
}

func TestStallHoldsBothDirectionsOfOneConnection(t *testing.T) {
	w := newWire(t)
	stalled, resume := w.Stall([]byte("pay"), 3)
	client, server := w.connect()
	long := "pay" + strings.Repeat(".", 200<<10) // takes several reads

	client.say(long + "now")
	server.hear(long)
	await(t, stalled)
	client.say("!")
	server.say("well?")
	server.hearNothing()
	client.hearNothing()
	otherClient, otherServer := w.connect()
	converse(otherClient, otherServer, "pay")

	resume()
	server.hear("now!")
	client.hear("well?")
}

func TestStallHoldsAHangUp(t *testing.T) {
	w := newWire(t)
	stalled, resume := w.Stall([]byte("pay"), 100)
	client, server := w.connect()
	client.say("pay")
	await(t, stalled)

	require.NoError(t, server.Close())
	client.hearNothing()
	resume()
	client.hearHangUp()
}

func TestDownEndsAStall(t *testing.T) {
	w := newWire(t)
	stalled, _ := w.Stall([]byte("pay"), 1)
	client, server := w.connect()
	client.say("pay")
	server.hear("pa")
	await(t, stalled)

	w.Down()
	server.hearHangUp()
}
