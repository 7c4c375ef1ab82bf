package esdb_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/eventstore"
	"daybook/eventstore/storetest"
	"daybook/test/esdbtest"
)

var impatient = esdbtest.WithCommitTimeout(20 * time.Millisecond)

func TestLateWriteCommitsBeforeItsRetry(t *testing.T) {
	server, store := start(t, impatient)
	a := to(newID(), noStream, newEvent())
	hold := server.DelayWrite(a.Events[0].Data)
	require.ErrorIs(t, store.Append(t.Context(), a), eventstore.ErrOutcomeUnknown)
	hold.Release()

	storetest.RequireDuplicate(t, store.Append(t.Context(), a), a.Events[0].ID)
	assert.Equal(t, a.Events, history(t, store, 10))
}

func TestLateWriteArrivesAfterItsRetry(t *testing.T) {
	server, store := start(t, impatient)
	stream, event, other := newID(), newEvent(), newEvent()
	hold := server.DelayWrite(event.Data)
	require.ErrorIs(t, store.Append(t.Context(), to(stream, noStream, event)), eventstore.ErrOutcomeUnknown)

	mustAppend(t, store, to(stream, noStream, other))
	mustAppend(t, store, to(stream, 0, event))
	hold.Release()
	assert.Equal(t, []eventstore.Event{other, event}, history(t, store, 10))
}

func TestEchoOfARivalIsNotSuccess(t *testing.T) {
	server, store := start(t)
	a := to(newID(), noStream, newEvent())
	hold := server.DelayWrite(a.Events[0].Data)
	echoed := appendLater(t, store, a)
	<-hold.Caught()
	mustAppend(t, store, a)
	hold.Release()
	storetest.RequireDuplicate(t, <-echoed, a.Events[0].ID)
}

func TestDroppedReplayIsUnknownUntilItsOriginalShows(t *testing.T) {
	server, store := start(t, impatient)
	a := opening(newEvent())
	hold := server.StallWrite(a.Events[0].Data)
	for range 2 {
		require.ErrorIs(t, store.Append(t.Context(), a), eventstore.ErrOutcomeUnknown)
	}
	hold.Release()
	storetest.RequireDuplicate(t, store.Append(t.Context(), a), a.Stream)
}

func TestLoserWaitsToSeeTheWinner(t *testing.T) {
	server, store := start(t, esdbtest.WithCommitTimeout(patience))
	event := newEvent()
	hold := server.StallWrite(event.Data)
	winner := appendLater(t, store, opening(event))
	<-hold.Caught()

	before, _ := server.Calls()
	loser := appendLater(t, store, to(newID(), noStream, event))
	require.Eventually(t, func() bool { reads, _ := server.Calls(); return reads > before+2 }, patience, time.Millisecond)
	hold.Release()
	require.NoError(t, <-winner)
	storetest.RequireDuplicate(t, <-loser, event.ID)
}

func TestFollowerDoesNotPassASlowWriter(t *testing.T) {
	server, store := start(t, impatient)
	slow, quick := opening(newEvents(3)...), opening(newEvent())
	hold := server.StallWrite(slow.Events[0].Data)
	require.ErrorIs(t, store.Append(t.Context(), slow), eventstore.ErrOutcomeUnknown)
	require.ErrorIs(t, store.Append(t.Context(), quick), eventstore.ErrOutcomeUnknown)

	early, err := store.Scan(t.Context(), 0, 10)
	require.NoError(t, err)
	require.Empty(t, early.Records)
	hold.Release()

	page, err := store.Scan(t.Context(), early.Through, 1)
	require.NoError(t, err)
	assert.Len(t, page.Records, 3)
	assert.Equal(t, append(slow.Events, quick.Events...), history(t, store, 1))
}

// lastMinute holds back the write that carries the marker, of an append whose time is nearly up.
// If a slow machine uses that time up before the write arrives, it sends the append again with more.
func lastMinute(t *testing.T, server *esdbtest.Server, store eventstore.Store, a *eventstore.Append, marker []byte) (*esdbtest.Hold, <-chan error) {
	t.Helper()
	hold := server.DelayWrite(marker)
	for left := 500 * time.Millisecond; ; left *= 2 {
		require.Less(t, left, patience)
		a.Decided = time.Now().Add(left - eventstore.MaxDelay)
		result := appendLater(t, store, *a)
		select {
		case <-hold.Caught():
			return hold, result
		case err := <-result:
			require.Error(t, err)
		}
	}
}

func TestTimeRunsOutWhileClaiming(t *testing.T) {
	server, store := start(t, esdbtest.WithCommitTimeout(patience))
	a := to(newID(), noStream, newEvent())
	hold, result := lastMinute(t, server, store, &a, []byte(a.Events[0].ID.String()))
	require.Eventually(t, func() bool { return time.Since(a.Decided) > eventstore.MaxDelay }, patience, time.Millisecond)
	hold.Release()

	require.ErrorIs(t, <-result, eventstore.ErrUntimely)
	assert.Empty(t, history(t, store, 10))
}

func TestSendEndsWithItsTime(t *testing.T) {
	server := esdbtest.Start(t, esdbtest.WithCommitTimeout(time.Hour))
	store, a := open(t, server.URL()+"&defaultDeadline=3600000"), opening(newEvent())
	_, result := lastMinute(t, server, store, &a, a.Events[0].Data)

	select {
	case err := <-result:
		require.ErrorIs(t, err, eventstore.ErrOutcomeUnknown)
	case <-time.After(patience):
		require.FailNow(t, "the send has outlived its time")
	}
}

func TestUntimelyAppends(t *testing.T) {
	_, store := start(t)
	stored, early := mustAppend(t, store, opening(newEvent())), opening(newEvent())
	stored.Decided, early.Decided = time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	storetest.RequireDuplicate(t, store.Append(t.Context(), stored), stored.Stream)
	require.ErrorIs(t, store.Append(t.Context(), early), eventstore.ErrUntimely)
}
