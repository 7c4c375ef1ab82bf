package commands

import (
	"context"
	"errors"
	"time"

	"daybook/commands/settlement"
	"daybook/domain"
	"daybook/eventstore"
)

// Register is the read model that knows in which stream to reconcile. It reflects every command acknowledged before a call.
type Register interface {
	// Leads returns the operations that have one of the IDs or processor's references, the older of a reference first.
	Leads(ctx context.Context, tenant domain.TenantID, ids []domain.OperationID, references []string) ([]domain.Lead, error)
	DiscrepancySubject(ctx context.Context, tenant domain.TenantID, id domain.DiscrepancyID) (domain.Subject, error)
	// InTurn runs work while no node runs other work for the tenant's processor, or fails with domain.ErrImporting.
	// Work that loses its turn is stopped, and the next waits for as long as its aftermath can last.
	InTurn(ctx context.Context, tenant domain.TenantID, processor domain.Processor, aftermath time.Duration, work func(context.Context) error) error
	// Lookalikes visits every line of a processor's that has one of the likenesses.
	Lookalikes(ctx context.Context, tenant domain.TenantID, processor domain.Processor, like []domain.Likeness, visit func(domain.Line)) error
	// Strays looks at up to limit open discrepancies after a position, and says how far it got.
	Strays(ctx context.Context, w domain.Watch, after eventstore.Position, limit int) ([]domain.Stray, eventstore.Position, error)
	DoubledFees(ctx context.Context, w domain.Watch, limit int) ([]domain.DoubledFee, error)
}

// ResolveDiscrepancy closes a discrepancy on the actor's word.
func (l *Ledger) ResolveDiscrepancy(ctx context.Context, intent Intent, id domain.DiscrepancyID, request domain.ResolveDiscrepancy) (Result, error) {
	request.Discrepancy = id
	j, err := l.accept(ctx, intent, [16]byte{}, request)
	if err == nil && j.unsettled() {
		err = l.recall(ctx, j)
	}
	if err != nil || !j.unsettled() {
		return j.outcome(err)
	}
	if j.subject, err = l.config.Register.DiscrepancySubject(ctx, intent.Tenant, id); err != nil {
		return Result{}, err
	}
	j.command = request
	return l.run(ctx, j)
}

// settler takes the lines of one stream through the ledger, in order.
type settler struct {
	*Ledger
	Import
	// rehearsed is the stream as a dry run has left it.
	rehearsed map[target]stream
}

// settle imports a line into the subject's stream or, if that is zero or will not have it, into one of its own.
func (s *settler) settle(ctx context.Context, subject domain.Subject, request domain.Settle) (Result, error) {
	request.Alone = subject == domain.Subject{}
	j, err := s.accept(ctx, Intent{s.Tenant, s.Actor, request.Key()}, [16]byte{}, request)
	if err != nil {
		return Result{}, err
	}
	if j.subject, j.command = subject, request; request.Alone {
		j.subject = j.id.Subject()
	}
	result, err := s.perform(ctx, j)
	switch _, restated := errors.AsType[*KeyReusedError](err); {
	case errors.Is(err, domain.ErrStandsAlone):
		return s.settle(ctx, domain.Subject{}, request)
	case errors.Is(err, domain.ErrOutsideRefund):
		return s.adoptFirst(ctx, j.target, request)
	case request.Earlier == nil && (restated || err == nil && result.Replayed && s.reusesID(request.Line, result.Line.Line)):
		return s.restate(ctx, j.id, request)
	case err == nil && result.Replayed && request.Earlier == nil && result.Line.Batch == "" && request.Line.Batch != "":
		return result, s.assign(ctx, domain.Assign{Line: j.id, Batch: request.Line.Batch})
	}
	return result, err
}

// adoptFirst books a refund that was made at the processor, under the ID that its webhook would give it.
// One that cannot be booked now is left for its line to flag.
func (s *settler) adoptFirst(ctx context.Context, on target, request domain.Settle) (Result, error) {
	id := s.Processor.OutsideRefund(s.Tenant, request.Line.Reference)
	j := systemJob(on, id, request.Adoption())
	j.id = id
	if _, err := s.perform(ctx, j); err != nil && !errors.Is(err, domain.ErrInProgress) {
		return Result{}, err
	}
	request.Adopted = true
	return s.settle(ctx, on.subject, request)
}

// reusesID reports a line that has an earlier one's ID and figures, but is another movement.
func (s *settler) reusesID(line, earlier domain.Line) bool {
	if s.file.Format == settlement.Stripe { // what it calls the payment depends on the columns that were downloaded
		line.Parent, line.Operation = "", domain.OperationID{}
	}
	return line.NamesAnother(earlier)
}

// restate flags a line whose ID was imported with other figures or references.
func (s *settler) restate(ctx context.Context, id domain.OperationID, request domain.Settle) (Result, error) {
	history, err := s.journal.historyOf(ctx, s.Tenant, id)
	if errors.Is(err, domain.ErrNotFound) && s.DryRun {
		return Result{Line: &domain.ImportedLine{Result: domain.LineDiscrepant}}, nil // the first was only rehearsed
	} else if err != nil {
		return Result{}, unavailable(err)
	}
	request.Earlier = history.Line(id)
	return s.settle(ctx, domain.Subject{}, request)
}

func (s *settler) assign(ctx context.Context, command domain.Assign) error {
	if s.DryRun {
		return nil
	}
	subject, err := s.SubjectOf(ctx, s.Tenant, command.Line)
	if err == nil {
		_, err = s.run(ctx, systemJob(target{tenant: s.Tenant, subject: subject}, command.Line, command))
	}
	return err
}

// perform runs a job. A dry run decides it just the same, and keeps the draft in memory.
func (s *settler) perform(ctx context.Context, j *job) (Result, error) {
	if !s.DryRun {
		return s.run(ctx, j)
	}
	if err := s.recall(ctx, j); err != nil || !j.unsettled() {
		return j.outcome(err)
	}
	past, loaded := s.rehearsed[j.target]
	if !loaded {
		past = newStream(j.target)
		if err := past.load(ctx, s.Ledger, j.target); err != nil {
			return Result{}, err
		}
	}
	d := s.draft(past, []*job{j})
	d.settle()
	s.rehearsed[j.target] = d.stream
	return j.outcome(nil)
}
