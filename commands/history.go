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
	for event, err := range j.read(ctx, on.subject, history.Length) {
		if err != nil {
			return err
		}
		fact, ok := event.Fact.(domain.MoneyFact)
		if !ok || event.Tenant != on.tenant || event.Subject != on.subject {
			return nil
		}
		history.Evolve(event.Header, fact)
	}
	return nil
}

func (j journal) history(ctx context.Context, on target) (*domain.History, error) {
	history := new(domain.History)
	return history, j.catchUp(ctx, on, history)
}

// historyOf returns the history that holds one of the tenant's operations, or domain.ErrNotFound.
func (j journal) historyOf(ctx context.Context, tenant domain.TenantID, id domain.OperationID) (*domain.History, error) {
	first, err := j.get(ctx, domain.EventID(id))
	if errors.Is(err, eventstore.ErrNotFound) {
		return nil, domain.ErrNotFound
	} else if err != nil {
		return nil, err
	}
	history, err := j.history(ctx, target{tenant, first.Subject})
	if err == nil && history.Operation(id) == nil {
		return nil, domain.ErrNotFound
	}
	return history, err
}
