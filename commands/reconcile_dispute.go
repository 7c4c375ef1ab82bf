package commands

import (
	"context"
	"errors"

	"daybook/domain"
)

// hearDispute books a processor's dispute. One that does not fit the ledger fails, and leaves a discrepancy.
func (l *Ledger) hearDispute(ctx context.Context, on target, report domain.DisputeReport) error {
	_, err := l.run(ctx, systemJob(on, domain.OperationID{}, report))
	if cause, unfit := errors.AsType[*domain.InvalidError](err); unfit {
		if _, err := l.run(ctx, systemJob(on, domain.OperationID{}, domain.UnbookedDispute{DisputeReport: report, Cause: cause})); err != nil {
			return err
		}
	}
	return err
}
