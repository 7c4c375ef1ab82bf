package commands

import (
	"context"
	"errors"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"daybook/domain"
	"daybook/eventstore"
)

// rematch matches an imported line with a payment or payout if it was missing in the ledger, and reports whether it did.
// That takes two streams. A failure between them leaves the discrepancy open, so the next try finishes the work.
func (l *Ledger) rematch(ctx context.Context, on target, line domain.OperationID) (bool, error) {
	if on.subject == (domain.Subject{}) {
		return false, nil
	}
	home, err := l.journal.historyOf(ctx, on.tenant, line)
	if errors.Is(err, domain.ErrNotFound) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	stray, missing := home.Stray(line)
	if !missing {
		return false, nil
	}
	if _, err = l.run(ctx, systemJob(on, line, stray)); err == nil {
		_, err = l.run(ctx, systemJob(target{tenant: on.tenant, subject: home.Subject}, line, domain.CloseStray{Stray: stray, In: on.subject}))
	}
	if errors.Is(err, domain.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

// rematchAfter tries a page of a processor's stray lines again, and says how far it got.
func (l *Ledger) rematchAfter(ctx context.Context, w domain.Watch, after eventstore.Position) (eventstore.Position, error) {
	strays, reached, err := l.config.Register.Strays(ctx, w, after, suspicionBatch)
	if err != nil || len(strays) == 0 {
		return reached, err
	}
	lines := make([]domain.Line, len(strays))
	for i, stray := range strays {
		lines[i] = stray.Line.Line
	}
	c, err := l.lookUp(ctx, Import{Tenant: w.Tenant, Processor: w.Processor}, lines)
	if err != nil {
		return reached, err
	}
	bySubject := map[domain.Subject][]domain.OperationID{}
	for _, stray := range strays {
		subject := c.keyOf(stray.Line.Line).subject
		bySubject[subject] = append(bySubject[subject], stray.Of)
	}
	var workers errgroup.Group
	workers.SetLimit(choreWorkers)
	for subject, ids := range bySubject {
		workers.Go(func() (err error) {
			for i := 0; i < len(ids) && err == nil; i++ {
				_, err = l.rematch(ctx, target{tenant: w.Tenant, subject: subject}, ids[i])
			}
			return err
		})
	}
	return reached, workers.Wait()
}

// raiseDoubledFees flags the disputes' fees that a client has recorded and a fee line may hold too, and counts them.
func (l *Ledger) raiseDoubledFees(ctx context.Context, w domain.Watch) (int, error) {
	found, err := patiently(ctx, func() ([]domain.DoubledFee, error) { return l.config.Register.DoubledFees(ctx, w, suspicionBatch) })
	if err != nil {
		return 0, err
	}
	var raised atomic.Int64
	err = forEach(found, func(fee domain.DoubledFee) error {
		_, err := l.run(ctx, systemJob(target{tenant: w.Tenant, subject: fee.Subject}, domain.OperationID{}, fee))
		if err == nil {
			raised.Add(1)
		} else if errors.Is(err, domain.ErrNotFound) {
			return nil
		}
		return err
	})
	return int(raised.Load()), err
}
