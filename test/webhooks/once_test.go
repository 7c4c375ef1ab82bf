package webhooks_test

import (
	"syscall"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/projections/webhooks"
	"daybook/test/rig"
)

// awaitConsumer waits for the intake's JetStream consumer to be in some state.
func awaitConsumer(t *testing.T, js jetstream.JetStream, what string, met func(*jetstream.ConsumerInfo) bool) {
	t.Helper()
	rig.Await(t, what, func() bool {
		consumer, err := js.Consumer(t.Context(), rig.StreamName, webhooks.ConsumerName)
		return err == nil && met(consumer.CachedInfo())
	})
}

func drained(info *jetstream.ConsumerInfo) bool {
	return info.Delivered.Consumer > 0 && info.NumPending == 0 && info.NumAckPending == 0
}

func TestKilledBetweenEffectAndAcknowledgement(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		// The first node's acknowledgements never arrive, so whenever it is killed, it is in between.
		mute := &server.Permissions{Publish: &server.SubjectPermission{Deny: []string{"$JS.ACK.>"}}}
		url := startNATS(t, &server.Options{Users: []*server.User{{Username: "mute", Password: "mute", Permissions: mute}, {Username: "full", Password: "full"}}})
		js := rig.JetStream(t, url("full"))
		in.NATSURL = url("mute")
		s := newShop(t, in, start(t, in))
		r := s.Subscribe()
		s.sell(10)
		s.CheckWebhooks(r)
		awaitConsumer(t, js, "unacknowledged messages", func(info *jetstream.ConsumerInfo) bool { return info.NumAckPending > 0 })
		s.node.Kill()

		in.NATSURL = url("full")
		s = s.on(start(t, in))
		awaitConsumer(t, js, "the messages to come again", drained)
		s.sell(1)
		s.CheckWebhooks(r)
		assert.Len(t, r.Calls(), 11)
	})
}

func TestNothingIsDoubledOrMissed(t *testing.T) {
	for name, upset := range map[string]func(*testing.T, shop, jetstream.JetStream) shop{
		"kill -9 in the middle of things": func(t *testing.T, s shop, _ jetstream.JetStream) shop { return s.on(s.node.Restart(t)) },
		"NATS is wiped, and the read models are rebuilt": func(t *testing.T, s shop, js jetstream.JetStream) shop {
			require.NoError(t, js.DeleteStream(t.Context(), rig.StreamName))
			s.sell(5)
			s.in.Run(t, "rebuild")
			s.CheckStream(s.in.NATSURL)
			assert.Regexp(t, `"level":"(WARN|ERROR)","msg":"[^"]*NATS`, s.node.Stderr())
			return s
		},
		"the consumer is deleted": func(t *testing.T, s shop, js jetstream.JetStream) shop {
			require.NoError(t, js.DeleteConsumer(t.Context(), rig.StreamName, webhooks.ConsumerName))
			return s
		},
	} {
		t.Run(name, func(t *testing.T) {
			rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
				in.NATSURL = rig.StartNATS(t).URL()
				s, js := newShop(t, in, start(t, in)), rig.JetStream(t, in.NATSURL)
				r := s.Subscribe()
				awaitConsumer(t, js, "the consumer", drained)
				s.sell(10)
				r.Await(t, 1)
				s.sell(10)
				s = upset(t, s, js)
				s.sell(10)
				s.CheckWebhooks(r)
				awaitConsumer(t, js, "the consumer to be back", drained)
			})
		})
	}
}

func TestMessagesThatAgedOutAreNotMissed(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		in.NATSURL = rig.StartNATS(t).URL()
		s := newShop(t, in, start(t, in))
		// Another owner keeps the intake from running, while the relay goes on.
		db := s.database()
		_, err := db.Exec(t.Context(), `
			INSERT INTO daybook.leases VALUES ('webhook intake', gen_random_uuid(), 'infinity')
			ON CONFLICT (name) DO UPDATE SET owner = excluded.owner, expires = excluded.expires`)
		require.NoError(t, err)
		s = s.on(s.node.Restart(t))
		r := s.Subscribe()
		s.sell(10)
		s.CheckStream(in.NATSURL)
		s.node.Stop(t)

		stream, err := rig.JetStream(t, in.NATSURL).Stream(t.Context(), rig.StreamName)
		require.NoError(t, err)
		require.NoError(t, stream.Purge(t.Context()))
		require.Zero(t, count(t, db, "daybook.webhook_deliveries"))
		_, err = db.Exec(t.Context(), "DELETE FROM daybook.leases")
		require.NoError(t, err)
		s.on(start(t, in)).CheckWebhooks(r)
	})
}

func TestPrunedDeliveriesDoNotComeBack(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		in.NATSURL = rig.StartNATS(t).URL()
		s, js := newShop(t, in, start(t, in, "--webhook-retention=1ms")), rig.JetStream(t, in.NATSURL)
		r, db := s.Subscribe(), s.database()
		pruned := func() bool { return count(t, db, "daybook.webhook_deliveries")+count(t, db, "daybook.inbox") == 0 }
		s.sell(10)
		r.Await(t, 10)
		rig.Await(t, "pruning", pruned)

		require.NoError(t, js.DeleteStream(t.Context(), rig.StreamName))
		in.Run(t, "rebuild")
		s.CheckStream(in.NATSURL)
		s.sell(1)
		r.Await(t, 11)
		rig.Await(t, "pruning", pruned)
		assert.Len(t, r.Calls(), 11)
	})
}

func TestNodesShareTheWork(t *testing.T) {
	for name, shared := range map[string]bool{"on one NATS": true, "each with its own NATS": false} {
		t.Run(name, func(t *testing.T) {
			rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
				if shared {
					in.NATSURL = rig.StartNATS(t).URL()
				}
				first := newShop(t, in, start(t, in))
				r := first.Subscribe()
				first.sell(10)
				r.Await(t, 1)
				second := first.on(start(t, in))
				second.sell(10)

				first.node.Signal(t, syscall.SIGSTOP)
				second.sell(10)
				second.CheckWebhooks(r)
				first.node.Signal(t, syscall.SIGCONT)
				first.sell(10)
				first.CheckWebhooks(r)
			})
		})
	}
}

func TestUnwantedEventsCostNothing(t *testing.T) {
	t.Parallel()
	in := rig.Install(t, rig.Postgres)
	in.NATSURL = rig.StartNATS(t).URL()
	s := newShop(t, in, start(t, in))
	payment := s.Must(rig.Sale("order", 1000)).Payment
	s.CheckStream(in.NATSURL)
	_, err := rig.JetStream(t, in.NATSURL).Consumer(t.Context(), rig.StreamName, webhooks.ConsumerName)
	require.ErrorIs(t, err, jetstream.ErrConsumerNotFound)

	r := s.Subscribe("payment.refunded")
	s.sell(10)
	s.Must(rig.Refund("return", payment.ID, 1))
	r.Await(t, 1)
	assert.LessOrEqual(t, count(t, s.database(), "daybook.inbox"), 1)
}
