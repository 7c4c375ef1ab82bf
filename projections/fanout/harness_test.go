package fanout

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/postgres"
	"daybook/eventstore/storetest"
	"daybook/test/testdb"
)

const (
	patience = time.Minute
	tick     = 20 * time.Millisecond
	// strangerHeader marks the messages that a test has published itself.
	strangerHeader = "Stranger"
)

func TestMain(m *testing.M) { testdb.Main(m) }

// world is a log with one tenant, and a NATS.
type world struct {
	*testing.T
	pool   *pgxpool.Pool
	store  eventstore.Store
	tenant domain.TenantID
	broker *broker
	js     jetstream.JetStream
	// logged is the log, as the stream should show it.
	logged []message
}

type message struct{ subject, id, body string }

func newWorld(t *testing.T) *world {
	t.Parallel()
	return worldOn(t, startBroker(t))
}

func worldOn(t *testing.T, b *broker) *world {
	w := &world{T: t, pool: testdb.Pool(t), tenant: domain.TenantID(storetest.NewID()), broker: b}
	store, err := postgres.Open(t.Context(), w.pool)
	require.NoError(t, err)
	t.Cleanup(store.Close)
	w.store = store
	w.js, err = jetstream.New(b.connect(t))
	require.NoError(t, err)

	header := domain.Header{ID: domain.EventID(w.tenant), Tenant: w.tenant, Subject: domain.TenantName("acme").Subject()}
	data, err := domain.Event{Header: header, Fact: &domain.TenantCreated{Name: "acme"}}.Encode()
	require.NoError(t, err)
	w.append("tenant.created", eventstore.Event{ID: eventstore.ID(w.tenant), Data: data})
	return w
}

// record logs n events of one type, in one append. Their spacing would not survive being decoded and encoded again.
func (w *world) record(kind string, n int) {
	events := make([]eventstore.Event, n)
	for i := range events {
		id := storetest.NewID()
		events[i] = eventstore.Event{ID: id, Data: fmt.Appendf(nil, `{"type": %q,  "source": %q, "id": %q}`, kind, w.tenant, id)}
	}
	w.append(kind, events...)
}

func (w *world) append(kind string, events ...eventstore.Event) {
	require.NoError(w, w.store.Append(w.Context(), storetest.To(storetest.NewID(), eventstore.NoStream, events...)))
	for _, event := range events {
		w.logged = append(w.logged, message{"daybook.acme." + kind, event.ID.String(), string(event.Data)})
	}
}

// relay returns a node's relay, which does nothing until it is run or stepped.
func (w *world) relay() *Relay {
	r, err := New(w.Context(), w.broker.connect(w.T), 1, w.store, w.pool, slog.New(slog.NewTextHandler(w.Output(), nil)))
	require.NoError(w, err)
	return r
}

func (w *world) run(r *Relay) (stop func()) {
	ctx, cancel := context.WithCancel(w.Context())
	var running sync.WaitGroup
	running.Go(func() { r.Run(ctx) })
	stop = func() { cancel(); running.Wait() }
	w.Cleanup(stop)
	return stop
}

func (w *world) step(r *Relay) {
	w.Helper()
	_, err := r.step(w.Context())
	require.NoError(w, err)
}

// relayAll runs a new relay until it has caught up.
func (w *world) relayAll() {
	w.Helper()
	r := w.relay()
	defer w.run(r)()
	w.awaitStream(w.logged)
	require.Eventually(w, func() bool { lag, err := r.Lag(w.Context()); return err == nil && lag == 0 }, patience, tick)
}

func (w *world) stream() jetstream.Stream {
	stream, err := w.js.Stream(w.Context(), StreamName)
	require.NoError(w, err)
	return stream
}

// awaitStream waits until the relays' messages in the stream are exactly these.
func (w *world) awaitStream(want []message) {
	w.Helper()
	require.EventuallyWithT(w, func(t *assert.CollectT) {
		ctx, cancel := context.WithTimeout(w.Context(), patience/4)
		defer cancel()
		stream, err := w.js.Stream(ctx, StreamName)
		require.NoError(t, err)
		var got []message
		state := stream.CachedInfo().State
		for sequence := max(state.FirstSeq, 1); sequence <= state.LastSeq; sequence++ {
			m, err := stream.GetMsg(ctx, sequence)
			require.NoError(t, err)
			if m.Header.Get(strangerHeader) == "" {
				got = append(got, message{m.Subject, m.Header.Get(jetstream.MsgIDHeader), string(m.Data)})
			}
		}
		require.Equal(t, want, got)
	}, patience, tick)
}

// forgetIDs shrinks the stream's duplicate window, which would otherwise delay a relay that repeats itself.
func (w *world) forgetIDs() {
	config := w.stream().CachedInfo().Config
	config.Duplicates = 100 * time.Millisecond
	_, err := w.js.UpdateStream(w.Context(), config)
	require.NoError(w, err)
}

// interrupt makes the relay call do once, when it first meets an event of a new type and so
// looks up its tenant. By then NATS has all that the relay has sent of its batch.
func (w *world) interrupt(r *Relay, do func()) {
	r.subjects.store = interruptedStore{w.store, sync.OnceFunc(func() {
		if assert.NoError(w, r.js.Conn().Flush()) {
			do()
		}
	})}
}

type interruptedStore struct {
	eventstore.Store
	beforeGet func()
}

func (s interruptedStore) Get(ctx context.Context, id eventstore.ID) (eventstore.Record, error) {
	s.beforeGet()
	return s.Store.Get(context.WithoutCancel(ctx), id)
}
