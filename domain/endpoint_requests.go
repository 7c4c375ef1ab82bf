package domain

import (
	"cmp"
	"slices"
	"strconv"
	"time"
)

// Bounds on how long an old secret goes on signing beside the new one.
const (
	DefaultOverlap = 24 * time.Hour
	MaxOverlap     = 7 * 24 * time.Hour
)

// EndpointRequest is decided in the stream of a tenant's endpoints.
type EndpointRequest interface {
	Keyed
	// Confidential returns what must be in the vault before the request is stored.
	Confidential() Confidential

	// apply returns the fact that states the endpoint as the request leaves it, or nil if there is nothing to do.
	apply(e Endpoint, entry VaultEntry, at Occasion) MoneyFact
}

// Confidential is the part of a request that stays out of the log.
type Confidential struct {
	URL       EndpointURL
	NewSecret bool
}

// CreateEndpoint asks for a new endpoint.
type CreateEndpoint struct {
	URL   EndpointURL `json:"url"`
	Types []EventType `json:"types,omitzero"`
}

// Scope implements Keyed.
func (CreateEndpoint) Scope() Scope { return ScopeEndpoint }

// Validate implements Keyed.
func (c CreateEndpoint) Validate() error {
	return cmp.Or(required("url", string(c.URL)), c.URL.validate())
}

// Confidential implements EndpointRequest.
func (c CreateEndpoint) Confidential() Confidential { return Confidential{URL: c.URL, NewSecret: true} }

func (c CreateEndpoint) fields(f fields) fields { return f.text("url", string(c.URL)).types(c.Types) }

// ChangeEndpoint sets what it names, and leaves the rest.
type ChangeEndpoint struct {
	URL *EndpointURL `json:"url,omitzero"`
	// Types may be empty, for every type.
	Types    *[]EventType `json:"types,omitzero"`
	Disabled *bool        `json:"disabled,omitzero"`
}

// Scope implements Keyed.
func (ChangeEndpoint) Scope() Scope { return ScopeEndpointChange }

// Validate implements Keyed.
func (c ChangeEndpoint) Validate() error {
	switch {
	case c == ChangeEndpoint{}:
		return Invalid("body", "must set url, types or disabled")
	case c.URL != nil:
		return c.URL.validate()
	}
	return nil
}

// Confidential implements EndpointRequest.
func (c ChangeEndpoint) Confidential() Confidential {
	return Confidential{URL: *cmp.Or(c.URL, new(EndpointURL))}
}

func (c ChangeEndpoint) fields(f fields) fields {
	if c.Types != nil {
		f = f.flag("types", true).types(*c.Types)
	}
	if c.Disabled != nil {
		f = f.text("disabled", strconv.FormatBool(*c.Disabled))
	}
	return f.text("url", string(c.Confidential().URL))
}

// RotateSecret gives an endpoint a new secret, and ends any earlier overlap.
type RotateSecret struct {
	OverlapSeconds *int64 `json:"overlap_seconds,omitzero"`
}

// Scope implements Keyed.
func (RotateSecret) Scope() Scope { return ScopeEndpointRotation }

// Validate implements Keyed.
func (c RotateSecret) Validate() error {
	if most := int64(MaxOverlap.Seconds()); c.seconds() < 0 || c.seconds() > most {
		return Invalid("overlap_seconds", "must be from 0 to %d", most)
	}
	return nil
}

// Confidential implements EndpointRequest.
func (RotateSecret) Confidential() Confidential { return Confidential{NewSecret: true} }

func (c RotateSecret) seconds() int64 {
	return *cmp.Or(c.OverlapSeconds, new(int64(DefaultOverlap.Seconds())))
}

func (c RotateSecret) fields(f fields) fields { return f.number("overlap_seconds", c.seconds()) }

// DeleteEndpoint ends an endpoint, and cancels its pending deliveries.
type DeleteEndpoint struct{}

// Scope implements Keyed.
func (DeleteEndpoint) Scope() Scope { return ScopeEndpointDeletion }

// Validate implements Keyed.
func (DeleteEndpoint) Validate() error { return nil }

// Confidential implements EndpointRequest.
func (DeleteEndpoint) Confidential() Confidential { return Confidential{} }

func (DeleteEndpoint) fields(f fields) fields { return f }

// EndpointGone is the system's report of a 410. It disables the endpoint, unless that has changed since the call.
type EndpointGone struct{ Revision Revision }

// Scope implements Keyed.
func (EndpointGone) Scope() Scope { return "webhook_endpoint.gone" }

// Validate implements Keyed.
func (EndpointGone) Validate() error { return nil }

// Confidential implements EndpointRequest.
func (EndpointGone) Confidential() Confidential { return Confidential{} }

func (c EndpointGone) fields(f fields) fields { return f.number("revision", int64(c.Revision)) }

func (f fields) types(types []EventType) fields {
	for _, eventType := range typeSet(types) {
		f = append(f, "type", string(eventType))
	}
	return f
}

func typeSet(types []EventType) []EventType {
	return slices.Compact(slices.Sorted(slices.Values(types)))
}
