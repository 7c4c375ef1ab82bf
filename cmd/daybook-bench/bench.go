package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"daybook/cmd/daybook/localpg"
)

const (
	saleAmount = 1000
	saleBody   = `{"amount":1000,"currency":"USD","processor":"external"}`
	manualBody = `{"amount":1000,"currency":"USD","processor":"external","capture":"manual"}`
)

// bench is one PostgreSQL, and the ledgers on it one after the other.
type bench struct {
	*compareCommand
	dir, databaseURL string
	pool             *pgxpool.Pool
	postmaster       int
	report           report
	// keys numbers the loads, so that each has idempotency keys of its own.
	keys int
}

// withBench lends a new PostgreSQL, and then removes it.
func (c *compareCommand) withBench(ctx context.Context, use func(*bench) error) error {
	dir, err := os.MkdirTemp(c.Dir, "daybook-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	cluster, err := localpg.Open(ctx, dir)
	if err != nil {
		return err
	}
	defer cluster.Close()
	pool, err := pgxpool.New(ctx, cluster.URL())
	if err != nil {
		return err
	}
	defer pool.Close()
	postmaster, err := findPostmaster(ctx, pool)
	if err != nil {
		return err
	}
	return use(&bench{compareCommand: c, dir: dir, databaseURL: cluster.URL(), pool: pool, postmaster: postmaster})
}

// withDaybook lends a running Daybook with an empty ledger.
func (b *bench) withDaybook(ctx context.Context, use func(*workloads) error) error {
	d, err := startDaybook(ctx, b.Daybook, filepath.Join(b.dir, "node"), b.databaseURL)
	if err != nil {
		return err
	}
	defer func() { d.stop() }() // the process of that moment, since it may be started again
	return use(&workloads{bench: b, daybook: d})
}

func (b *bench) describe(ctx context.Context) error {
	var version, fsync, commit string
	err := b.pool.QueryRow(ctx, "SELECT current_setting('server_version'), current_setting('fsync'), current_setting('synchronous_commit')").
		Scan(&version, &fsync, &commit)
	fmt.Printf("PostgreSQL %s, fsync %s, synchronous_commit %s; %s for each load\n", version, fsync, commit, b.Duration)
	return err
}

func (b *bench) meterFor(server *process) meter {
	return meter{server: server.pid(), postmaster: b.postmaster}
}

// sell warms a ledger up, and then measures new payments into one account on many connections and on one.
func (b *bench) sell(ctx context.Context, ledger load) (many, one measurement, sold int64, err error) {
	run := func(connections int, duration time.Duration) (m measurement) {
		if err == nil {
			ledger.connections, ledger.duration, ledger.request = connections, duration, b.creating(saleBody)
			m, err = ledger.run(ctx)
			sold += m.count
		}
		return m
	}
	run(b.Connections, b.Duration/10)
	many = run(b.Connections, b.Duration)
	one = run(1, b.Duration/2)
	return many, one, sold, err
}

// newKeys returns idempotency keys that no other load has.
func (b *bench) newKeys() func(int64) string {
	b.keys++
	prefix := b.keys
	return func(n int64) string { return fmt.Sprintf("load-%d-%012d", prefix, n) }
}

// creating returns requests for new payments.
func (b *bench) creating(body string) func(int64) request {
	key := b.newKeys()
	return func(n int64) request { return request{path: "/v1/payments", key: key(n), body: body} }
}
