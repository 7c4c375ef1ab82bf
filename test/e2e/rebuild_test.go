package e2e_test

import (
	"bytes"
	"net/http"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/esdb"
	"daybook/eventstore/postgres"
	"daybook/test/netfault"
	"daybook/test/rig"
)

func TestRebuildUnderTraffic(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		in.NATSURL = rig.StartNATS(t).URL()
		s := newShop(t, in, in.Start(t))
		trade(s)
		euros := func() int64 { return s.Balances("account=main&currency=EUR&consistency=eventual")[0].Balance.Int64() }
		s.CheckBooks()
		require.EqualValues(t, 200, euros())
		_, err := connect(t, in).Exec(t.Context(), "UPDATE daybook_read.balances SET credits = credits + 1 WHERE currency = 'EUR'")
		require.NoError(t, err)
		load := startTraffic(t, s, gentle)
		load.awaitMore(t, 50)

		killRebuildMidway(t, *in)
		assert.EqualValues(t, 201, euros(), "a rebuild that did not finish changes nothing")
		for range 2 {
			load.awaitMore(t, 20)
			assert.Contains(t, in.Run(t, "rebuild"), "rebuilt")
			assert.EqualValues(t, 200, euros())
		}
		load.awaitMore(t, 20)
		assertAllAcknowledged(t, load.stop())
		s.CheckBooks()
		s.CheckStream(in.NATSURL)
	})
}

// killRebuildMidway strikes when the new tables are filled, and not yet swapped in.
func killRebuildMidway(t *testing.T, in rig.Installation) {
	t.Helper()
	var proxy *netfault.Proxy
	proxy, in.DatabaseURL = netfault.Postgres(t, in.DatabaseURL)
	filled, _ := proxy.Stall([]byte("ANALYZE"), 1)
	rebuild := in.Spawn(t, "rebuild")
	receive(t, "the new tables to be filled", filled)
	rebuild.Kill()
	proxy.Down()
}

func TestUnknownEventVersionIsNeverSkipped(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		s := newShop(t, in, in.Start(t))
		id := s.Must(rig.Sale("order", 1000)).Payment.ID
		s.CheckBooks()

		known, unknown := timeline(s, id)[0], domain.EventID{0xda, 0x7b}
		data := bytes.Replace(known.Raw, []byte(`"version":1`), []byte(`"version":2`), 1)
		data = bytes.Replace(data, []byte(known.ID.String()), []byte(unknown.String()), 1)
		require.NoError(t, openLog(t, in).Append(t.Context(), eventstore.Append{
			Stream: eventstore.ID(unknown), Expected: eventstore.NoStream, Events: []eventstore.Event{{ID: eventstore.ID(unknown), Data: data}},
		}))

		complaint := in.Fail(t, "rebuild")
		assert.Contains(t, complaint, unknown.String())
		assert.Contains(t, complaint, "version 2")

		s.node.AwaitLog(t, unknown.String())
		s.Must(rig.Refund("return", id, 300))
		requireProblem(t, s.Once(rig.Get("/v1/balances")), http.StatusServiceUnavailable, "unavailable")
		assert.EqualValues(t, 1000, s.Balances("account=main&consistency=eventual")[0].Balance.Int64())
	})
}

func connect(t *testing.T, in *rig.Installation) *pgxpool.Pool {
	t.Helper()
	pool, err := pgxpool.New(t.Context(), in.DatabaseURL)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func openLog(t *testing.T, in *rig.Installation) eventstore.Store {
	t.Helper()
	if in.EventStoreURL != "" {
		store, err := esdb.Open(t.Context(), in.EventStoreURL)
		require.NoError(t, err)
		t.Cleanup(store.Close)
		return store
	}
	store, err := postgres.Open(t.Context(), connect(t, in))
	require.NoError(t, err)
	t.Cleanup(store.Close)
	return store
}
