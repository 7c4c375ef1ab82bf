package model

import (
	"context"
	"errors"
	"flag"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/postgres"
	"daybook/projections"
	"daybook/queries"
	"daybook/test/testdb"
)

// TestMain sets defaults, which the command line is parsed over.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "30"), flag.Set("rapid.steps", "60"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	testdb.Main(m)
}

// system is a log with live read models.
type system struct {
	pool      *pgxpool.Pool
	store     eventstore.Store
	follower  patient
	standings patientStandings
	reader    *queries.Reader
}

func newSystem(t *testing.T) system {
	t.Helper()
	pool := testdb.Pool(t)
	store, err := postgres.Open(t.Context(), pool)
	require.NoError(t, err)
	t.Cleanup(store.Close)
	require.NoError(t, projections.Install(t.Context(), pool, store.Identity()))
	follower, err := projections.NewFollower(t.Context(), pool, store, slog.New(slog.NewTextHandler(t.Output(), nil)))
	require.NoError(t, err)
	var running sync.WaitGroup
	running.Go(func() { follower.Run(t.Context()) })
	t.Cleanup(running.Wait)
	standings := projections.NewStandings(pool, store, follower)
	t.Cleanup(standings.Close)
	return system{pool, timeless{store}, patient{follower}, patientStandings{standings}, queries.NewReader(pool, store, patient{follower})}
}

// timeless takes events of any time, so that a test can move the clock by days.
type timeless struct{ eventstore.Store }

func (s timeless) Append(ctx context.Context, a eventstore.Append) error {
	a.Decided = time.Time{}
	return s.Store.Append(ctx, a)
}

// patient waits a minute for a read model, for the sake of a busy machine.
type patient struct{ projections.Awaiter }

func (p patient) Await(ctx context.Context, names ...projections.Name) (err error) {
	for range time.Minute / projections.MaxWait {
		if err = p.Awaiter.Await(ctx, names...); err == nil {
			break
		}
	}
	return err
}

type patientStandings struct{ *projections.Standings }

func (p patientStandings) Standing(ctx context.Context, tenant domain.TenantID, name domain.Account) (s domain.Standing, err error) {
	for range time.Minute / projections.MaxWait {
		if s, err = p.Standings.Standing(ctx, tenant, name); err == nil {
			break
		}
	}
	return s, err
}

// rebuild has a store of its own, so it decodes the events that the follower took from their writer.
func (s system) rebuild(t *testing.T) {
	t.Helper()
	store, err := postgres.Open(t.Context(), s.pool)
	require.NoError(t, err)
	defer store.Close()
	require.NoError(t, projections.Rebuild(t.Context(), s.pool, store, projections.Names(), func(_, _ eventstore.Position) {}))
}

// dump returns every row of every read model.
func (s system) dump(t *testing.T) map[projections.Name][]string {
	t.Helper()
	tables := map[projections.Name][]string{}
	for _, name := range projections.Names() {
		rows, _ := s.pool.Query(t.Context(), "SELECT t::text FROM daybook_read."+string(name)+" t ORDER BY 1")
		var err error
		tables[name], err = pgx.CollectRows(rows, pgx.RowTo[string])
		require.NoError(t, err)
	}
	return tables
}
