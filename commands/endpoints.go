package commands

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/vault"
)

// CreateEndpoint makes the webhook endpoint whose ID follows from the intent's key.
func (l *Ledger) CreateEndpoint(ctx context.Context, intent Intent, request domain.CreateEndpoint) (Result, error) {
	return l.OnEndpoint(ctx, intent, domain.EndpointID(intent.Key.Operation(intent.Tenant, request.Scope())), request)
}

// EndpointGone disables an endpoint that has answered 410, unless it has changed since.
func (l *Ledger) EndpointGone(ctx context.Context, tenant domain.TenantID, called domain.Endpoint) error {
	intent := Intent{Tenant: tenant, Actor: domain.SystemActor, Key: domain.IdempotencyKey(fmt.Sprint(called.ID, " ", called.Revision))}
	_, err := l.OnEndpoint(ctx, intent, called.ID, domain.EndpointGone{Revision: called.Revision})
	return err
}

// OnEndpoint runs a request on an endpoint. If that makes a secret, the result shows it.
func (l *Ledger) OnEndpoint(ctx context.Context, intent Intent, id domain.EndpointID, request domain.EndpointRequest) (Result, error) {
	j, err := l.accept(ctx, intent, intent.Key.Salt(id, request.Scope()), request)
	if err != nil {
		return Result{}, err
	}
	command := domain.EndpointCommand{Endpoint: id, Request: request, Entry: j.fingerprint}
	j.subject, j.command = domain.EndpointsOf(intent.Tenant), command
	if err := l.recall(ctx, j); err != nil {
		return Result{}, err
	}
	result, err := j.outcome(nil)
	if j.unsettled() {
		if err = l.confide(ctx, intent.Tenant, command); err == nil {
			result, err = l.run(ctx, j)
		}
	}
	if err != nil {
		return Result{}, err
	}
	return result, l.disclose(ctx, command, &result)
}

// confide writes the vault first, because the sender may need it the moment after the event.
func (l *Ledger) confide(ctx context.Context, tenant domain.TenantID, c domain.EndpointCommand) error {
	if !c.Creates() {
		if _, err := l.endpoint(ctx, tenant, c.Endpoint); err != nil {
			return err
		}
	}
	for slot, content := range vaultEntries(c) {
		if err := l.config.Vault.KeepFirst(ctx, slot, []byte(content)); err != nil {
			return unavailable(err)
		}
	}
	return nil
}

// vaultEntries draws a new secret each time.
func vaultEntries(c domain.EndpointCommand) map[vault.Slot]string {
	entries, confidential := make(map[vault.Slot]string), c.Request.Confidential()
	if confidential.URL != "" {
		entries[vault.Slot{Owner: eventstore.ID(c.Endpoint), Name: c.Entry.URLName()}] = string(confidential.URL)
	}
	if confidential.NewSecret {
		var random [32]byte
		rand.Read(random[:])
		entries[secretSlot(c)] = string(domain.SigningSecretOf(random))
	}
	return entries
}

func secretSlot(c domain.EndpointCommand) vault.Slot {
	return vault.Slot{Owner: eventstore.ID(c.Endpoint), Name: c.Entry.SecretName()}
}

// disclose adds the command's own secret to its result, or clears the vault of what no endpoint will use.
func (l *Ledger) disclose(ctx context.Context, c domain.EndpointCommand, result *Result) (err error) {
	switch {
	case result.Operation.Status == domain.Refused:
		for slot := range vaultEntries(c) {
			err = errors.Join(err, l.config.Vault.Forget(ctx, slot))
		}
	case result.Endpoint != nil && result.Endpoint.Status == domain.Deleted:
		err = l.config.Vault.ForgetAll(ctx, eventstore.ID(c.Endpoint))
	case c.Request.Confidential().NewSecret:
		var secret []byte
		secret, err = l.config.Vault.Get(ctx, secretSlot(c))
		result.Secret = domain.SigningSecret(secret)
	}
	if err != nil && !errors.Is(err, vault.ErrNotFound) { // a log may be moved without its vault
		return unavailable(err)
	}
	return nil
}

// endpoint returns one of the tenant's endpoints, or domain.ErrNotFound.
func (l *Ledger) endpoint(ctx context.Context, tenant domain.TenantID, id domain.EndpointID) (*domain.Endpoint, error) {
	history, err := l.journal.history(ctx, target{tenant: tenant, subject: domain.EndpointsOf(tenant)})
	if err != nil {
		return nil, err
	}
	if endpoint := history.Endpoint(id); endpoint != nil {
		return endpoint, nil
	}
	return nil, domain.ErrNotFound
}
