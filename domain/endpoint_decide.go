package domain

import (
	"slices"
	"time"
)

// EndpointCommand is a request on one endpoint, whose confidential part is in the vault under Entry.
type EndpointCommand struct {
	Endpoint EndpointID
	Request  EndpointRequest
	Entry    VaultEntry
}

// Creates reports whether the endpoint is to be a new one.
func (c EndpointCommand) Creates() bool { return c.Request.Scope() == ScopeEndpoint }

func (c EndpointCommand) decide(h *History, at Occasion) ([]MoneyFact, error) {
	before, known := h.endpoints[c.Endpoint]
	if !known && !c.Creates() {
		return nil, ErrNotFound
	}
	fact := c.Request.apply(before, c.Entry, at)
	if fact == nil {
		return nil, nil
	}
	switch step := fact.Common(); {
	case slices.ContainsFunc(step.Endpoint.Types, notCarried):
		return nil, Invalid("types", "must all be types of event that webhooks carry")
	case before.Status == Deleted:
		return refuse(step.Operation, InvalidState, "the endpoint is deleted")
	case c.Creates() && h.liveEndpoints() >= MaxEndpoints:
		return refuse(step.Operation, TooManyEndpoints, "a tenant has at most %d webhook endpoints", MaxEndpoints)
	case len(h.operations) >= MaxEndpointChanges && step.Endpoint.Status != Deleted:
		return refuse(step.Operation, TooManyOperations, "a tenant's webhook endpoints take at most %d changes", MaxEndpointChanges)
	}
	return []MoneyFact{fact}, nil
}

func (c CreateEndpoint) apply(_ Endpoint, entry VaultEntry, at Occasion) MoneyFact {
	e := Endpoint{
		ID: EndpointID(at.ID), Origin: c.URL.origin(), Types: typeSet(c.Types), Status: Enabled,
		Vault: EndpointEntries{URL: entry, Secret: entry}, CreatedAt: at.Now,
	}
	return &EndpointCreated{e.step(OperationCreateEndpoint, at)}
}

func (c ChangeEndpoint) apply(e Endpoint, entry VaultEntry, at Occasion) MoneyFact {
	if c.URL != nil {
		e.Origin, e.Vault.URL = c.URL.origin(), entry
	}
	if c.Types != nil {
		e.Types = typeSet(*c.Types)
	}
	if c.Disabled != nil {
		if e.Status = Enabled; *c.Disabled {
			e.Status = Disabled
		}
	}
	return &EndpointChanged{e.step(OperationChangeEndpoint, at)}
}

func (c RotateSecret) apply(e Endpoint, entry VaultEntry, at Occasion) MoneyFact {
	e.Vault.Secret, e.Vault.PreviousSecret, e.OverlapEndsAt = entry, e.Vault.Secret, time.Time{}
	if c.seconds() > 0 {
		e.OverlapEndsAt = at.Now.Add(time.Duration(c.seconds()) * time.Second)
	}
	return &EndpointRotated{e.step(OperationRotateSecret, at)}
}

func (DeleteEndpoint) apply(e Endpoint, _ VaultEntry, at Occasion) MoneyFact {
	e.Status = Deleted
	return &EndpointDeleted{e.step(OperationDeleteEndpoint, at)}
}

func (c EndpointGone) apply(e Endpoint, _ VaultEntry, at Occasion) MoneyFact {
	if e.Revision != c.Revision {
		return nil
	}
	e.Status = Disabled
	step := e.step(OperationChangeEndpoint, at)
	step.Operation.Reason = "the endpoint answered 410 Gone"
	return &EndpointChanged{step}
}

func (e Endpoint) step(operation OperationType, at Occasion) Step {
	e.Revision++
	return Step{Operation: Progress{ID: at.ID, Type: operation, Status: Succeeded}, Endpoint: &e}
}

// notCarried belongs to the decision, because the types change from release to release.
func notCarried(eventType EventType) bool {
	return blankFacts[eventType] == nil || eventType == ReplayRequestedType
}

// Endpoint returns one of the endpoints in the history, or nil.
func (h *History) Endpoint(id EndpointID) *Endpoint {
	if endpoint, known := h.endpoints[id]; known {
		return new(endpoint)
	}
	return nil
}

func (h *History) keepEndpoint(stated Endpoint) {
	if h.endpoints == nil {
		h.endpoints = make(map[EndpointID]Endpoint)
	}
	h.endpoints[stated.ID] = stated
}

func (h *History) liveEndpoints() (n int) {
	for _, endpoint := range h.endpoints {
		if endpoint.Status != Deleted {
			n++
		}
	}
	return n
}
