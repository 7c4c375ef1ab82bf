package rig

import (
	"context"
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
)

// StreamName is the JetStream stream that consumers read.
const StreamName = "DAYBOOK"

// NATS is a server with JetStream that stands outside Daybook.
type NATS struct {
	dir    string
	addr   *net.TCPAddr
	server *server.Server
}

// StartNATS serves until the test ends.
func StartNATS(t testing.TB) *NATS {
	t.Helper()
	n := &NATS{dir: t.TempDir(), addr: ReservePort(t)}
	n.Restart(t)
	t.Cleanup(n.Stop)
	return n
}

// URL stays the same across restarts.
func (n *NATS) URL() string { return "nats://" + n.Addr() }

// Addr is the server's host and port.
func (n *NATS) Addr() string { return n.addr.String() }

// Stop begins an outage.
func (n *NATS) Stop() {
	n.server.Shutdown()
	n.server.WaitForShutdown()
}

// Restart serves the same streams on the same port, once no child that is being forked holds the old listener.
func (n *NATS) Restart(t testing.TB) {
	t.Helper()
	Await(t, "NATS to listen", func() bool {
		if n.server != nil {
			n.Stop()
		}
		var err error
		n.server, err = server.NewServer(&server.Options{Host: "127.0.0.1", Port: n.addr.Port, JetStream: true, StoreDir: n.dir, NoSigs: true, NoLog: true})
		require.NoError(t, err)
		n.server.Start()
		return n.server.ReadyForConnections(10 * time.Second)
	})
}

// JetStream connects to a NATS until the test ends.
func JetStream(t testing.TB, url string, options ...nats.Option) jetstream.JetStream {
	t.Helper()
	conn, err := nats.Connect(url, append(options, nats.Timeout(Patience))...)
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(Patience))
	require.NoError(t, err)
	return js
}

// CheckStream waits for the tenant's last event to reach the NATS at the URL. It then requires the tenant's
// messages to be its log: in order, each once, byte for byte, under the right subject and message ID.
func (c *Client) CheckStream(url string, options ...nats.Option) {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	var (
		js     = JetStream(c.t, url, options...)
		events = c.Events("")
		prefix = "daybook." + events[0].Data.Name + "."
		stream jetstream.Stream
	)
	Await(c.t, "the last event to reach NATS", func() bool {
		var err error
		if stream, err = js.Stream(ctx, StreamName); err != nil {
			return false
		}
		events = append(events, c.Events("cursor="+events[len(events)-1].ID.String())...)
		newest, err := stream.GetLastMsgForSubject(ctx, prefix+">")
		return err == nil && newest.Header.Get(jetstream.MsgIDHeader) == events[len(events)-1].ID.String()
	})

	// Recovery may still be adding events, so the log is read once more after the stream.
	got := readMessages(ctx, c.t, stream, prefix+">")
	if len(got) > len(events) {
		events = c.Events("")
		events = events[:min(len(got), len(events))]
	}
	want := make([]message, len(events))
	for i, event := range events {
		want[i] = message{Subject: prefix + string(event.Type), ID: event.ID.String(), Body: string(event.Raw)}
	}
	require.Equal(c.t, want, got)
}

// Published returns, as text, every tenant's messages in the NATS at the URL.
func Published(t testing.TB, url string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	stream, err := JetStream(t, url).Stream(ctx, StreamName)
	require.NoError(t, err)
	return fmt.Sprint(readMessages(ctx, t, stream, "daybook.>"))
}

type message struct{ Subject, ID, Body string }

// readMessages returns all that the stream holds under a subject, which must not be nothing.
func readMessages(ctx context.Context, t testing.TB, stream jetstream.Stream, subject string) (messages []message) {
	t.Helper()
	_, err := stream.GetLastMsgForSubject(ctx, subject)
	require.NoError(t, err, "the newest message under %s", subject)

	consumer, err := stream.OrderedConsumer(ctx, jetstream.OrderedConsumerConfig{FilterSubjects: []string{subject}})
	require.NoError(t, err)
	feed, err := consumer.Messages()
	require.NoError(t, err)
	defer feed.Stop()
	for {
		next, err := feed.Next(jetstream.NextContext(ctx))
		require.NoError(t, err)
		messages = append(messages, message{next.Subject(), next.Headers().Get(jetstream.MsgIDHeader), string(next.Data())})
		metadata, err := next.Metadata()
		require.NoError(t, err)
		if metadata.NumPending == 0 {
			return messages
		}
	}
}
