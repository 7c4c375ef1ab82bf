package domain

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// EventVersion is the format of the events that this release writes.
const EventVersion = 1

// ErrUnknownEvent means that a later release wrote the event. It must not be skipped.
var ErrUnknownEvent = errors.New("this release does not know the event's type or version")

var blankFacts = map[EventType]func() Fact{}

func init() {
	register[TenantCreated]()
	register[KeyCreated]()
	register[KeyRevoked]()
	register[CheckpointPublished]()
	register[CheckpointRekeyed]()
	register[BIRoleCreated]()
	register[BIRoleDropped]()
	register[ProcessorAdded]()
	register[ProcessorUpdated]()
	register[ProcessorDisabled]()
	register[WebhookReceived]()
	register[WebhookDeferred]()
	register[WebhookHandled]()
	register[PaymentCreated]()
	register[PaymentAuthorized]()
	register[PaymentDeclined]()
	register[PaymentCaptured]()
	register[PaymentVoided]()
	register[PaymentExpired]()
	register[PaymentRefunded]()
	register[RefundFailed]()
	register[RefundReversed]()
	register[OperationAccepted]()
	register[OperationAttempted]()
	register[OperationObserved]()
	register[OperationUnknown]()
	register[OperationNeedsOperator]()
	register[OperationFailed]()
	register[OperationRefused]()
	register[OperationRecorded]()
	register[DisputeOpened]()
	register[DisputeUpdated]()
	register[DisputeEndedWon]()
	register[DisputeEndedLost]()
	register[DiscrepancyRaised]()
	register[DiscrepancyResolved]()
	register[LineImported]()
	register[LineAssigned]()
	register[AccountOpened]()
	register[AccountChanged]()
	register[AdjustmentPosted]()
	register[TransferPosted]()
	register[HoldPlaced]()
	register[HoldCaptured]()
	register[HoldVoided]()
	register[HoldExpired]()
	register[PayoutAccepted]()
	register[PayoutPaid]()
	register[PayoutFailed]()
	register[PayoutReversed]()
	register[EndpointCreated]()
	register[EndpointChanged]()
	register[EndpointRotated]()
	register[EndpointDeleted]()
	register[ReplayRequested]()
}

func register[F any, Pointer interface {
	*F
	Fact
}]() {
	blank := func() Fact { return Pointer(new(F)) }
	blankFacts[blank().Type()] = blank
}

// EventTypes lists every type of event, sorted.
func EventTypes() []EventType { return slices.Sorted(maps.Keys(blankFacts)) }

// cloudEvent is the one form of an event: a structured CloudEvent. The log, NATS and
// the API all hold these same bytes. Version and Type come before Data, which lets a
// single pass read the fact.
type cloudEvent[Data any] struct {
	SpecVersion string    `json:"specversion"`
	Version     int       `json:"version"`
	Type        EventType `json:"type"`
	Header
	Data Data `json:"data"`
}

// Encode returns the bytes to store.
func (e Event) Encode() ([]byte, error) {
	return json.Marshal(&cloudEvent[Fact]{"1.0", EventVersion, e.Fact.Type(), e.Header, e.Fact}, json.Deterministic(true))
}

// Decode reads stored bytes.
func Decode(stored []byte) (Event, error) {
	var event cloudEvent[factReader]
	event.Data.envelope = &event
	if err := json.Unmarshal(stored, &event); err != nil {
		return Event{}, err
	}
	if event.Data.fact == nil {
		return Event{}, errors.New("the event has no data")
	}
	return Event{Header: event.Header, Fact: event.Data.fact}, nil
}

// Address is the part of an event that says where to publish it.
type Address struct {
	Type   EventType `json:"type"`
	Tenant TenantID  `json:"source"`
}

// DecodeAddress reads stored bytes of any type and version.
func DecodeAddress(stored []byte) (Address, error) {
	var address Address
	err := json.Unmarshal(stored, &address)
	return address, err
}

// factReader reads an event's data as the fact that the envelope has announced.
type factReader struct {
	envelope *cloudEvent[factReader]
	fact     Fact
}

func (r *factReader) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	blank, known := blankFacts[r.envelope.Type]
	if !known || r.envelope.Version != EventVersion {
		return fmt.Errorf("%w: %q, version %d", ErrUnknownEvent, r.envelope.Type, r.envelope.Version)
	}
	r.fact = blank()
	return json.UnmarshalDecode(decoder, r.fact)
}
