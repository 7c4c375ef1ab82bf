package commands

import (
	"context"
	"errors"

	"daybook/domain"
	"daybook/eventstore"
)

// catchUp folds in what has been stored since. Another tenant's stream,
// or one of another kind, reads as one that does not exist.
func (j journal) catchUp(ctx context.Context, on target, history *domain.History) error {
	if on.subject.IsDebit() && !history.Exists() {
		first, err := j.get(ctx, domain.Companion(on.subject.Stream))
		if errors.Is(err, eventstore.ErrNotFound) || (err == nil && !fold(on, history, first)) {
			return nil
		} else if err != nil {
			return err
		}
	}
	for event, err := range j.read(ctx, on.subject, history.Length) {
		if err != nil || !fold(on, history, event) {
			return err
		}
	}
	return nil
}

// fold reports whether the event belongs to the history.
func fold(on target, history *domain.History, event domain.Event) bool {
	fact, ok := event.Fact.(domain.MoneyFact)
	if ok = ok && event.Tenant == on.tenant && fact.Common().About(event.Header) == on.subject; ok {
		history.Evolve(event.Header, fact)
	}
	return ok
}

func (j journal) history(ctx context.Context, on target) (*domain.History, error) {
	history := new(domain.History)
	return history, j.catchUp(ctx, on, history)
}

// historyFrom returns the history to which an event belongs. One in an account's stream
// starts a debit's history or, like a refusal, is a history by itself.
func (j journal) historyFrom(ctx context.Context, event domain.Event) (*domain.History, error) {
	history := new(domain.History)
	fact, ok := event.Fact.(domain.MoneyFact)
	if !ok {
		return history, nil
	}
	on := target{tenant: event.Tenant, subject: fact.Common().About(event.Header)}
	if event.Subject.IsAccount() {
		history.Evolve(event.Header, fact)
	}
	if on.subject.IsAccount() {
		return history, nil
	}
	return history, j.catchUp(ctx, on, history)
}

// historyOf returns the history that holds one of the tenant's operations, or domain.ErrNotFound.
func (j journal) historyOf(ctx context.Context, tenant domain.TenantID, id domain.OperationID) (*domain.History, error) {
	first, err := j.get(ctx, domain.EventID(id))
	if errors.Is(err, eventstore.ErrNotFound) || (err == nil && first.Tenant != tenant) {
		return nil, domain.ErrNotFound
	} else if err != nil {
		return nil, err
	}
	history, err := j.historyFrom(ctx, first)
	if err == nil && history.Operation(id) == nil {
		return nil, domain.ErrNotFound
	}
	return history, err
}

// SubjectOf returns what one of the tenant's operations is about, or domain.ErrNotFound.
func (l *Ledger) SubjectOf(ctx context.Context, tenant domain.TenantID, id domain.OperationID) (domain.Subject, error) {
	history, err := l.journal.historyOf(ctx, tenant, id)
	if err != nil {
		return domain.Subject{}, err
	}
	return history.Subject, nil
}
