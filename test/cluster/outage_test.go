package cluster_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"daybook/test/esdbtest"
	"daybook/test/netfault"
	"daybook/test/rig"
)

func TestEventStoreOutage(t *testing.T) {
	const outage = 10 * time.Second
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		down, up := breakableLog(t, in)
		a, b := startPair(t, in)
		traffic := startTraffic(t, a, b)

		down()
		over := time.After(outage)
		for _, node := range []member{a, b} {
			require.False(t, node.ready())
			require.Equal(t, http.StatusOK, node.shop.Send(rig.Get("/healthz")).Status)
		}
		<-over
		up()

		traffic.finish()
		rig.Await(t, "the node to be ready", a.ready)
		b.check(in.NATSURL)
	})
}

// breakableLog moves an installation that has not started yet to a log that can be cut off.
func breakableLog(t *testing.T, in *rig.Installation) (down, up func()) {
	if in.EventStoreURL != "" {
		server := esdbtest.Start(t)
		in.EventStoreURL = server.URL()
		return server.Stop, server.Restart
	}
	proxy, proxied := netfault.Postgres(t, in.DatabaseURL)
	in.DatabaseURL = proxied
	return proxy.Down, proxy.Up
}

func TestPostgresCrashUnderLoad(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		server := startPostgres(t)
		in.DatabaseURL = writableOf(server)
		a, b := startPair(t, in)
		traffic := startTraffic(t, a, b)

		server.crash()
		require.False(t, a.ready())
		if in.EventStoreURL != "" {
			traffic.awaitService() // commands need only the log
		}
		server.start()
		require.Contains(t, server.output(), "automatic recovery in progress")

		traffic.finish()
		b.check(in.NATSURL)
	})
}

func TestPromotionOfASynchronousStandby(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		primary := startPostgres(t, "synchronous_standby_names=*")
		standby := primary.startStandby()
		in.DatabaseURL = writableOf(primary, standby)
		a, b := startPair(t, in)
		traffic := startTraffic(t, a, b)

		primary.crash()
		require.False(t, a.ready())
		require.True(t, inspect(t, standby.url()).ask("SELECT pg_promote()"))

		traffic.finish()
		b.check(in.NATSURL)
	})
}

func TestNothingIsAcknowledgedWhileTheStandbyIsAway(t *testing.T) {
	t.Parallel()
	primary := startPostgres(t, "synchronous_standby_names=*")
	standby := primary.startStandby()
	in := rig.Install(t, rig.Postgres)
	in.DatabaseURL = writableOf(primary, standby)
	a, b := startPair(t, in)
	a.shop.Must(rig.Sale("replicated", 1))
	a.check(in.NATSURL)

	standby.crash()
	sale := rig.Sale("unreplicated", 1000)
	// The first try lasts until the node gives up on its commit. The second must not find that commit.
	for _, node := range []member{a, b} {
		require.Equal(t, http.StatusServiceUnavailable, node.shop.Once(sale).Status)
	}
	require.True(t, inspect(t, primary.url()).ask("SELECT count(*) = 1 FROM pg_stat_activity WHERE wait_event = 'SyncRep' AND query LIKE '%daybook.append(%'"))

	primary.crash()
	standby.start()
	require.True(t, inspect(t, standby.url()).ask("SELECT pg_promote()"))

	require.Equal(t, http.StatusCreated, b.shop.Race(sale)[0].Status)
	require.EqualValues(t, 1001, a.shop.Balance("main"))
	b.check(in.NATSURL)
}
