package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"time"
)

type compareCommand struct {
	Daybook     string        `required:"" type:"existingfile" help:"The daybook program."`
	Duration    time.Duration `default:"10s" help:"How long to run each load."`
	Connections int           `default:"64" help:"Connections in the loads that have many."`
	Dir         string        `default:"." type:"existingdir" help:"Where to keep the data meanwhile. It should be a real disk."`
	Only        []string      `placeholder:"LOAD" enum:"${loads}" help:"Run only these of ${loads}. Payments always run, and reconcile and audit only if named. With --stored: share, routes, cli and audit."`
	Lines       int64         `default:"1000000" help:"Lines in the settlement file of the load reconcile."`
	Stored      int64         `placeholder:"N" help:"In place of the loads, store N payments, compare the rate with an empty ledger's, and time every route and command."`

	peerFlags `group:"Other ledgers"`
}

func (c *compareCommand) Validate() error {
	switch {
	case c.Connections < 1 || c.Duration <= 0 || c.Lines < 1:
		return errors.New("--connections, --duration and --lines must be above zero")
	case c.Stored < 0 || c.Stored%storedUnit != 0:
		return fmt.Errorf("--stored must be a multiple of %d", storedUnit)
	case c.Stored > 0 && len(c.peers()) > 0:
		return errors.New("--stored measures no other ledger")
	case (c.BlnkQueued && c.Blnk == "") || (c.FormanceFewest && c.Formance == ""):
		return errors.New("--blnk-queued needs --blnk, and --formance-fewest needs --formance")
	}
	return nil
}

func (c *compareCommand) Run(ctx context.Context) error {
	debug.SetGCPercent(400) // the load's own time is taken from what it measures
	return c.withBench(ctx, func(b *bench) error {
		if err := b.describe(ctx); err != nil {
			return err
		} else if c.Stored > 0 {
			return b.withDaybook(ctx, func(w *workloads) error { return w.measureStored(ctx) })
		}
		return b.compare(ctx)
	})
}

// compare runs the peers before Daybook can leave PostgreSQL any work that would slow them. A queued
// one comes last, because it stays busy for long after. The textbook design runs twice, and keeps its better figures.
func (b *bench) compare(ctx context.Context) error {
	if err := b.measurePeers(ctx, b.peers()); err != nil {
		return err
	}
	for _, measure := range []func(context.Context) error{b.measureTextbook, b.measureDaybook, b.measureTextbook} {
		if err := measure(ctx); err != nil {
			return err
		}
	}
	err := b.measurePeers(ctx, b.queuedPeers())
	return errors.Join(err, b.report.print(os.Stdout))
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
	return b.withDaybook(ctx, func(w *workloads) error {
		if err := w.payments(ctx); err != nil {
			return fmt.Errorf("payments: %w", err)
		}
		if err := w.runWanted(ctx, furtherLoads); err != nil {
			return err
		}
		return errors.Join(w.checkBooks(ctx), w.timings.print(os.Stdout))
	})
}

// The loads that are named in more than one place.
const (
	repeatsLoad   = "repeats"
	balancesLoad  = "balances"
	transfersLoad = "transfers"
	batchesLoad   = "batches"
	reconcileLoad = "reconcile"
	auditLoad     = "audit"
)

// stage is a part of a run that --only can name.
type stage struct {
	name string
	run  func(*workloads, context.Context) error
}

var furtherLoads = []stage{
	{"rebuild", (*workloads).rebuild},
	{repeatsLoad, (*workloads).repeats},
	{"captures", (*workloads).captures},
	{balancesLoad, (*workloads).balances},
	{transfersLoad, (*workloads).transfers},
	{batchesLoad, (*workloads).batches},
	{"sandbox", (*workloads).sandboxPayments},
	{reconcileLoad, (*workloads).reconcile},
	{"webhooks", (*workloads).webhooks},
	{auditLoad, (*workloads).audit},
}

func loadNames() string {
	names := []string{"payments"}
	for _, s := range slices.Concat(furtherLoads, storedStages) {
		if !slices.Contains(names, s.name) {
			names = append(names, s.name)
		}
	}
	return strings.Join(names, ",")
}

func (c *compareCommand) wants(name string) bool {
	if len(c.Only) > 0 {
		return slices.Contains(c.Only, name)
	}
	return c.Stored > 0 || (name != reconcileLoad && name != auditLoad)
}

func (w *workloads) runWanted(ctx context.Context, stages []stage) error {
	for _, s := range stages {
		if w.wants(s.name) {
			if err := s.run(w, ctx); err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
		}
	}
	return nil
}
