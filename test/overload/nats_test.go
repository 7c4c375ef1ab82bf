package overload_test

import (
	"strings"
	"testing"
	"time"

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
	began := time.Now()
	s := newShop(t, in.Start(t), in.NewTenant(t).Key)
	s.node.AwaitLog(t, "events are not reaching NATS")
	for _, prefix := range []string{"a", "b", "c"} {
		assert.Equal(t, outcomes{201: 1000}, s.mustLoad(batchOf(prefix, 1000, sale)))
		s.Balances("") // waits for the read models, so that the brake stays off
	}
	broker.Restart(t)
	s.node.AwaitLog(t, "events are reaching NATS again")
	outage, _, _ := strings.Cut(s.node.Stderr(), "events are reaching NATS again")
	complaints, minutes := strings.Count(outage, "not reaching NATS")+strings.Count(outage, "cannot connect to NATS"), int(time.Since(began)/time.Minute)
	assert.LessOrEqual(t, complaints, 2*(1+minutes), "each is repeated once a minute")
}
