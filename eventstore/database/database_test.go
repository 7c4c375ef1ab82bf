package database_test

import (
	"fmt"
	"net/url"
	"testing"
	"testing/fstest"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"daybook/eventstore/database"
	"daybook/test/testdb"
)

const (
	patience = time.Minute
	tick     = 10 * time.Millisecond
)

func TestMain(m *testing.M) { testdb.Main(m) }

func open(t *testing.T, address string) *pgxpool.Pool {
	t.Helper()
	pool, err := database.Open(t.Context(), address, 2)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool
}

// release returns the migrations of a program that knows these steps.
func release(steps ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i, step := range steps {
		files[fmt.Sprintf("migrations/%05d_step.sql", i+1)] = &fstest.MapFile{Data: []byte("-- +goose Up\n" + step + ";\n")}
	}
	return files
}

const (
	createRuns = "CREATE TABLE daybook.runs (n int)"
	addRun     = "INSERT INTO daybook.runs VALUES (1)"
)

func countRuns(t *testing.T, pool *pgxpool.Pool) (n int) {
	t.Helper()
	require.NoError(t, pool.QueryRow(t.Context(), "SELECT count(*) FROM daybook.runs").Scan(&n))
	return n
}

func TestNodesThatStartTogetherMigrateOnce(t *testing.T) {
	t.Parallel()
	address := testdb.URL(t)
	var nodes errgroup.Group
	for _, pool := range []*pgxpool.Pool{open(t, address), open(t, address), open(t, address), open(t, address)} {
		nodes.Go(func() error { return database.Migrate(t.Context(), pool, "test", release(createRuns, addRun)) })
	}
	require.NoError(t, nodes.Wait())
	require.Equal(t, 1, countRuns(t, open(t, address)))
}

func TestSchemaMovesOnlyForward(t *testing.T) {
	t.Parallel()
	pool := open(t, testdb.URL(t))
	require.NoError(t, database.Migrate(t.Context(), pool, "test", release(createRuns)))
	require.NoError(t, database.Migrate(t.Context(), pool, "test", release(createRuns, addRun)))
	require.Equal(t, 1, countRuns(t, pool))

	require.ErrorContains(t, database.Migrate(t.Context(), pool, "test", release(createRuns)), "run a later release")
}

func TestOtherEncodingIsRefused(t *testing.T) {
	t.Parallel()
	address, err := url.Parse(testdb.URL(t))
	require.NoError(t, err)
	name := address.Path[1:] + "_latin"
	_, err = open(t, address.String()).Exec(t.Context(), "CREATE DATABASE "+name+" TEMPLATE template0 ENCODING 'LATIN1'")
	require.NoError(t, err)
	address.Path = "/" + name

	_, err = database.Open(t.Context(), address.String(), 2)
	require.ErrorContains(t, err, "ENCODING 'UTF8'")
}

func TestAMalformedURLIsNotQuoted(t *testing.T) {
	t.Parallel()
	_, err := database.Open(t.Context(), "host=127.0.0.1 port=none password = hunter2", 2)
	require.ErrorContains(t, err, "invalid port")
	require.NotContains(t, err.Error(), "hunter2")
}

func TestFrozenHolderOfALockIsEvicted(t *testing.T) {
	t.Parallel()
	address := testdb.URL(t)
	frozen, healthy := open(t, address), open(t, address)
	require.NoError(t, database.Migrate(t.Context(), healthy, "test", release(createRuns)))
	work := func(tx pgx.Tx) error {
		_, err := tx.Exec(t.Context(), addRun)
		return err
	}

	var takeover error
	err := database.Locked(t.Context(), frozen, database.ReadModelLock, func(tx pgx.Tx) error {
		defer func() { takeover = database.Insist(t.Context(), healthy, database.ReadModelLock, work) }()
		return work(tx)
	})

	require.NoError(t, takeover)
	require.Error(t, err)
	require.Equal(t, 1, countRuns(t, healthy))
}

func TestLongWorkKeepsItsLock(t *testing.T) {
	t.Parallel()
	pool := open(t, testdb.URL(t))
	alone := func(work func() error) error {
		return database.Alone(t.Context(), pool, database.RebuildLock, tick, work)
	}
	nothing := func() error { return nil }

	require.ErrorIs(t, alone(func() error { return alone(nothing) }), database.ErrTaken)
	require.NoError(t, alone(nothing))
}
