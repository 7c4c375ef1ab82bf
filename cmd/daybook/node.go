package main

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"daybook/cmd/daybook/api"
	"daybook/cmd/daybook/metrics"
	"daybook/commands"
	"daybook/commands/logimport"
	"daybook/commands/notary"
	"daybook/domain"
	"daybook/eventstore/database"
	"daybook/projections"
	"daybook/projections/fanout"
	"daybook/projections/webhooks"
	"daybook/queries"
)

// node is a server's parts, wired together. It keeps no state of its own.
type node struct {
	handler http.Handler
	meters  *metrics.Meters
	ledger  *commands.Ledger
	workers []func(context.Context)
}

func (c *serveCommand) wire(ctx context.Context, s *storage, dir dataDir, log *slog.Logger) (*node, error) {
	tallies := new(api.Tallies)
	meters := metrics.New(thisBuild(), tallies)
	s.store = meters.Store(s.store)
	follower, err := projections.NewFollower(ctx, s.pool, s.store, log)
	if err != nil {
		return nil, err
	}
	conn, err := c.NATS.connect(s, dir, log)
	if err != nil {
		return nil, err
	}
	relay, err := fanout.New(ctx, conn, c.NATS.Replicas, s.store, s.pool, log)
	if err != nil {
		return nil, err
	}
	imports, err := logimport.Open(ctx, s.pool)
	if err != nil {
		return nil, err
	}
	intake, err := webhooks.NewIntake(ctx, conn, s.store, s.pool, imports, log)
	if err != nil {
		return nil, err
	}
	queryPool, err := database.Open(ctx, s.databaseURL, poolSize)
	if err != nil {
		return nil, err
	}
	s.onClose(queryPool.Close)

	standings := projections.NewStandings(s.pool, s.store, follower)
	s.onClose(standings.Close)
	reader := queries.NewReader(queryPool, s.store, follower)
	signer, err := notary.Open(ctx, s.pool, s.vault, reader)
	if err != nil {
		return nil, err
	}
	ledger := commands.NewLedger(commands.Config{
		Store: s.store, Now: time.Now, Standings: standings, Vault: s.vault, NoDispatch: c.NoDispatch, Log: log,
		Processors: commands.NewProcessors(s.store, time.Now, s.vault, meters.Connect(connectProcessor)),
		Deliveries: reader, Register: reader,
		Policy: domain.RecoveryPolicy{CallTimeout: c.ProcessorTimeout, FirstDelay: c.RecoveryDelay, Budget: c.RecoveryBudget},
	})
	meters.Watch(metrics.Sources{Follower: follower, Relay: relay, Webhooks: intake, Reader: reader, StuckAfter: c.StuckAfter, Log: log})
	brake := projections.NewBrake(follower)
	n := &node{
		ledger: ledger, meters: meters,
		handler: site(api.Config{
			Ledger: ledger, Access: s.access(), Reader: reader, Notary: signer, Imports: imports, Brake: brake,
			Readiness: readiness(follower, relay), RateLimit: c.RateLimit, Tallies: tallies, Meter: meters, Log: log,
		}, s.vault),
		workers: []func(context.Context){follower.Run, brake.Run, relay.Run},
	}
	if s.private != nil {
		n.workers = append(n.workers, func(ctx context.Context) { s.private.Watch(ctx, log) })
	}
	work := imports.Spare(queries.NewReader(queryPool, s.store, projections.Patient{Follower: follower}))
	chores := map[string]commands.Chore{"expiry": ledger.Expiry(work), "vault review": ledger.ReviewVault}
	chores["reconciliation"] = ledger.Review(work, commands.ReviewPolicy{Every: c.ReviewInterval, OverdueAfter: c.OverdueAfter})
	chores["webhook intake"], chores["webhook pruning"] = intake.Step, intake.Pruning(c.Webhooks.Retention)
	if c.CheckpointInterval > 0 {
		chores["checkpoints"] = signer.Publication(s.store, imports, c.CheckpointInterval, time.Now)
	}
	if !c.NoDispatch {
		chores["recovery"] = ledger.Recovery(work)
		sender, err := c.Webhooks.sender(ctx, s, ledger, meters, log)
		if err != nil {
			return nil, err
		}
		n.workers = append(n.workers, sender.Run)
	}
	return n, n.schedule(ctx, s, chores, log)
}

// schedule gives each chore a lease of its own, so that it has one owner among the nodes.
func (n *node) schedule(ctx context.Context, s *storage, chores map[string]commands.Chore, log *slog.Logger) error {
	for name, chore := range chores {
		lease, err := database.NewLease(ctx, s.pool)
		if err != nil {
			return err
		}
		chore = n.meters.Chore(name, chore)
		n.workers = append(n.workers, func(ctx context.Context) { chore.Repeat(ctx, name, lease, log) })
	}
	return nil
}

// inBackground runs workers until stop is called. They outlive ctx,
// because the requests that are answered during a shutdown still need them.
func inBackground(ctx context.Context, workers ...func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	for _, worker := range workers {
		running.Go(func() { worker(ctx) })
	}
	return func() { cancel(); running.Wait() }
}

func readiness(follower *projections.Follower, relay *fanout.Relay) api.ReadinessCheck {
	return func(ctx context.Context) (state api.Readiness, err error) {
		if lag, err := relay.Lag(ctx); err == nil {
			state.RelayLag = &lag
		}
		state.ReadModelLag, err = follower.Lag(ctx)
		return state, err
	}
}
