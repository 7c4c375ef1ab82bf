package commands

import (
	"context"
	"encoding/hex"
	"errors"
	"time"

	"github.com/go-json-experiment/json"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/vault"
)

const (
	// orphanAge is when a token is taken to belong to a request that was never stored, and can no longer be.
	orphanAge   = 2 * eventstore.MaxDelay
	reviewBatch = 500
)

// Vault keeps what must stay out of the log. See package vault.
type Vault interface {
	Keep(ctx context.Context, slot vault.Slot, content []byte) error
	KeepFirst(ctx context.Context, slot vault.Slot, content []byte) error
	Lend(ctx context.Context, slot vault.Slot, content []byte) error
	Get(ctx context.Context, slot vault.Slot) ([]byte, error)
	Forget(ctx context.Context, slot vault.Slot) error
	ForgetAll(ctx context.Context, owner eventstore.ID) error
	Discard(ctx context.Context, owner eventstore.ID, minAge time.Duration) error
	Review(ctx context.Context, limit int) ([]eventstore.ID, error)
}

// tokenSlot is named after the request, so that another request under the same key cannot replace the token.
func tokenSlot(id domain.OperationID, request domain.Fingerprint) vault.Slot {
	return vault.Slot{Owner: eventstore.ID(id), Name: hex.EncodeToString(request[:])}
}

func nextActionSlot(id domain.OperationID) vault.Slot {
	return vault.Slot{Owner: eventstore.ID(id), Name: "next action"}
}

// createWithToken stores the token before the payment, because recovery may need it the moment after.
func (l *Ledger) createWithToken(ctx context.Context, j *job, token string) (Result, error) {
	j.token = token
	if err := l.config.Vault.Lend(ctx, tokenSlot(j.id, j.fingerprint), []byte(token)); err != nil {
		return Result{}, unavailable(err)
	}
	result, err := l.answer(ctx, j)
	reused, _ := errors.AsType[*KeyReusedError](err)
	if (result.Replayed && !result.Operation.Status.Open()) || (reused != nil && reused.First != nil && !reused.First.Status.Open()) {
		l.discardToken(ctx, j.id)
	}
	return result, err
}

// token fails for one that is lost: without it the request would not be the one that was accepted.
func (l *Ledger) token(ctx context.Context, operation domain.Tracked) (string, error) {
	if !operation.HasToken {
		return "", nil
	}
	token, err := l.config.Vault.Get(ctx, tokenSlot(operation.ID, operation.Fingerprint))
	return string(token), err
}

// discardToken may fail, since the review of the vault comes by later.
func (l *Ledger) discardToken(ctx context.Context, id domain.OperationID) {
	_ = l.config.Vault.Discard(ctx, eventstore.ID(id), 0)
}

func (l *Ledger) keepNextAction(ctx context.Context, id domain.OperationID, outcome domain.Outcome) error {
	if outcome.Verdict != domain.AwaitsCustomer {
		return nil
	}
	content, err := json.Marshal(outcome.NextAction)
	if err == nil {
		err = l.config.Vault.Lend(ctx, nextActionSlot(id), content)
	}
	if err != nil {
		return unavailable(err)
	}
	return nil
}

// Reveal fills in the next action of an operation that requires one.
func (l *Ledger) Reveal(ctx context.Context, operation *domain.Operation) error {
	if operation.Status != domain.RequiresAction {
		return nil
	}
	content, err := l.config.Vault.Get(ctx, nextActionSlot(operation.ID))
	if errors.Is(err, vault.ErrNotFound) {
		return nil // the operation has just ended
	} else if err != nil {
		return unavailable(err)
	}
	return json.Unmarshal(content, &operation.NextAction)
}

// ReviewVault is a Chore. It deletes the tokens that a crash or a rejected request has left behind.
func (l *Ledger) ReviewVault(ctx context.Context) (more bool, err error) {
	owners, err := l.config.Vault.Review(ctx, reviewBatch)
	if err != nil {
		return false, err
	}
	return len(owners) > reviewBatch/2, forEach(owners, func(owner eventstore.ID) error { return l.discardIfDone(ctx, domain.OperationID(owner)) })
}

// discardIfDone keeps the entries of an operation that is open, or may yet be stored.
func (l *Ledger) discardIfDone(ctx context.Context, id domain.OperationID) error {
	first, err := l.journal.get(ctx, domain.EventID(id))
	if errors.Is(err, eventstore.ErrNotFound) {
		return l.config.Vault.Discard(ctx, eventstore.ID(id), orphanAge)
	} else if err != nil {
		return err
	}
	history, err := l.journal.historyFrom(ctx, first)
	if err != nil {
		return err
	}
	if operation := history.Operation(id); operation != nil && operation.Status.Open() {
		return nil
	}
	return l.config.Vault.Discard(ctx, eventstore.ID(id), 0)
}
