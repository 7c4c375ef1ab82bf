package inbox_test

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/projections/inbox"
)

// broker is a NATS that can be restarted under its client. It has no port that another test could take meanwhile.
type broker struct {
	server   atomic.Pointer[server.Server]
	dir      string
	js       jetstream.JetStream
	consumer jetstream.Consumer
}

func (b *broker) InProcessConn() (net.Conn, error) { return b.server.Load().InProcessConn() }

func newBroker(t *testing.T) *broker {
	t.Helper()
	b := &broker{dir: t.TempDir()}
	b.restart(t)
	conn, err := nats.Connect("", nats.InProcessServer(b), nats.MaxReconnects(-1), nats.ReconnectWait(tick), nats.Timeout(patience))
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	b.js, err = jetstream.New(conn, jetstream.WithDefaultTimeout(patience))
	require.NoError(t, err)
	stream, err := b.js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "events"})
	require.NoError(t, err)
	b.consumer, err = stream.CreateConsumer(t.Context(), jetstream.ConsumerConfig{Durable: "worker", AckWait: time.Second})
	require.NoError(t, err)
	return b
}

func (b *broker) restart(t *testing.T) {
	t.Helper()
	stop := func(s *server.Server) { s.Shutdown(); s.WaitForShutdown() }
	if old := b.server.Load(); old != nil {
		stop(old)
	}
	s, err := server.NewServer(&server.Options{JetStream: true, StoreDir: b.dir, DontListen: true, NoSigs: true})
	require.NoError(t, err)
	s.Start()
	t.Cleanup(func() { stop(s) })
	require.True(t, s.ReadyForConnections(patience))
	b.server.Store(s)
}

func (b *broker) publish(t *testing.T, bodies ...[]byte) {
	t.Helper()
	require.Eventually(t, b.js.Conn().IsConnected, patience, tick)
	for _, body := range bodies {
		_, err := b.js.Publish(t.Context(), "events", body)
		require.NoError(t, err)
	}
}

// consume runs until the test ends, unless it fails.
func (w worker) consume(t *testing.T, from jetstream.Consumer, handler inbox.Handler) <-chan error {
	ended := make(chan error, 1)
	go func() {
		defer close(ended)
		ended <- w.Consume(t.Context(), from, handler, slog.New(slog.DiscardHandler))
	}()
	t.Cleanup(func() { assert.NoError(t, <-ended) })
	return ended
}

func (w worker) awaitEffects(t *testing.T, events ...int) {
	t.Helper()
	require.EventuallyWithT(t, func(t *assert.CollectT) { assert.Equal(t, events, w.effects(t)) }, patience, tick)
}

func TestConsumeSettlesEveryMessage(t *testing.T) {
	t.Parallel()
	w, b, failures := newWorker(t), newBroker(t), 2
	b.publish(t, event(1), []byte("no event"), event(2), event(2))
	w.consume(t, b.consumer, func(ctx context.Context, tx pgx.Tx, message inbox.Message) error {
		if message.ID[0] == 1 && failures > 0 {
			failures--
			return errors.Join(record(ctx, tx, message), errHandler)
		}
		return record(ctx, tx, message)
	})
	require.Eventually(t, func() bool {
		info, err := b.consumer.Info(t.Context())
		return err == nil && info.NumPending == 0 && info.NumAckPending == 0
	}, patience, tick, "nothing is left to come again")
	assert.Equal(t, []int{1, 2}, w.effects(t))
}

func TestConsumeSurvivesARestartOfNATS(t *testing.T) {
	t.Parallel()
	w, b := newWorker(t), newBroker(t)
	w.consume(t, b.consumer, record)
	b.publish(t, event(1))
	w.awaitEffects(t, 1)
	b.restart(t)
	b.publish(t, event(1), event(2))
	w.awaitEffects(t, 1, 2)
}

// quietConsumer begins by missing a heartbeat, which in earnest takes half a minute.
type quietConsumer struct{ jetstream.Consumer }

func (c quietConsumer) Messages(options ...jetstream.PullMessagesOpt) (jetstream.MessagesContext, error) {
	messages, err := c.Consumer.Messages(options...)
	return &quietMessages{MessagesContext: messages}, err
}

type quietMessages struct {
	jetstream.MessagesContext
	missed bool
}

func (m *quietMessages) Next(options ...jetstream.NextOpt) (jetstream.Msg, error) {
	if !m.missed {
		m.missed = true
		return nil, jetstream.ErrNoHeartbeat
	}
	return m.MessagesContext.Next(options...)
}

func TestConsumeOutlastsASilence(t *testing.T) {
	t.Parallel()
	w, b := newWorker(t), newBroker(t)
	w.consume(t, quietConsumer{b.consumer}, record)
	b.publish(t, event(1))
	w.awaitEffects(t, 1)
}

func TestConsumeEndsWhenItsConsumerIsGone(t *testing.T) {
	t.Parallel()
	w, b := newWorker(t), newBroker(t)
	require.NoError(t, b.js.DeleteConsumer(t.Context(), "events", "worker"))
	assert.ErrorIs(t, <-w.consume(t, quietConsumer{b.consumer}, record), jetstream.ErrConsumerNotFound)
}
