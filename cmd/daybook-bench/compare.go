package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"daybook/cmd/daybook/localpg"
)

type compareCommand struct {
	Daybook     string        `required:"" type:"existingfile" help:"The daybook program."`
	Duration    time.Duration `default:"10s" help:"How long to run each load."`
	Connections int           `default:"64" help:"Connections in the loads that have many."`
	Dir         string        `default:"." type:"existingdir" help:"Where to keep the data meanwhile. It should be a real disk."`
	Only        []string      `placeholder:"LOAD" enum:"${loads}" help:"Run only these of ${loads}. Payments always run, and reconcile and audit only if named."`
	Lines       int64         `default:"1000000" help:"Lines in the settlement file of the load reconcile."`
	Stored      int64         `placeholder:"N" help:"In place of the loads, store N payments and time queries on them."`
}

func (c *compareCommand) Validate() error {
	if c.Connections < 1 || c.Duration <= 0 || c.Lines < 1 {
		return errors.New("--connections, --duration and --lines must be above zero")
	}
	return nil
}

// bench is one run: one PostgreSQL, and the ledgers on it one after the other.
type bench struct {
	*compareCommand
	dir, databaseURL string
	pool             *pgxpool.Pool
	postmaster       int
	report           report
	// keys numbers the loads, so that each has idempotency keys of its own.
	keys int
}

func (c *compareCommand) Run(ctx context.Context) error {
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

	b := &bench{compareCommand: c, dir: dir, databaseURL: cluster.URL(), pool: pool}
	if b.postmaster, err = findPostmaster(ctx, pool); err != nil {
		return err
	}
	if err := b.describe(ctx); err != nil {
		return err
	}
	if c.Stored > 0 {
		return b.measureQueries(ctx)
	}
	// The textbook design runs before and after, and keeps its better figures.
	for _, measure := range []func(context.Context) error{b.measureTextbook, b.measureDaybook, b.measureTextbook} {
		if err := measure(ctx); err != nil {
			return err
		}
	}
	return b.report.print(os.Stdout)
}

func (b *bench) describe(ctx context.Context) error {
	var version, fsync, commit string
	err := b.pool.QueryRow(ctx, "SELECT current_setting('server_version'), current_setting('fsync'), current_setting('synchronous_commit')").
		Scan(&version, &fsync, &commit)
	fmt.Printf("PostgreSQL %s, fsync %s, synchronous_commit %s; %s for each load\n", version, fsync, commit, b.Duration)
	return err
}

func (b *bench) meterFor(server *process) meter {
	return meter{server: server.command.Process.Pid, postmaster: b.postmaster}
}

func (b *bench) measureTextbook(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	server, err := start(exec.CommandContext(ctx, self, "textbook", "--database-url", b.databaseURL))
	if err != nil {
		return err
	}
	defer server.stop()

	many, one, sold, err := b.sell(ctx, load{address: server.address, meter: b.meterFor(server)})
	if err != nil {
		return fmt.Errorf("the textbook design: %w", err)
	}
	b.report.addTextbook(b.Connections, many, one, sold)
	return b.checkTextbook(ctx, b.report.textbookSold)
}

func (b *bench) measureDaybook(ctx context.Context) error {
	d, err := startDaybook(ctx, b.Daybook, filepath.Join(b.dir, "node"), b.databaseURL)
	if err != nil {
		return err
	}
	defer d.stop()
	w := &workloads{bench: b, daybook: d}
	if err := w.payments(ctx); err != nil {
		return fmt.Errorf("payments: %w", err)
	}
	for _, l := range furtherLoads {
		if (len(b.Only) == 0 && l.name != "reconcile") || slices.Contains(b.Only, l.name) {
			if err := l.run(w, ctx); err != nil {
				return fmt.Errorf("%s: %w", l.name, err)
			}
		}
	}
	if err := w.audit(ctx); err != nil {
		return err
	}
	return w.checkBooks(ctx)
}

var furtherLoads = []struct {
	name string
	run  func(*workloads, context.Context) error
}{
	{"rebuild", (*workloads).rebuild},
	{"repeats", (*workloads).repeats},
	{"captures", (*workloads).captures},
	{"balances", (*workloads).balances},
	{"transfers", (*workloads).transfers},
	{"batches", (*workloads).batches},
	{"sandbox", (*workloads).sandboxPayments},
	{"reconcile", (*workloads).reconcile},
	{"webhooks", (*workloads).webhooks},
}

func loadNames() string {
	names := []string{"payments", auditLoad}
	for _, l := range furtherLoads {
		names = append(names, l.name)
	}
	return strings.Join(names, ",")
}

const (
	saleAmount = 1000
	saleBody   = `{"amount":1000,"currency":"USD","processor":"external"}`
)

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

// creating returns requests for new payments, with keys that no other load has.
func (b *bench) creating(body string) func(int64) request {
	b.keys++
	prefix := b.keys
	return func(n int64) request {
		return request{path: "/v1/payments", key: fmt.Sprintf("load-%d-%012d", prefix, n), body: body}
	}
}
