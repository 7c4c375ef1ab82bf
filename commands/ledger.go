// Package commands carries out requests: load a stream, let the domain decide, and
// append at the revision that was loaded. A request's idempotency key becomes the ID of
// its first event, so the store itself rejects a repeat and there is nothing else to keep.
package commands

import (
	"context"
	"errors"
	"time"

	"daybook/domain"
	"daybook/eventstore"
)

// Intent says who wants something done, once.
type Intent struct {
	Tenant domain.TenantID
	Actor  domain.Actor
	Key    domain.IdempotencyKey
}

// Result is a stored operation, refused ones included, with its payment.
type Result struct {
	Operation domain.Operation `json:"operation"`
	Payment   domain.Payment   `json:"payment"`
	// Replayed is set when an earlier request stored the operation.
	Replayed bool `json:"-"`
}

// KeyReusedError means that the key belongs to another request.
type KeyReusedError struct {
	ID domain.OperationID
	// First is what that request did, or nil if it has bound the key but stored nothing yet.
	First *domain.Operation
}

func (e *KeyReusedError) Error() string {
	return "the idempotency key was first used for another request, operation " + e.ID.String()
}

// ErrUnavailable means that the command may or may not be stored, and is safe to send again.
var ErrUnavailable = errors.New("the log is unavailable")

// Ledger runs payment commands. Any number of ledgers may share a log.
type Ledger struct {
	journal journal
	now     func() time.Time
	queues  queues
}

// NewLedger returns a ledger that stamps events with the given clock.
func NewLedger(store eventstore.Store, now func() time.Time) *Ledger {
	return &Ledger{journal: journal{store}, now: now}
}

// Create makes the payment whose ID follows from the intent's key.
func (l *Ledger) Create(ctx context.Context, intent Intent, command domain.CreatePayment) (Result, error) {
	id := intent.Key.Operation(intent.Tenant, command.Scope())
	return l.run(ctx, intent, domain.PaymentID(id), id, command)
}

// Change runs a command on an existing payment.
func (l *Ledger) Change(ctx context.Context, intent Intent, payment domain.PaymentID, command domain.PaymentCommand) (Result, error) {
	return l.run(ctx, intent, payment, intent.Key.Operation(intent.Tenant, command.Scope()), command)
}

func (l *Ledger) run(
	ctx context.Context, intent Intent, payment domain.PaymentID, id domain.OperationID, command domain.PaymentCommand,
) (Result, error) {
	if err := intent.Key.Validate(); err != nil {
		return Result{}, err
	}
	if err := command.Validate(); err != nil {
		return Result{}, err
	}
	j := newJob(ctx, id, intent.Actor, command, domain.FingerprintOf(payment, command))
	if err := l.queues.serve(ctx, target{intent.Tenant, payment}, j, l.work); err != nil {
		return Result{}, err
	}
	if j.doubtful {
		return l.recall(ctx, intent.Tenant, j)
	}
	return j.result, j.err
}

// recall answers a job from what its key has done before, wherever that was. The job's own
// error stands only if the key is unknown: a repeat must not fail on what has changed since.
func (l *Ledger) recall(ctx context.Context, tenant domain.TenantID, j *job) (Result, error) {
	first, err := l.journal.get(ctx, domain.EventID(j.id))
	if errors.Is(err, eventstore.ErrNotFound) {
		return Result{}, j.err
	} else if err != nil {
		return Result{}, err
	}
	past := history{target: target{tenant, first.Subject.Stream}}
	if err := past.catchUp(ctx, l.journal); err != nil {
		return Result{}, err
	}
	if !past.replay(j) {
		return Result{}, ErrUnavailable
	}
	return j.result, j.err
}
