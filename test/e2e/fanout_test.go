package e2e_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/cmd/daybook/api"
	"daybook/test/rig"
)

// gentle is a pace that keeps traffic going through a long wait without piling up events.
const gentle = 10 * time.Millisecond

func awaitRelay(t *testing.T, s shop, reaching bool) {
	t.Helper()
	rig.Await(t, "/readyz to show the relay's state", func() bool {
		return (rig.Read[api.Readiness](s.Client, "/readyz").RelayLag != nil) == reaching
	})
}

func TestStreamCatchesUpAfterNATSWasStopped(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		broker := rig.StartNATS(t)
		in.NATSURL = broker.URL()
		s := newShop(t, in, in.Start(t))
		s.CheckStream(in.NATSURL)
		load := startTraffic(t, s, gentle)
		load.awaitMore(t, 50)

		broker.Stop()
		load.awaitMore(t, 100)
		awaitRelay(t, s, false)
		assert.Positive(t, s.Balance("main"))

		broker.Restart(t)
		awaitRelay(t, s, true)
		assertAllAcknowledged(t, load.stop())
		s.CheckStream(in.NATSURL)
		s.CheckBooks()
	})
}

func TestNodeStartsWithoutNATS(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		broker := rig.StartNATS(t)
		broker.Stop()
		in.NATSURL = broker.URL()
		s := newShop(t, in, in.Start(t))
		trade(s)
		s.CheckBooks()

		broker.Restart(t)
		s.CheckStream(in.NATSURL)
	})
}

func TestDeletedStreamIsRefilled(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		in.NATSURL = rig.StartNATS(t).URL()
		s := newShop(t, in, in.Start(t))
		s.CheckStream(in.NATSURL)
		load := startTraffic(t, s, gentle)
		load.awaitMore(t, 50)

		require.NoError(t, rig.JetStream(t, in.NATSURL).DeleteStream(t.Context(), rig.StreamName))
		load.awaitMore(t, 50)
		assertAllAcknowledged(t, load.stop())
		s.CheckStream(in.NATSURL)
		assert.Regexp(t, `"level":"(WARN|ERROR)","msg":"[^"]*NATS`, s.node.Stderr())
		s.CheckBooks()
	})
}
