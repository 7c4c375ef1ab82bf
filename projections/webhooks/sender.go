package webhooks

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/database"
	"daybook/eventstore/routine"
	"daybook/eventstore/vault"
)

const (
	// MaxCalls bounds the calls to one endpoint at a time.
	MaxCalls = 16
	// maxLanes bounds the endpoints that are served at a time.
	maxLanes = 1024
	// maxQueries leaves most of the pool to commands.
	maxQueries   = 3
	queryTimeout = 10 * time.Second
	interval     = 100 * time.Millisecond
)

// Config is what a sender works with.
type Config struct {
	Pool  *pgxpool.Pool
	Store eventstore.Store
	Vault *vault.Vault
	Guard Guard
	// Timeout bounds each attempt.
	Timeout  time.Duration
	Schedule Schedule
	// Gone disables an endpoint that has answered 410.
	Gone func(context.Context, domain.TenantID, domain.Endpoint) error
	// Attempted is told what each call made of its delivery.
	Attempted func(Status)
	Log       *slog.Logger
}

// Sender works off the deliveries, in a lane for each endpoint, so that none waits for another. One node does
// so at a time. If that one freezes and is replaced, the worst it can do is to finish the calls that it had begun.
type Sender struct {
	Config
	backlog backlog
	caller  caller
	lease   *database.Lease
	queries *semaphore.Weighted
	// confirmed is when the lease was last known to be this node's.
	confirmed  atomic.Pointer[time.Time]
	busy       sync.Map
	lanes      errgroup.Group
	failureLog rate.Sometimes
}

// NewSender returns a sender that is ready to run.
func NewSender(ctx context.Context, config Config) (*Sender, error) {
	if err := migrate(ctx, config.Pool); err != nil {
		return nil, err
	}
	lease, err := database.NewLease(ctx, config.Pool)
	if err != nil {
		return nil, err
	}
	s := &Sender{
		Config: config, backlog: backlog{config.Pool}, caller: newCaller(config.Guard, config.Timeout), lease: lease,
		queries: semaphore.NewWeighted(maxQueries), failureLog: rate.Sometimes{Interval: time.Second},
	}
	s.lanes.SetLimit(maxLanes)
	return s, nil
}

// Run sends until ctx ends. The calls that this cuts off stay due.
func (s *Sender) Run(ctx context.Context) {
	defer s.lease.Release(ctx)
	routine.Routine{
		Timeout: queryTimeout, Pause: interval,
		Step:   func(limited context.Context) (bool, error) { return false, s.dispatch(ctx, limited) },
		Failed: func(err error) { s.report(ctx, err) },
	}.Run(ctx)
	_ = s.lanes.Wait() // each reports its own failure
	s.caller.client.CloseIdleConnections()
}

// dispatch opens a lane for each endpoint that needs one, the longest waiting first. The lanes outlive limited.
func (s *Sender) dispatch(ctx, limited context.Context) error {
	asked := time.Now()
	if held, err := s.lease.Hold(limited, "webhook sender"); !held {
		return err
	}
	s.confirmed.Store(&asked)
	waiting, err := s.backlog.waiting(limited)
	for _, id := range waiting {
		if _, busy := s.busy.LoadOrStore(id, nil); !busy && !s.lanes.TryGo(func() error { s.serve(ctx, id); return nil }) {
			s.busy.Delete(id)
		}
	}
	return err
}

// owner reports whether the lease is surely still this node's.
func (s *Sender) owner() bool { return time.Since(*s.confirmed.Load()) < database.LeaseTerm*2/3 }

// query runs a lane's work on the database and the log, in its turn.
func (s *Sender) query(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	if err := s.queries.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.queries.Release(1)
	return work(ctx)
}

func (s *Sender) report(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		s.failureLog.Do(func() { s.Log.Error("webhooks are not being sent", "error", err) })
	}
}
