package esdb_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"daybook/eventstore"
	"daybook/eventstore/storetest"
	"daybook/test/esdbtest"
)

func TestCrashBetweenClaimAndAppend(t *testing.T) {
	server, crashed := start(t)
	stream, event := mustAppend(t, crashed, opening(newEvent())), newEvent()
	server.FailWrite(event.Data)
	require.ErrorIs(t, crashed.Append(t.Context(), to(stream.Stream, 0, event)), eventstore.ErrOutcomeUnknown)
	crashed.Close()

	store := open(t, server.URL())
	_, err := store.Get(t.Context(), event.ID)
	require.ErrorIs(t, err, eventstore.ErrNotFound)
	storetest.RequireDuplicate(t, store.Append(t.Context(), to(newID(), noStream, event)), event.ID)
	storetest.RequireDuplicate(t, store.Append(t.Context(), opening(event)), event.ID)

	between := mustAppend(t, store, to(stream.Stream, 0, newEvents(50)...))
	mustAppend(t, store, to(stream.Stream, 50, event))
	storetest.RequireDuplicate(t, store.Append(t.Context(), to(stream.Stream, 51, event)), event.ID)
	storetest.RequireStream(t, store, stream.Stream, append(append(stream.Events, between.Events...), event)...)
}

func TestLostReplyToAClaim(t *testing.T) {
	server, store := start(t)
	a := to(newID(), noStream, newEvent())
	server.LoseReply([]byte(a.Events[0].ID.String()))
	mustAppend(t, store, a)
}

func TestFailedClaimIsNotAnUnknownOutcome(t *testing.T) {
	server, store := start(t)
	a := to(newID(), noStream, newEvent())
	server.FailWrite([]byte(a.Events[0].ID.String()))
	err := store.Append(t.Context(), a)
	require.Error(t, err)
	require.NotErrorIs(t, err, eventstore.ErrOutcomeUnknown)
	mustAppend(t, store, a)
}

func TestRejectedAppendBindsNothing(t *testing.T) {
	store := open(t, esdbtest.URL(t))
	taken := mustAppend(t, store, opening(newEvent())).Events[0]
	beside, behind, ahead := newEvent(), newEvent(), newEvent()
	storetest.RequireDuplicate(t, store.Append(t.Context(), to(newID(), noStream, beside, taken)), taken.ID)
	require.ErrorIs(t, store.Append(t.Context(), to(taken.ID, noStream, behind)), eventstore.ErrConflict)
	require.ErrorIs(t, store.Append(t.Context(), to(taken.ID, 5, ahead)), eventstore.ErrConflict)

	mustAppend(t, store, to(newID(), noStream, beside, behind, ahead))
}

func TestNamesakeAndClaimRaceForOneSlot(t *testing.T) {
	for name, held := range map[string]int{"the claim wins": 0, "the namesake wins": 1} {
		t.Run(name, func(t *testing.T) {
			server, store := start(t)
			event := newEvent()
			rivals := []eventstore.Append{opening(event), to(newID(), noStream, event)}
			hold := server.DelayWrite([]byte("daybook-" + event.ID.String()))
			loser := appendLater(t, store, rivals[held])
			<-hold.Caught()
			mustAppend(t, store, rivals[1-held])
			hold.Release()

			storetest.RequireDuplicate(t, <-loser, event.ID)
			require.Equal(t, []eventstore.Event{event}, history(t, store, 10))
		})
	}
}

func TestStreamAndEventMayShareAnIDWithoutBeingNamesakes(t *testing.T) {
	for name, race := range map[string]func(t *testing.T, server *esdbtest.Server, store eventstore.Store, event, stream eventstore.Append){
		"the event is first": func(t *testing.T, _ *esdbtest.Server, store eventstore.Store, event, stream eventstore.Append) {
			mustAppend(t, store, event)
			mustAppend(t, store, stream)
		},
		"the stream is first": func(t *testing.T, _ *esdbtest.Server, store eventstore.Store, event, stream eventstore.Append) {
			mustAppend(t, store, stream)
			mustAppend(t, store, event)
		},
		"the event overtakes": func(t *testing.T, server *esdbtest.Server, store eventstore.Store, event, stream eventstore.Append) {
			hold := server.DelayWrite(stream.Events[0].Data)
			overtaken := appendLater(t, store, stream)
			<-hold.Caught()
			mustAppend(t, store, event)
			hold.Release()
			require.NoError(t, <-overtaken)
		},
	} {
		t.Run(name, func(t *testing.T) {
			server, store := start(t)
			shared, first, second := newEvent(), newEvent(), newEvent()
			race(t, server, store, to(newID(), noStream, shared), to(shared.ID, noStream, first))
			mustAppend(t, store, to(shared.ID, 0, second))

			storetest.RequireStream(t, store, shared.ID, first, second)
			require.ElementsMatch(t, []eventstore.Event{shared, first, second}, history(t, store, 10))
			for _, event := range []eventstore.Event{shared, first, second} {
				record, err := store.Get(t.Context(), event.ID)
				require.NoError(t, err)
				require.Equal(t, event, record.Event)
				storetest.RequireDuplicate(t, store.Append(t.Context(), opening(event, newEvent())), event.ID)
			}
		})
	}
}
