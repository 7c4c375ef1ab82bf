package fanout

import (
	"os"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"daybook/eventstore"
)

func TestStreamIsTheLogInOrder(t *testing.T) {
	w := newWorld(t)
	for range 5 { // more than a batch
		w.record("payment.created", eventstore.MaxAppendEvents)
		w.record("payment.captured", 1)
	}
	w.run(w.relay())
	w.awaitStream(w.logged)

	w.record("payment.refunded", 1)

	w.awaitStream(w.logged)
	last, err := w.stream().GetLastMsgForSubject(t.Context(), "daybook.acme.payment.refunded")
	require.NoError(t, err)
	require.Equal(t, "application/cloudevents+json", last.Header.Get("Content-Type"))
}

func TestDeletedStreamIsRefilled(t *testing.T) {
	w := newWorld(t)
	w.record("payment.created", 3)
	w.run(w.relay())
	w.awaitStream(w.logged)

	require.NoError(t, w.js.DeleteStream(t.Context(), StreamName))

	w.awaitStream(w.logged)
}

// backUp returns a copy of the broker's folder as it is now.
func (w *world) backUp() string {
	backup := w.TempDir()
	w.broker.stop()
	require.NoError(w, os.CopyFS(backup, os.DirFS(w.broker.dir)))
	w.restore(w.broker.dir)
	return backup
}

func (w *world) restore(dir string) {
	w.broker.start(w.T, dir)
	require.Eventually(w, func() bool { return w.js.Conn().FlushTimeout(time.Second) == nil }, patience, tick)
}

func TestLostTailIsRefilled(t *testing.T) {
	w := newWorld(t)
	w.record("payment.created", 3)
	w.run(w.relay())
	w.awaitStream(w.logged)
	w.forgetIDs()
	backup := w.backUp()
	w.record("payment.captured", 3)
	w.awaitStream(w.logged)

	w.broker.stop()
	w.restore(backup)

	w.awaitStream(w.logged)
}

func TestRemovedMessagesAreNotSentAgain(t *testing.T) {
	for name, remove := range map[string]func(*world){
		"purged": func(w *world) { require.NoError(w, w.stream().Purge(w.Context())) },
		"aged out": func(w *world) {
			config := w.stream().CachedInfo().Config
			keep := func(age time.Duration) {
				config.MaxAge = age
				_, err := w.js.UpdateStream(w.Context(), config)
				require.NoError(w, err)
			}
			keep(config.Duplicates)
			w.awaitStream(nil)
			keep(retention)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			r := w.relay()
			w.step(r)
			w.forgetIDs()

			remove(w)
			w.record("payment.created", 1)
			w.step(r)
			w.awaitStream(w.logged[1:])

			remove(w)
			r.lease.Release(t.Context())
			w.record("payment.captured", 1)
			w.run(w.relay())
			w.awaitStream(w.logged[2:])
		})
	}
}

func TestPurgedSubjectIsNotSentAgain(t *testing.T) {
	w := newWorld(t)
	w.record("payment.created", 3)
	w.relayAll()
	w.forgetIDs()
	require.NoError(t, w.stream().Purge(t.Context(), jetstream.WithPurgeSubject("daybook.acme.payment.created")))

	w.record("payment.captured", 1)
	w.step(w.relay())

	require.EqualValues(t, 2, w.stream().CachedInfo().State.Msgs)
}

func TestStreamOfAnotherLogIsRefused(t *testing.T) {
	w := newWorld(t)
	w.relayAll()
	other := worldOn(t, w.broker)

	_, err := other.relay().step(t.Context())

	require.ErrorIs(t, err, errOtherLog)
	w.awaitStream(w.logged)
}

func TestLagFailsWhileNATSIsDown(t *testing.T) {
	w := newWorld(t)
	r := w.relay()
	w.run(r)
	w.awaitStream(w.logged)

	w.broker.stop()
	w.record("payment.created", 3)
	require.Eventually(t, func() bool { _, err := r.Lag(t.Context()); return err != nil }, patience, tick)

	w.restore(w.broker.dir)
	w.awaitStream(w.logged)
}
