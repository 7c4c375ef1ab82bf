// Package eventstore is the contract of Daybook's log. The log holds opaque
// events in streams, and guarantees two things on which everything else rests:
// an event ID is stored once, and a stream's revision has one writer.
package eventstore

import (
	"context"
	"time"

	"github.com/google/uuid"
)

// ID names an event, a stream or a log. A stream may share the ID of its first event.
type ID [16]byte

func (id ID) String() string { return uuid.UUID(id).String() }

// Revision numbers the events of one stream, from 0 and without gaps.
type Revision int64

// NoStream is the revision of a stream that has no events.
const NoStream Revision = -1

// Position orders all the events of a log by commit. It is above zero, may
// have gaps, and means nothing in another log.
type Position int64

// Event is what a writer stores. Data is kept byte for byte.
type Event struct {
	ID   ID
	Data []byte
	// Source, if set, is what Data was encoded from. A scan in the writer's own process
	// may hand it back, which saves decoding. Neither may change once it is appended.
	Source Encoder
}

// Encoder is an event as its writer knows it.
type Encoder interface{ Encode() ([]byte, error) }

// Record is an event with its place in the log.
type Record struct {
	Event
	Stream   ID
	Revision Revision
	Position Position
}

// Append asks to add events to the end of a stream, all or none.
type Append struct {
	Stream ID
	// Expected is the revision on which the writer decided.
	Expected Revision
	Events   []Event
	// Decided is the time written in the events. The store refuses an append that
	// arrives more than MaxDelay after it, so that the recent past soon stops changing.
	// It is zero for events that are meant to be old, such as an imported history.
	Decided time.Time
}

// Page is a run of the log that holds only whole appends.
type Page struct {
	Records []Record
	// Through is where the next scan starts. It may lie beyond the last record,
	// and is the scan's own start when there was nothing to pass.
	Through Position
	// AtHead is set if the store could tell that no event acknowledged before the scan lies beyond the page.
	AtHead bool
}

// Store is a log. Every read reflects every append acknowledged before it began.
// Package storetest holds the suite that an implementation must pass.
type Store interface {
	// Identity is random and fixed for the life of the log.
	Identity() ID

	// Append returns nil once the events are durable. It stores nothing and
	// returns a *DuplicateError if one of their IDs is taken, and otherwise
	// ErrConflict unless the stream is exactly at the expected revision. After
	// ErrOutcomeUnknown the events may be stored, now or later, and the same
	// append is safe to send again. No other error leaves anything stored.
	Append(ctx context.Context, a Append) error

	// Get returns the event with this ID, in whatever stream, or ErrNotFound.
	Get(ctx context.Context, id ID) (Record, error)

	// Read returns up to limit events of a stream, starting at revision from.
	// A stream that does not exist has none.
	Read(ctx context.Context, stream ID, from Revision, limit int) ([]Record, error)

	// Scan returns the events after a position. It ends with the append that reaches
	// limit events or PageBytes of data. No event ever appears behind a page's end.
	Scan(ctx context.Context, after Position, limit int) (Page, error)

	// At returns the events at positions that Scan has reported, in the order given,
	// or ErrNotFound if one of them holds none.
	At(ctx context.Context, positions []Position) ([]Record, error)

	// Head is at or after every acknowledged event, and repeated scans reach it.
	Head(ctx context.Context) (Position, error)
}
