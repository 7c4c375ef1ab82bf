package esdb

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	driver "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"github.com/google/uuid"

	"daybook/eventstore"
)

// The server's event types. Like the names and the JSON below, they may never change.
const (
	eventType    = "DaybookEvent"
	claimType    = "DaybookClaim"
	identityType = "DaybookIdentity"

	secondSuffix = "-2"
)

var (
	// errClaimed means that a name is held by a claim, so the stream of that ID has the second name.
	errClaimed = errors.New("the name is held by a claim")
	// errVoid marks an event that reopened a deleted stream. Its append was refused, so it is not part of the log.
	errVoid = fmt.Errorf("%w: an event was written after a deletion", ErrBrokenStream)
)

// logName begins the names of a log's streams. It has no hyphen, so no log's prefix is another's.
type logName string

func (l logName) identity() string { return string(l) + "-identity" }

// primary is the name of both the stream with this ID and the claim on it. Whichever
// is written first keeps it, and the other takes the second name. An event that opens
// its namesake stream thus competes with a claim on its ID for one and the same slot.
func (l logName) primary(id eventstore.ID) string { return string(l) + "-" + id.String() }
func (l logName) second(id eventstore.ID) string  { return l.primary(id) + secondSuffix }

// streamOf returns the stream of an event, unless it is a claim, a system event or another log's.
func (l logName) streamOf(e *driver.RecordedEvent) (_ eventstore.ID, ours bool) {
	name, ours := strings.CutPrefix(e.StreamID, string(l)+"-")
	if !ours || e.EventType != eventType {
		return eventstore.ID{}, false
	}
	id, err := uuid.Parse(strings.TrimSuffix(name, secondSuffix))
	return eventstore.ID(id), err == nil
}

// envelope is an event's metadata on the server.
type envelope struct {
	// Nonce is new for each call of Append, and tells its events from a rival's with the same IDs.
	Nonce string `json:"nonce"`
	// Revision is where the event was meant to go. On a deleted stream the server puts it elsewhere.
	Revision eventstore.Revision `json:"revision"`
	// Closes marks the last event of an append, which the server does not.
	Closes bool `json:"closes,omitempty"`
}

// entry is a decoded event.
type entry struct {
	eventstore.Record
	envelope envelope
}

func encode(a eventstore.Append, nonce string) []driver.EventData {
	events := make([]driver.EventData, len(a.Events))
	for i, event := range a.Events {
		events[i] = driver.EventData{
			EventID: uuid.UUID(event.ID), EventType: eventType, ContentType: driver.ContentTypeJson, Data: event.Data,
			Metadata: marshal(envelope{nonce, a.Expected + 1 + eventstore.Revision(i), i == len(a.Events)-1}),
		}
	}
	return events
}

func (l logName) decode(e *driver.RecordedEvent) (entry, error) {
	stream, ours := l.streamOf(e)
	decoded := entry{Record: eventstore.Record{
		Event:  eventstore.Event{ID: eventstore.ID(e.EventID), Data: e.Data},
		Stream: stream, Revision: revisionOf(e), Position: positionOf(e),
	}}
	switch {
	case e.EventType == claimType:
		return entry{}, errClaimed
	case !ours || json.Unmarshal(e.UserMetadata, &decoded.envelope) != nil:
		return entry{}, broken(e.StreamID, "revision %d is not Daybook's", e.EventNumber)
	case decoded.envelope.Revision != decoded.Revision:
		return entry{}, fmt.Errorf("%s: %w", e.StreamID, errVoid)
	}
	return decoded, nil
}

// claim is the data of a claim event.
type claim struct {
	Stream uuid.UUID `json:"stream"`
	// From is the stream's next revision as read just before the claim was written. The
	// event can be stored only after the claim, so it is there or later, or nowhere.
	From eventstore.Revision `json:"from"`
}

// event has a random ID, so the server cannot take it for a replay of a rival's claim.
func (c claim) event() driver.EventData {
	return driver.EventData{EventID: uuid.New(), EventType: claimType, ContentType: driver.ContentTypeJson, Data: marshal(c)}
}

func marshal[T envelope | claim](value T) []byte {
	data, _ := json.Marshal(value) // Neither type can fail.
	return data
}

// revisionOf is NoStream for nil.
func revisionOf(e *driver.RecordedEvent) eventstore.Revision {
	if e == nil {
		return eventstore.NoStream
	}
	return eventstore.Revision(e.EventNumber)
}

// positionOf needs only the commit position: for all that is written over gRPC, the prepare position equals it.
func positionOf(e *driver.RecordedEvent) eventstore.Position {
	return eventstore.Position(e.Position.Commit)
}

func broken(name, format string, args ...any) error {
	return fmt.Errorf("%s: %w: %s", name, ErrBrokenStream, fmt.Sprintf(format, args...))
}
