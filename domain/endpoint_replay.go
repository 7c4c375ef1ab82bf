package domain

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"time"
)

// DeliveryID names the sending of one event to one endpoint, and is made of their IDs.
type DeliveryID struct {
	Event    EventID
	Endpoint EndpointID
}

const deliveryPrefix = "whd_"

func (id DeliveryID) String() string {
	return deliveryPrefix + hex.EncodeToString(id.Event[:]) + hex.EncodeToString(id.Endpoint[:])
}

// MarshalText implements encoding.TextMarshaler.
func (id DeliveryID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *DeliveryID) UnmarshalText(text []byte) error {
	digits, ok := bytes.CutPrefix(text, []byte(deliveryPrefix))
	half := len(digits) / 2
	if !ok || decodeHex((*[16]byte)(&id.Event), digits[:half]) != nil || decodeHex((*[16]byte)(&id.Endpoint), digits[half:]) != nil {
		return errors.New("must be " + deliveryPrefix + " and 64 hexadecimal digits")
	}
	return nil
}

// Replay selects deliveries to send again: the one of an event, or else the failed ones of events in a period.
type Replay struct {
	Endpoint EndpointID `json:"endpoint_id"`
	Event    EventID    `json:"event_id,omitzero"`
	From     time.Time  `json:"from,omitzero"`
	To       time.Time  `json:"to,omitzero"`
}

// ReplayRequested records who wanted deliveries sent again, and why. It starts a stream of its own.
type ReplayRequested struct {
	Step
	Replay Replay `json:"replay"`
}

// ReplayRequestedType is the one type of event that no webhook carries.
const ReplayRequestedType = "webhook_replay.requested"

// Type implements Fact.
func (*ReplayRequested) Type() EventType { return ReplayRequestedType }

func (r Replay) requested(reason string, at Occasion) ([]MoneyFact, error) {
	operation := Progress{ID: at.ID, Type: OperationReplayWebhooks, Status: Succeeded, Reason: reason}
	return []MoneyFact{&ReplayRequested{Step{Operation: operation}, r}}, nil
}

// ReplayDelivery sends one delivery again, whatever became of it.
type ReplayDelivery struct {
	Delivery DeliveryID `json:"-"`
	Reason   string     `json:"reason"`
}

// Scope implements Keyed.
func (ReplayDelivery) Scope() Scope { return ScopeDeliveryReplay }

// Validate implements Keyed.
func (c ReplayDelivery) Validate() error { return validateReason(c.Reason) }

func (c ReplayDelivery) fields(f fields) fields {
	return f.text("delivery", c.Delivery.String()).text("reason", c.Reason)
}

func (c ReplayDelivery) decide(_ *History, at Occasion) ([]MoneyFact, error) {
	return Replay{Endpoint: c.Delivery.Endpoint, Event: c.Delivery.Event}.requested(c.Reason, at)
}

// ReplayFailures sends again what an endpoint failed to take, of the events from one time up to, but without, another.
type ReplayFailures struct {
	Endpoint EndpointID `json:"-"`
	From     time.Time  `json:"from"`
	To       time.Time  `json:"to"`
	Reason   string     `json:"reason"`
}

// Scope implements Keyed.
func (ReplayFailures) Scope() Scope { return ScopeEndpointReplay }

// Validate implements Keyed.
func (c ReplayFailures) Validate() error {
	err := cmp.Or(validateBound("from", c.From), validateBound("to", c.To), validateReason(c.Reason))
	if err == nil && !c.From.Before(c.To) {
		return Invalid("to", "must be after from")
	}
	return err
}

func validateBound(field string, bound time.Time) error {
	if year := bound.UTC().Year(); year < 1970 || year > 9999 {
		return Invalid(field, "is required, and must be in the years 1970 to 9999")
	}
	return nil
}

func (c ReplayFailures) fields(f fields) fields {
	return f.text("endpoint", c.Endpoint.String()).time("from", &c.From).time("to", &c.To).text("reason", c.Reason)
}

func (c ReplayFailures) decide(_ *History, at Occasion) ([]MoneyFact, error) {
	return Replay{Endpoint: c.Endpoint, From: Instant(c.From), To: Instant(c.To)}.requested(c.Reason, at)
}
