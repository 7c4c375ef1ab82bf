package commands

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"golang.org/x/sync/errgroup"

	"daybook/domain"
)

const (
	expiryInterval = 500 * time.Millisecond
	expiryBatch    = 1000
	expiryWorkers  = 64
	expiryTimeout  = 30 * time.Second
)

// Authorizations is the read model that knows what is due to expire.
type Authorizations interface {
	// Lapsed returns up to limit payments that were capturable after their time, oldest first.
	Lapsed(ctx context.Context, now time.Time, limit int) ([]domain.Lapsed, error)
}

// Lease tells a node whether the named work is its to do.
type Lease interface {
	Hold(ctx context.Context, name string) (bool, error)
	Release(ctx context.Context)
}

// RunExpiry releases authorizations whose life is over, until ctx ends.
func (l *Ledger) RunExpiry(ctx context.Context, source Authorizations, lease Lease, log *slog.Logger) {
	defer lease.Release(ctx)
	for ctx.Err() == nil {
		more, err := l.expireSome(ctx, source, lease)
		if err != nil && ctx.Err() == nil {
			log.Error("cannot expire authorizations", "error", err)
		}
		if err != nil || !more {
			select {
			case <-ctx.Done():
			case <-time.After(expiryInterval):
			}
		}
	}
}

func (l *Ledger) expireSome(ctx context.Context, source Authorizations, lease Lease) (more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, expiryTimeout)
	defer cancel()
	if held, err := lease.Hold(ctx, "expiry"); !held {
		return false, err
	}
	due, err := source.Lapsed(ctx, l.now(), expiryBatch)
	if err != nil {
		return false, err
	}
	var workers errgroup.Group
	workers.SetLimit(expiryWorkers)
	for _, lapsed := range due {
		workers.Go(func() error { return l.expire(ctx, lapsed) })
	}
	return len(due) == expiryBatch, workers.Wait()
}

func (l *Ledger) expire(ctx context.Context, lapsed domain.Lapsed) error {
	intent := Intent{Tenant: lapsed.Tenant, Actor: domain.SystemActor, Key: domain.IdempotencyKey(lapsed.Payment.String())}
	_, err := l.Change(ctx, intent, lapsed.Payment, domain.Expire{Processor: lapsed.Processor})
	if errors.Is(err, domain.ErrNothingToExpire) {
		return nil // captured or voided in the meantime
	}
	return err
}
