package commands

import (
	"context"
	"errors"
	"time"

	"daybook/domain"
)

const expiryBatch = 1000

// Authorizations is the read model that knows what is due to expire.
type Authorizations interface {
	// Lapsed returns up to limit payments and holds that were expirable after their time, oldest first.
	Lapsed(ctx context.Context, now time.Time, limit int) ([]domain.Lapsed, error)
}

// Expiry releases authorizations and holds whose life is over.
func (l *Ledger) Expiry(source Authorizations) Chore {
	return func(ctx context.Context) (more bool, err error) {
		due, err := source.Lapsed(ctx, l.config.Now(), expiryBatch)
		if err != nil {
			return false, err
		}
		return len(due) == expiryBatch, forEach(due, func(lapsed domain.Lapsed) error { return l.expire(ctx, lapsed) })
	}
}

// expire does not wait for a processor, so that one that hangs delays nobody else's expiries.
func (l *Ledger) expire(ctx context.Context, lapsed domain.Lapsed) error {
	intent := Intent{Tenant: lapsed.Tenant, Actor: domain.SystemActor, Key: domain.IdempotencyKey(lapsed.Subject.String())}
	request := domain.Expire{Processor: lapsed.Processor}
	j, err := l.accept(ctx, intent, lapsed.Subject.Stream, request)
	if err != nil {
		return err
	}
	j.subject, j.command = lapsed.Subject, request
	j.mayCall = true
	if _, err = l.run(ctx, j); errors.Is(err, domain.ErrNothingToExpire) {
		return nil // captured or voided in the meantime
	}
	return err
}
