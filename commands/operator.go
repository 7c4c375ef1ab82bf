package commands

import (
	"context"

	"daybook/domain"
	"daybook/eventstore"
)

// Observe asks the processor about an operation now, and records who asked and what it said.
func (l *Ledger) Observe(ctx context.Context, intent Intent, id domain.OperationID, request domain.Observe) (Result, error) {
	request.Target = id
	return l.about(ctx, intent, id, request, func(seen domain.Sighting) domain.Command { request.Sighting = seen; return request })
}

// Resolve settles an open operation on the actor's word, unless the processor, asked now, says otherwise.
func (l *Ledger) Resolve(ctx context.Context, intent Intent, id domain.OperationID, request domain.Resolve) (Result, error) {
	request.Target = id
	return l.about(ctx, intent, id, request, func(seen domain.Sighting) domain.Command { request.Sighting = seen; return request })
}

// Reverse records that a refund or a payout on an external processor has come back.
func (l *Ledger) Reverse(ctx context.Context, intent Intent, id domain.OperationID, request domain.Reverse) (Result, error) {
	request.Target = id
	return l.about(ctx, intent, id, request, nil)
}

// about runs a request in the stream of its target. If there is an informed function,
// the processor is asked first, and the command that the function returns is run.
func (l *Ledger) about(
	ctx context.Context, intent Intent, id domain.OperationID, request domain.Request, informed func(domain.Sighting) domain.Command,
) (Result, error) {
	j, err := l.accept(ctx, intent, [16]byte{}, request)
	if err != nil {
		return Result{}, err
	}
	if err := l.recall(ctx, j); err != nil || !j.unsettled() {
		return j.outcome(err)
	}
	history, err := l.journal.historyOf(ctx, intent.Tenant, id)
	if err != nil {
		return Result{}, err
	}
	if history.Subject.IsAccount() || history.Subject == domain.EndpointsOf(intent.Tenant) {
		return Result{}, domain.Invalid("id", "must be an operation on a payment, transfer, hold or payout")
	}
	j.subject, j.command = history.Subject, request
	if operation := history.Operation(id); informed != nil && operation.Recovery != nil {
		seen, err := l.sight(ctx, j, newCall(history, operation))
		if err != nil {
			return Result{}, err
		}
		j.command = informed(seen)
	}
	return l.run(ctx, j)
}

func (l *Ledger) sight(ctx context.Context, j *job, c call) (domain.Sighting, error) {
	f := l.flights.start(lane{j.tenant, c.operation.Processor}, newAttemptID())
	if f == nil {
		return domain.Sighting{}, unavailable(eventstore.ErrOverloaded)
	}
	defer l.flights.land(f)
	outcome, traits, err := l.observe(ctx, f.lane, c)
	if err != nil {
		return domain.Sighting{}, unavailable(err)
	}
	if err := ctx.Err(); err != nil {
		return domain.Sighting{}, unavailable(err) // the processor's silence was our own doing
	}
	seen := domain.Sighting{Outcome: outcome, ProvesAbsence: traits.ProvesAbsence, Attempts: c.operation.Attempts}
	return seen, l.keepNextAction(ctx, c.operation.ID, outcome)
}
