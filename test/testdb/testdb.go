// Package testdb gives tests databases of their own on a real PostgreSQL.
//
// A package that uses it declares
//
//	func TestMain(m *testing.M) { testdb.Main(m) }
package testdb

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
)

const (
	poolSize = 16
	timeout  = 2 * time.Minute
)

var (
	cluster   *keeper // nil outside Run
	databases atomic.Int64
)

// Main is Run for a TestMain that has nothing else to do.
func Main(m *testing.M) { os.Exit(Run(m)) }

// Run runs the tests and returns their exit code. They share one throwaway
// cluster, which starts when first needed and is removed however they end.
func Run(m *testing.M) int {
	// A stalled machine must not fail a connection, here or in the programs that the tests start.
	if err := os.Setenv("PGCONNECT_TIMEOUT", fmt.Sprint(timeout.Seconds())); err != nil {
		panic(err)
	}
	cluster = newKeeper()
	code := m.Run()
	if err := cluster.dismiss(); err != nil {
		fmt.Fprintln(os.Stderr, "testdb:", err)
		return max(code, 1)
	}
	return code
}

// URL returns the address of a new, empty database. It is dropped when the test
// ends, along with any connections that are still open.
func URL(t testing.TB) string {
	t.Helper()
	require.NotNil(t, cluster, "TestMain must call testdb.Main or testdb.Run")
	admin, err := cluster.url()
	require.NoError(t, err)
	address, err := url.Parse(admin)
	require.NoError(t, err)

	name := fmt.Sprintf("test_%d", databases.Add(1))
	require.NoError(t, execute(admin, "CREATE DATABASE "+name+" TEMPLATE template0"))
	t.Cleanup(func() { require.NoError(t, execute(admin, "DROP DATABASE "+name+" WITH (FORCE)")) })
	address.Path = "/" + name
	return address.String()
}

// Pool returns up to 16 connections to a new, empty database.
// It is closed when the test ends.
func Pool(t testing.TB) *pgxpool.Pool {
	t.Helper()
	config, err := pgxpool.ParseConfig(URL(t))
	require.NoError(t, err)
	config.MaxConns = poolSize
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool
}

// execute has a context of its own, because a test's ends before its cleanups.
func execute(address, statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	conn, err := pgx.Connect(ctx, address)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}
