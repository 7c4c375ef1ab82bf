package cluster_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"daybook/test/rig"
)

// startReplicated starts two nodes on a three-server NATS, and returns once the stream is being filled.
func startReplicated(t *testing.T, in *rig.Installation) (cluster natsCluster, a, b member) {
	t.Helper()
	cluster = startNATSCluster(t, 3)
	in.NATSURL = cluster.url()
	a, b = startPair(t, in, "--nats-replicas", "3")
	require.Equal(t, 3, cluster.awaitStream(t).Config.Replicas)
	a.check(in.NATSURL)
	return cluster, a, b
}

func TestLossOfTheStreamsLeader(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		cluster, a, b := startReplicated(t, in)
		traffic := startTraffic(t, a, b)

		cluster.kill(cluster.awaitStream(t).Cluster.Leader)

		traffic.awaitService()
		cluster.awaitStream(t)
		traffic.finish()
		b.check(cluster.url())
	})
}

func TestStrangersOnAReplicatedStream(t *testing.T) {
	t.Parallel()
	in := rig.Install(t, rig.Postgres)
	_, a, b := startReplicated(t, in)
	traffic, stranger := startTraffic(t, a, b), rig.JetStream(t, in.NATSURL)

	// One message at a time: a steady flow may stall the relay, which logs an outage only once.
	rig.Await(t, "three batches to be refused", func() bool {
		if ack, err := stranger.Publish(t.Context(), "daybook.stranger.chatter", nil); err == nil {
			rig.Await(t, "the relay to get past it", func() bool {
				stream, err := stranger.Stream(t.Context(), rig.StreamName)
				return err == nil && stream.CachedInfo().State.LastSeq > ack.Sequence
			})
		}
		return strings.Count(a.Stderr()+b.Stderr(), "wrong last sequence") >= 3
	})

	traffic.finish()
	b.check(in.NATSURL)
}

func TestNodesThatEachEmbedNATS(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		tenant := in.NewTenant(t)
		dirs := []string{t.TempDir(), t.TempDir()}
		start := func(dir string) member { return join(t, in, tenant, "--data-dir", dir, "--nats-listen", "127.0.0.1:0") }
		a, b := start(dirs[0]), start(dirs[1])
		startTraffic(t, a, b).finish()

		b.Kill()
		a.shop.Must(rig.Sale("while the other is down", 1))
		b = start(dirs[1])

		for _, dir := range dirs {
			natsURL, err := os.ReadFile(filepath.Join(dir, "nats.url"))
			require.NoError(t, err)
			b.check(strings.TrimSpace(string(natsURL)))
		}
	})
}
