package commands

import (
	"cmp"
	"context"
	"time"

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

// Review matches stray lines, and raises doubled fees, overdue settlements and possible duplicates. Between rounds it
// asks nothing of the database, and for the last two, all but one round a day look only at what is new to this node.
func (l *Ledger) Review(lookout Lookout, policy ReviewPolicy) Chore {
	r := &review{
		ledger: l, lookout: lookout, policy: policy,
		next: l.config.Now().Add(policy.Every), reached: map[domain.Watch]*eventstore.Position{},
	}
	return r.step
}

type review struct {
	ledger  *Ledger
	lookout Lookout
	policy  ReviewPolicy

	next, afresh time.Time
	// round has what this round has yet to finish.
	round []look
	// reached is by watch without its end. A file of earlier days makes a new watch, which starts afresh.
	reached map[domain.Watch]*eventstore.Position
}

// page looks at what follows a position, and says how far it got. It is done when that is no further.
type page func(ctx context.Context, after eventstore.Position) (eventstore.Position, error)

// look is one part of a round.
type look struct {
	page page
	at   *eventstore.Position
}

func (r *review) step(ctx context.Context) (more bool, err error) {
	if len(r.round) == 0 {
		err := r.begin(ctx)
		return len(r.round) > 0, err
	}
	look := r.round[0]
	reached, err := look.page(ctx, *look.at)
	if err != nil || reached == *look.at {
		r.round = r.round[1:]
		return true, err
	}
	*look.at = reached
	return false, nil // the pause leaves the database to payments
}

// begin plans a round if one is due. Stray lines go first, or their operations would be found overdue.
func (r *review) begin(ctx context.Context) error {
	now := r.ledger.config.Now()
	if now.Before(r.next) {
		return nil
	}
	if !now.Before(r.afresh) {
		r.afresh = now.Add(reviewAfresh)
		clear(r.reached)
	}
	r.next = now.Add(r.policy.Every)
	watches, err := r.lookout.Watches(ctx, now.Add(-r.policy.Every), now.Add(-r.policy.OverdueAfter))
	for _, w := range watches {
		if w.Processor != "" {
			r.round = append(r.round, look{r.strays(w), new(eventstore.Position)}, look{r.fees(w), new(eventstore.Position)})
		}
		key := domain.Watch{Tenant: w.Tenant, Processor: w.Processor, Since: w.Since}
		r.reached[key] = cmp.Or(r.reached[key], new(eventstore.Position))
		r.round = append(r.round, look{r.suspicions(w), r.reached[key]})
	}
	return err
}

func (r *review) strays(w domain.Watch) page {
	return func(ctx context.Context, after eventstore.Position) (eventstore.Position, error) {
		return r.ledger.rematchAfter(ctx, w, after)
	}
}

func (r *review) fees(w domain.Watch) page {
	return func(ctx context.Context, after eventstore.Position) (eventstore.Position, error) {
		_, err := r.ledger.raiseDoubledFees(ctx, w)
		return after, err
	}
}

func (r *review) suspicions(w domain.Watch) page {
	return func(ctx context.Context, after eventstore.Position) (eventstore.Position, error) {
		found, reached, err := r.lookout.Suspicions(ctx, w, after, suspicionBatch)
		if err == nil {
			err = r.raise(ctx, w.Tenant, found)
		}
		return reached, err
	}
}

func (r *review) raise(ctx context.Context, tenant domain.TenantID, found []domain.Suspicion) error {
	return forEach(found, func(suspicion domain.Suspicion) error {
		_, err := r.ledger.run(ctx, systemJob(target{tenant: tenant, subject: suspicion.Subject}, suspicion.Overdue, suspicion))
		return err
	})
}
