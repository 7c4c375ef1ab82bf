package fanout

import (
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// intrude publishes as someone who is not a relay.
func (w *world) intrude(m message, header nats.Header) {
	header.Set(strangerHeader, "yes")
	if m.id != "" {
		header.Set(jetstream.MsgIDHeader, m.id)
	}
	_, err := w.js.PublishMsg(w.Context(), &nats.Msg{Subject: m.subject, Data: []byte(m.body), Header: header})
	assert.NoError(w, err)
}

func (w *world) chatter(n int) {
	for range n {
		w.intrude(message{subject: "daybook.acme.chatter"}, nats.Header{})
	}
}

// republish sends the stream's first message again, as soon as NATS will take its ID.
func (w *world) republish() {
	last := w.stream().CachedInfo().State.LastSeq
	assert.Eventually(w, func() bool {
		w.intrude(w.logged[0], nats.Header{sequenceHeader: {"1"}})
		return w.stream().CachedInfo().State.LastSeq > last
	}, patience, tick)
}

func TestStrangersCauseNoSkipOrRepeat(t *testing.T) {
	for name, intrude := range map[string]func(*world){
		"a message":                        func(w *world) { w.chatter(1) },
		"a flood":                          func(w *world) { w.chatter(maxBatch + 2*maxStrangers) },
		"a copy of an old event":           (*world).republish,
		"a copy of an event still to come": func(w *world) { w.intrude(w.logged[len(w.logged)-2], nats.Header{}) },
	} {
		for moment, arrange := range map[string]func(*world, *Relay){
			"between batches": func(w *world, _ *Relay) { intrude(w) },
			"during a batch":  func(w *world, r *Relay) { w.interrupt(r, func() { intrude(w) }) },
		} {
			t.Run(name+" "+moment, func(t *testing.T) {
				w := newWorld(t)
				r := w.relay()
				w.record("payment.created", 1)
				w.step(r)
				w.forgetIDs()
				w.record("payment.created", 3)
				w.record("payment.captured", 4)

				arrange(w, r)
				w.run(r)

				w.awaitStream(w.logged)
				w.record("payment.refunded", 1)
				w.awaitStream(w.logged)
			})
		}
	}
}

func TestStrangersDoNotHideALostTail(t *testing.T) {
	w := newWorld(t)
	w.relayAll()
	backup := w.backUp()
	w.record("payment.created", 3)
	w.relayAll()

	w.broker.stop()
	w.restore(backup)
	w.chatter(5)

	w.relayAll()
}

func TestTwoRelaysAtOnceDoubleNothing(t *testing.T) {
	w := newWorld(t)
	w.relayAll()
	w.forgetIDs()
	// Every lease is stored as one that has run out, so each relay believes itself the owner.
	_, err := w.pool.Exec(t.Context(), `
		CREATE FUNCTION lapse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.expires = '-infinity'; RETURN NEW; END $$;
		CREATE TRIGGER lapse BEFORE INSERT ON daybook.leases FOR EACH ROW EXECUTE FUNCTION lapse()`)
	require.NoError(t, err)
	first, second := w.relay(), w.relay()
	w.step(first)
	w.step(second)
	require.NotNil(t, first.cursor)
	require.NotNil(t, second.cursor)
	w.run(first)
	w.run(second)

	for range 100 {
		w.record("payment.created", 5)
	}

	w.awaitStream(w.logged)
}

func TestOwnerFrozenInMidBatchDoublesNothing(t *testing.T) {
	w := newWorld(t)
	owner := w.relay()
	w.record("payment.created", 1)
	w.step(owner)
	w.forgetIDs()
	w.record("payment.created", 3)
	w.record("payment.captured", 3)
	w.interrupt(owner, func() {
		w.record("payment.refunded", 3)
		w.relayAll()
	})

	_, err := owner.step(t.Context())

	require.Error(t, err)
	w.awaitStream(w.logged)
}

func TestExOwnerCannotPutItsCursorBack(t *testing.T) {
	w := newWorld(t)
	owner := w.relay()
	w.step(owner)
	owner.lease.Release(t.Context())
	w.record("payment.created", 3)
	w.relayAll()

	err := moveCursor(t.Context(), w.pool, owner.stream.Load().name, cursor{}, *owner.cursor)

	require.ErrorIs(t, err, errOvertaken)
	lag, err := owner.Lag(t.Context())
	require.NoError(t, err)
	require.Zero(t, lag)
}
