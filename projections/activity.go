package projections

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore/database"
)

// ActivityStep is the grain of the table activity. Every time zone's days are made of whole steps.
const ActivityStep = 15 * time.Minute

const createActivity = `
	CREATE TABLE activity (
		tenant    uuid NOT NULL,
		posted    timestamptz NOT NULL,
		effective timestamptz NOT NULL,
		currency  text COLLATE "C" NOT NULL,
		captured  numeric NOT NULL,
		refunded  numeric NOT NULL,
		disputed  numeric NOT NULL,
		fees      numeric NOT NULL,
		PRIMARY KEY (tenant, posted, effective, currency)
	) WITH (fillfactor = 70);`

type activity map[activityKey]*figures

type activityKey struct {
	tenant            domain.TenantID
	posted, effective time.Time
	currency          domain.Currency
}

// figures are net of what came back, which counts when it did.
type figures struct{ captured, refunded, disputed, fees sum }

// add counts the span's latest event, which has postings.
func (a activity) add(s *span, fact domain.MoneyFact) {
	step := fact.Common()
	in := func(currency domain.Currency) *figures {
		return a.of(activityKey{s.tenant, stepOf(s.posted), stepOf(cmp.Or(step.EffectiveAt, s.posted)), currency})
	}
	switch fact := fact.(type) {
	case *domain.PaymentCaptured:
		in(step.Operation.Currency).captured.add(step.Operation.Amount)
	case *domain.PaymentRefunded:
		in(step.Operation.Currency).refunded.add(step.Operation.Amount)
	case *domain.RefundReversed:
		in(step.Operation.Currency).refunded.add(-step.Operation.Amount)
	case domain.DisputeFact:
		for _, movement := range fact.Change().Movements {
			in(fact.Change().Dispute.Currency).disputed.add(-movement.Amount)
		}
	}
	for _, posting := range step.Postings {
		if posting.Debit.IsFees() {
			in(posting.Currency).fees.add(posting.Amount)
		}
		if posting.Credit.IsFees() {
			in(posting.Currency).fees.add(-posting.Amount)
		}
	}
}

func stepOf(t time.Time) time.Time { return t.UTC().Truncate(ActivityStep) }

func (a activity) of(key activityKey) *figures {
	found := a[key]
	if found == nil {
		found = new(figures)
		a[key] = found
	}
	return found
}

func (a activity) write(ctx context.Context, tx pgx.Tx) error {
	return execSet(ctx, tx, `
		INSERT INTO activity AS a
		SELECT * FROM unnest($1::uuid[], $2::timestamptz[], $3::timestamptz[], $4::text[], $5::numeric[], $6::numeric[], $7::numeric[], $8::numeric[])
		ON CONFLICT (tenant, posted, effective, currency) DO UPDATE SET (captured, refunded, disputed, fees) =
			(a.captured + excluded.captured, a.refunded + excluded.refunded, a.disputed + excluded.disputed, a.fees + excluded.fees)`,
		a, func(key activityKey, f *figures) []any {
			return []any{
				database.UUID(key.tenant), key.posted, key.effective, string(key.currency),
				f.captured.numeric(), f.refunded.numeric(), f.disputed.numeric(), f.fees.numeric(),
			}
		})
}
