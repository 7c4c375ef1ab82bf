package storetest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/eventstore"
)

func checkExactRevision(t *testing.T, log Log) {
	store, ctx := log.Connect(t), t.Context()
	stream, events := newStream(t, store, 2)
	for _, expected := range []eventstore.Revision{eventstore.NoStream, 0, 2, 7} {
		require.ErrorIs(t, store.Append(ctx, To(stream, expected, NewEvent())), eventstore.ErrConflict, "expected %d", expected)
	}
	require.ErrorIs(t, store.Append(ctx, To(NewID(), 0, NewEvent())), eventstore.ErrConflict)

	namesake := eventstore.Event{ID: stream, Data: NewEvent().Data}
	require.ErrorIs(t, store.Append(ctx, To(stream, eventstore.NoStream, namesake)), eventstore.ErrConflict)

	third := NewEvent()
	require.NoError(t, store.Append(ctx, To(stream, 1, third)))
	RequireStream(t, store, stream, append(events, third)...)
}

func checkDuplicates(t *testing.T, log Log) {
	store, rival, ctx := log.Connect(t), log.Connect(t), t.Context()
	opening, later := NewEvent(), NewEvent()
	stream := opening.ID
	require.NoError(t, store.Append(ctx, To(stream, eventstore.NoStream, opening)))
	require.NoError(t, store.Append(ctx, To(stream, 0, later)))
	other, otherEvents := newStream(t, store, 1)
	changed := func(e eventstore.Event) eventstore.Event { return eventstore.Event{ID: e.ID, Data: NewEvent().Data} }

	for name, a := range map[string]eventstore.Append{
		"the same opening":               To(stream, eventstore.NoStream, opening),
		"the opening with other data":    To(stream, eventstore.NoStream, changed(opening)),
		"the same append":                To(stream, 0, later),
		"the same slot with other data":  To(stream, 0, changed(later)),
		"at a later revision":            To(stream, 1, later),
		"at a wrong revision":            To(stream, 5, later),
		"in another stream":              To(other, 0, later),
		"the opening in another stream":  To(other, 0, opening),
		"opening a stream of its own ID": To(later.ID, eventstore.NoStream, later),
	} {
		t.Run(name, func(t *testing.T) { RequireDuplicate(t, rival.Append(ctx, a), a.Events[0].ID) })
	}
	RequireStream(t, store, stream, opening, later)
	RequireStream(t, store, other, otherEvents...)
	RequireStream(t, store, later.ID)
}

func checkAtomicity(t *testing.T, log Log) {
	store, ctx := log.Connect(t), t.Context()
	_, taken := newStream(t, store, 1)
	stream, events := newStream(t, store, 1)
	before, after := NewEvent(), NewEvent()

	RequireDuplicate(t, store.Append(ctx, To(stream, 0, before, taken[0], after)), taken[0].ID)
	RequireStream(t, store, stream, events...)
	_, err := store.Get(ctx, before.ID)
	require.ErrorIs(t, err, eventstore.ErrNotFound)

	require.NoError(t, store.Append(ctx, To(stream, 0, before, after)))
	RequireStream(t, store, stream, events[0], before, after)
}

func checkRetryAfterConflict(t *testing.T, log Log) {
	store, ctx := log.Connect(t), t.Context()
	stream, events := newStream(t, store, 2)
	behind, ahead := NewEvent(), NewEvent()
	require.ErrorIs(t, store.Append(ctx, To(stream, 0, behind)), eventstore.ErrConflict)
	require.ErrorIs(t, store.Append(ctx, To(stream, 9, ahead)), eventstore.ErrConflict)

	require.NoError(t, store.Append(ctx, To(stream, 1, behind, ahead)))
	for _, event := range []eventstore.Event{behind, ahead} {
		RequireDuplicate(t, store.Append(ctx, To(stream, 3, event)), event.ID)
		record, err := store.Get(ctx, event.ID)
		require.NoError(t, err)
		assert.Equal(t, event, record.Event)
	}
	RequireStream(t, store, stream, append(events, behind, ahead)...)
}

func checkInvalidAppends(t *testing.T, log Log) {
	store, stream, event := log.Connect(t), NewID(), NewEvent()
	for name, a := range map[string]eventstore.Append{
		"no events":         To(stream, eventstore.NoStream),
		"no data":           To(stream, eventstore.NoStream, eventstore.Event{ID: NewID()}),
		"one ID twice":      To(stream, eventstore.NoStream, event, event),
		"too large":         To(stream, eventstore.NoStream, padded(eventstore.MaxAppendBytes)),
		"negative revision": To(stream, -2, event),
		"a late namesake":   To(event.ID, 0, event),
	} {
		require.ErrorIs(t, store.Append(t.Context(), a), eventstore.ErrInvalidAppend, name)
	}
	RequireStream(t, store, stream)
}

func checkLateAppend(t *testing.T, log Log) {
	store, a := log.Connect(t), To(NewID(), eventstore.NoStream, NewEvent())
	a.Decided = time.Now().Add(-eventstore.MaxDelay - time.Second)
	require.ErrorIs(t, store.Append(t.Context(), a), eventstore.ErrUntimely)
	RequireStream(t, store, a.Stream)

	a.Decided = time.Now()
	require.NoError(t, store.Append(t.Context(), a))
}

func checkLostReply(t *testing.T, log Log) {
	store, loseReply := log.Unreliable(t)
	stream, events := newStream(t, store, 1)
	event := NewEvent()

	loseReply(event.Data)
	// A store may find out by itself that its write took effect.
	if err := store.Append(t.Context(), To(stream, 0, event)); err != nil {
		require.ErrorIs(t, err, eventstore.ErrOutcomeUnknown)
	}
	RequireDuplicate(t, store.Append(t.Context(), To(stream, 0, event)), event.ID)
	RequireDuplicate(t, store.Append(t.Context(), To(stream, 1, event)), event.ID)
	RequireStream(t, store, stream, events[0], event)
}
