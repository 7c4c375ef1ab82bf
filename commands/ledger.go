// Package commands carries out requests: load a stream, let the domain decide, and
// append at the revision that was loaded. A request's idempotency key becomes the ID of
// its first event, so the store itself rejects a repeat and there is nothing else to keep.
package commands

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"daybook/domain"
	"daybook/eventstore"
)

// Intent says who wants something done, once.
type Intent struct {
	Tenant domain.TenantID
	Actor  domain.Actor
	Key    domain.IdempotencyKey
}

// Result is a stored operation, refused ones included, with what it is about.
type Result struct {
	Operation domain.Operation `json:"operation"`
	// Target is the operation that this one resolves, observes or reverses.
	Target  *domain.Operation `json:"target,omitzero"`
	Payment domain.Payment    `json:"payment,omitzero"`
	domain.DebitRef
	Account  *domain.AccountSetup `json:"account,omitzero"`
	Endpoint *domain.Endpoint     `json:"endpoint,omitzero"`
	// Secret is set only for the command that made it.
	Secret domain.SigningSecret `json:"secret,omitzero"`
	// Line is what the operation imported, if it is a settlement.
	Line *domain.ImportedLine `json:"-"`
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

// Config is what a ledger works with. For external payments alone, Store and Now are enough.
// Commands on accounts also need Standings.
type Config struct {
	Store eventstore.Store
	// Now stamps events.
	Now        func() time.Time
	Standings  Standings
	Deliveries Deliveries
	Register   Register
	Vault      Vault
	// Processors may be nil. The ledger then knows only the processor external, and calls nobody.
	Processors *Processors
	Policy     domain.RecoveryPolicy
	// NoDispatch accepts commands and calls no processor, which leaves them to another node's recovery.
	NoDispatch bool
	Log        *slog.Logger
}

// Ledger runs commands. Any number of ledgers may share a log.
type Ledger struct {
	config  Config
	journal journal
	queues  queues
	flights flights
	used    usedKeys
	opened  *lru.Cache[target, struct{}]
}

// NewLedger returns a ledger that is ready for commands.
func NewLedger(config Config) *Ledger {
	config.NoDispatch = config.NoDispatch || config.Processors == nil
	config.Log = cmp.Or(config.Log, slog.Default())
	return &Ledger{config: config, journal: journal{config.Store}, opened: newCache[target, struct{}](knownAccounts)}
}

// Close waits until the calls to processors that are under way have been recorded, or ctx ends.
func (l *Ledger) Close(ctx context.Context) { l.flights.close(ctx) }

// Create makes the payment whose ID follows from the intent's key.
func (l *Ledger) Create(ctx context.Context, intent Intent, request domain.CreatePayment) (Result, error) {
	id := domain.PaymentID(intent.Key.Operation(intent.Tenant, request.Scope()))
	j, err := l.accept(ctx, intent, id, request)
	if err != nil || !j.unsettled() {
		return j.outcome(err)
	}
	j.subject, j.command = id.Subject(), request
	if j.processor, err = l.config.Processors.Setup(ctx, intent.Tenant, request.Processor); err != nil {
		return Result{}, err
	}
	if request.PaymentMethod == "" || !j.processor.Remote() {
		return l.answer(ctx, j)
	}
	return l.createWithToken(ctx, j, request.PaymentMethod)
}

// Change runs a request on an existing payment or hold.
func (l *Ledger) Change(ctx context.Context, intent Intent, subject domain.Subject, request domain.Request) (Result, error) {
	j, err := l.accept(ctx, intent, subject.Stream, request)
	if err != nil || !j.unsettled() {
		return j.outcome(err)
	}
	j.subject, j.command = subject, request
	return l.answer(ctx, j)
}

// accept checks a request and makes its job, which is settled already if it names an account that is not open.
// The fingerprint also covers what the request is for.
func (l *Ledger) accept(ctx context.Context, intent Intent, of [16]byte, request domain.Keyed) (*job, error) {
	if err := cmp.Or(intent.Key.Validate(), request.Validate()); err != nil {
		return nil, err
	}
	id := intent.Key.Operation(intent.Tenant, request.Scope())
	j := &job{target: target{tenant: intent.Tenant}, actor: intent.Actor, id: id, about: id, fingerprint: domain.FingerprintOf(of, request)}
	if naming, ok := request.(domain.Naming); ok {
		return j, l.checkAccounts(ctx, j, naming)
	}
	return j, nil
}

// answer runs a client's job, and gives its processor a moment to make the outcome final.
func (l *Ledger) answer(ctx context.Context, j *job) (Result, error) {
	j.mayCall = true
	result, err := l.run(ctx, j)
	if err != nil || !result.Operation.Status.Open() {
		return result, err
	}
	if later, ok := j.flight.await(ctx); ok {
		j.result, j.result.Replayed = later, result.Replayed
	}
	return j.outcome(l.Reveal(ctx, &j.result.Operation))
}

// run returns as soon as the job is stored.
func (l *Ledger) run(ctx context.Context, j *job) (Result, error) {
	if err := l.queues.serve(ctx, j, l.work); err != nil {
		return Result{}, err
	}
	l.used.add(j.id)
	if j.doubtful && j.keyed() {
		if err := l.recall(ctx, j); err != nil {
			return Result{}, err
		}
	}
	if j.opened != nil {
		l.discardToken(ctx, *j.opened)
	}
	return j.result, j.err
}

// recall settles a job by what its key has done before, wherever that was. The job's own
// error stands only if the key is unknown: a repeat must not fail on what has changed since.
func (l *Ledger) recall(ctx context.Context, j *job) error {
	past, err := l.journal.historyOf(ctx, j.tenant, j.id)
	if errors.Is(err, domain.ErrNotFound) {
		return nil
	} else if err == nil {
		j.replay(past)
	}
	return err
}
