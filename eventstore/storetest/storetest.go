// Package storetest is the contract of eventstore.Store as tests. Every store passes it unchanged.
package storetest

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"daybook/eventstore"
)

// Log is one log under test. It may hold other tests' events, and gain more meanwhile.
type Log interface {
	// Connect returns another node's store on the log.
	Connect(t *testing.T) eventstore.Store
	// Unreliable returns a store, and a function after which the reply to the
	// next write that carries marker is lost, although the write takes effect.
	Unreliable(t *testing.T) (store eventstore.Store, loseReply func(marker []byte))
}

// Run checks the store whose logs open makes.
func Run(t *testing.T, open func(*testing.T) Log) {
	for name, check := range map[string]func(*testing.T, Log){
		"events come back byte for byte":                checkRoundTrip,
		"a stream is read in ranges":                    checkRanges,
		"the identity is the same on every node":        checkIdentity,
		"the revision must match exactly":               checkExactRevision,
		"an ID is stored once":                          checkDuplicates,
		"an append is all or nothing":                   checkAtomicity,
		"an ID that met a conflict can be stored later": checkRetryAfterConflict,
		"an invalid append is refused":                  checkInvalidAppends,
		"a late append is refused":                      checkLateAppend,
		"one of 50 rivals for an ID wins":               checkRivalsForID,
		"one of 50 rivals for a revision wins":          checkRivalsForRevision,
		"a rejection spares its neighbours":             checkNeighbours,
		"an append whose reply is lost is stored once":  checkLostReply,
		"a follower sees every append, whole, in order": checkFollower,
		"a page of large events ends early":             checkPageBytes,
	} {
		t.Run(name, func(t *testing.T) { t.Parallel(); check(t, open(t)) })
	}
}

// NewID returns a random ID.
func NewID() eventstore.ID { return eventstore.ID(uuid.New()) }

// NewEvent returns an event whose ID and data no other has.
func NewEvent() eventstore.Event {
	return eventstore.Event{ID: NewID(), Data: []byte(`{"nonce":"` + uuid.NewString() + `"}`)}
}

// To returns an append of events to a stream.
func To(stream eventstore.ID, expected eventstore.Revision, events ...eventstore.Event) eventstore.Append {
	return eventstore.Append{Stream: stream, Expected: expected, Events: events}
}

// newStream stores a stream of the given length.
func newStream(t *testing.T, store eventstore.Store, length int) (eventstore.ID, []eventstore.Event) {
	t.Helper()
	stream, events := NewID(), make([]eventstore.Event, length)
	for i := range events {
		events[i] = NewEvent()
	}
	require.NoError(t, store.Append(t.Context(), To(stream, eventstore.NoStream, events...)))
	return stream, events
}

// RequireStream fails the test unless the stream holds exactly these events.
func RequireStream(t *testing.T, store eventstore.Store, stream eventstore.ID, want ...eventstore.Event) {
	t.Helper()
	records, err := store.Read(t.Context(), stream, 0, len(want)+1)
	require.NoError(t, err)
	require.Len(t, records, len(want))
	for i, record := range records {
		require.Equal(t, want[i], record.Event)
		require.Equal(t, stream, record.Stream)
		require.Equal(t, eventstore.Revision(i), record.Revision)
	}
}

// RequireDuplicate fails the test unless err says that this ID is taken.
func RequireDuplicate(t *testing.T, err error, id eventstore.ID) {
	t.Helper()
	var duplicate *eventstore.DuplicateError
	require.ErrorAs(t, err, &duplicate)
	require.Equal(t, id, duplicate.ID)
}
