package overload_test

import (
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"

	"daybook/projections/fanout"
	"daybook/test/rig"
)

func TestTheEmbeddedStreamIsBoundedInBytes(t *testing.T) {
	t.Parallel()
	node := rig.Install(t, rig.Postgres).Start(t, "--nats-listen", "127.0.0.1:0")
	js := rig.JetStream(t, node.ReadData(t, "nats.url"))
	var stream jetstream.Stream
	rig.Await(t, "the stream", func() bool {
		stream, _ = js.Stream(t.Context(), rig.StreamName)
		return stream != nil
	})
	assert.EqualValues(t, fanout.EmbeddedBytes, stream.CachedInfo().Config.MaxBytes)
	assert.Equal(t, jetstream.DiscardOld, stream.CachedInfo().Config.Discard)
}

func TestAnOutageOfNATSIsLoggedOnceAndHoldsNothingBack(t *testing.T) {
	t.Parallel()
	in, broker := rig.Install(t, rig.Postgres), rig.StartNATS(t)
	in.NATSURL = broker.URL()
	broker.Stop()
	s := newShop(t, in.Start(t), in.NewTenant(t).Key)
	s.node.AwaitLog(t, "events are not reaching NATS")
	for _, prefix := range []string{"a", "b", "c"} {
		assert.Equal(t, outcomes{201: 1000}, s.mustLoad(batchOf(prefix, 1000, sale)))
		s.Balance("main")
	}
	broker.Restart(t)
	s.node.AwaitLog(t, "events are reaching NATS again")
	assert.LessOrEqual(t, strings.Count(s.node.Stderr(), "not reaching NATS")+strings.Count(s.node.Stderr(), "cannot connect to NATS"), 2)
}
