package overload_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"daybook/cmd/daybook/api"
	"daybook/domain"
	"daybook/test/rig"
)

// hinderFollower has a statement run whenever the read models advance.
func hinderFollower(t *testing.T, db *pgx.Conn, statement string) {
	execute(t, db, `
		CREATE OR REPLACE FUNCTION public.hinder() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN `+statement+`; RETURN NEW; END $$;
		CREATE OR REPLACE TRIGGER hinder BEFORE UPDATE ON daybook.checkpoints
		FOR EACH ROW WHEN (NEW.projection = 'payments') EXECUTE FUNCTION public.hinder()`)
}

func eventsPerSecond(n int) string {
	return fmt.Sprintf("PERFORM pg_sleep((NEW.position - OLD.position) / %d.0)", n)
}

func (s shop) lag() int {
	return int(slices.Max(slices.Collect(maps.Values(rig.Read[api.Readiness](s.Client, "/readyz").ReadModelLag))))
}

func TestCommandsOnTwoNodesKeepToThePaceOfTheReadModels(t *testing.T) {
	t.Parallel()
	const speed, senders, rounds, size = 2000, 4, 30, 100
	in := rig.Install(t, rig.Postgres)
	key := in.NewTenant(t).Key
	shops := []shop{newShop(t, in.Start(t), key), newShop(t, in.Start(t), key)}
	hinderFollower(t, connect(t, in.DatabaseURL), eventsPerSecond(speed))
	for i := range 10 { // a node learns the pace from its first batch
		shops[i%2].Must(rig.Create(fmt.Sprint(i), domain.CreatePayment{Amount: 1, Currency: "EUR"}))
		shops[i%2].Balances("")
	}

	var (
		load            errgroup.Group
		taken, finished atomic.Int64
	)
	for sender := range senders {
		load.Go(func() error {
			defer finished.Add(1)
			for round := range rounds {
				counts, err := shops[sender%2].load(batchOf(fmt.Sprint(sender, "-", round), size, sale))
				if err != nil {
					return err
				}
				taken.Add(int64(counts[http.StatusCreated]))
			}
			return nil
		})
	}
	worst := 0
	rig.Await(t, "the load to end", func() bool {
		worst = max(worst, shops[0].lag())
		return finished.Load() == senders
	})
	require.NoError(t, load.Wait())
	assert.Less(t, worst, 4*speed, "two seconds of work, and what was under way")
	assert.Greater(t, int(taken.Load()), senders*rounds*size/2, "commands are slowed rather than refused")
	assert.EqualValues(t, taken.Load(), shops[1].Balance("main"))
}

func TestReadModelsThatStandStillDoNotStopPayments(t *testing.T) {
	t.Parallel()
	in := rig.Install(t, rig.Postgres)
	node, db := in.Start(t), connect(t, in.DatabaseURL)
	s, neighbour := newShop(t, node, in.NewTenant(t).Key), newShop(t, node, in.NewTenant(t).Key)
	hinderFollower(t, db, eventsPerSecond(10))
	s.Must(rig.Sale("first", 1))
	require.EqualValues(t, 1, s.Balance("main"))
	hinderFollower(t, db, "RAISE 'stopped'")

	var (
		load           errgroup.Group
		taken, refused atomic.Int64
	)
	for sender := range 6 {
		load.Go(func() error {
			for round := 0; refused.Load() == 0 && round < 20; round++ {
				counts, err := s.load(batchOf(fmt.Sprint(sender, "-", round), 100, sale))
				if err != nil {
					return err
				}
				taken.Add(int64(counts[http.StatusCreated]))
				refused.Add(int64(counts[http.StatusServiceUnavailable]))
			}
			return nil
		})
	}
	rig.Await(t, "a refusal", func() bool {
		require.Equal(t, http.StatusCreated, neighbour.Once(rig.Sale("tenants take turns", 1)).Status)
		return refused.Load() > 0
	})
	require.NoError(t, load.Wait())

	last := batchOf("last", 1000, sale)
	rig.Await(t, "the brake to come off", func() bool { return s.mustLoad(last)[http.StatusCreated] == 1000 })
	execute(t, db, "DROP FUNCTION public.hinder CASCADE")
	assert.EqualValues(t, 1+taken.Load()+1000, s.Balance("main"), "what was refused is not stored")
}
