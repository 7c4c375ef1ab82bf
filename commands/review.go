package commands

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"daybook/domain"
	"daybook/eventstore"
)

const (
	suspicionBatch = 2000
	// reviewAfresh is how often a review goes back over what it has passed, which may have been open then and have succeeded since.
	reviewAfresh = 24 * time.Hour
)

// Lookout is the read model that notices what no file has settled, and what was paid twice.
type Lookout interface {
	Watches(ctx context.Context, quiet, overdue time.Time) ([]domain.Watch, error)
	Suspicions(ctx context.Context, w domain.Watch, after eventstore.Position, limit int) ([]domain.Suspicion, eventstore.Position, error)
}

// ReviewPolicy says how often the books are reviewed, and how long a processor may take to settle.
type ReviewPolicy struct{ Every, OverdueAfter time.Duration }

// Review raises overdue settlements and possible duplicates. Between rounds it asks nothing of the database,
// and all but one round a day look only at what is new to this node.
func (l *Ledger) Review(lookout Lookout, policy ReviewPolicy) Chore {
	r := &review{
		ledger: l, lookout: lookout, policy: policy,
		next: l.config.Now().Add(policy.Every), reached: map[domain.Watch]eventstore.Position{},
	}
	return r.step
}

type review struct {
	ledger  *Ledger
	lookout Lookout
	policy  ReviewPolicy

	next, afresh time.Time
	// round has the watches that this round has yet to finish.
	round []domain.Watch
	// reached is by watch without its end. A file of earlier days makes a new watch, which starts afresh.
	reached map[domain.Watch]eventstore.Position
}

func (r *review) step(ctx context.Context) (more bool, err error) {
	now := r.ledger.config.Now()
	if len(r.round) == 0 {
		if now.Before(r.next) {
			return false, nil
		}
		if !now.Before(r.afresh) {
			r.afresh = now.Add(reviewAfresh)
			clear(r.reached)
		}
		r.next = now.Add(r.policy.Every)
		r.round, err = r.lookout.Watches(ctx, now.Add(-r.policy.Every), now.Add(-r.policy.OverdueAfter))
		return len(r.round) > 0, err
	}
	watch := r.round[0]
	key := domain.Watch{Tenant: watch.Tenant, Processor: watch.Processor, Since: watch.Since}
	found, reached, err := r.lookout.Suspicions(ctx, watch, r.reached[key], suspicionBatch)
	if err == nil {
		err = r.raise(ctx, watch.Tenant, found)
	}
	if err != nil || reached == r.reached[key] {
		r.round = r.round[1:]
		return true, err
	}
	r.reached[key] = reached
	return false, nil // the pause leaves the database to payments
}

func (r *review) raise(ctx context.Context, tenant domain.TenantID, found []domain.Suspicion) error {
	var workers errgroup.Group
	workers.SetLimit(choreWorkers)
	for _, suspicion := range found {
		workers.Go(func() error {
			_, err := r.ledger.run(ctx, systemJob(target{tenant: tenant, subject: suspicion.Subject}, suspicion.Overdue, suspicion))
			return err
		})
	}
	return workers.Wait()
}
