package domain

import (
	"strconv"
	"time"
)

// EventType is the public name of a kind of fact.
type EventType string

// Fact is what an event says happened.
type Fact interface{ Type() EventType }

// Actor is who caused an event: an API key's name, an operator or the system.
type Actor string

// SystemActor causes the events that nobody asked for, such as an expiry.
const SystemActor Actor = "system"

// Revision numbers the events of one subject from 0.
type Revision int64

// Header is what every event says about itself.
type Header struct {
	ID       EventID   `json:"id"`
	Tenant   TenantID  `json:"source"`
	Subject  Subject   `json:"subject"`
	Revision Revision  `json:"revision"`
	Time     time.Time `json:"time"`
	Actor    Actor     `json:"actor"`
	// Fingerprint is set on the first event of a command that has an idempotency key.
	Fingerprint Fingerprint `json:"fingerprint,omitzero"`
	// Last marks a command's last event. State is whole only after such an event.
	Last bool `json:"last,omitzero"`
}

// Event is a fact with its header.
type Event struct {
	Header
	Fact Fact
}

// Instant returns t as events hold it: in UTC, to the microsecond that PostgreSQL keeps.
func Instant(t time.Time) time.Time { return t.UTC().Truncate(time.Microsecond) }

// Record turns the facts of one command into events. The first gets the header as it
// is; the others follow it, with IDs derived from the first one's.
func Record[F Fact](first Header, facts ...F) []Event {
	events := make([]Event, len(facts))
	for i, fact := range facts {
		header := first
		if i > 0 {
			header.ID = deriveID(string(first.ID[:]), strconv.Itoa(i))
			header.Revision += Revision(i)
			header.Fingerprint = Fingerprint{}
		}
		header.Last = i == len(facts)-1
		events[i] = Event{Header: header, Fact: fact}
	}
	return events
}
