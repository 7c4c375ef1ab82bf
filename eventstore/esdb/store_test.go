package esdb_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/eventstore"
	"daybook/eventstore/esdb"
	"daybook/eventstore/storetest"
	"daybook/test/esdbtest"
)

const (
	noStream = eventstore.NoStream
	patience = 20 * time.Second
)

var (
	to       = storetest.To
	newID    = storetest.NewID
	newEvent = storetest.NewEvent
)

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) storetest.Log { return testLog(esdbtest.URL(t)) })
}

type testLog string

func (url testLog) Connect(t *testing.T) eventstore.Store { return open(t, string(url)) }

func (testLog) Unreliable(t *testing.T) (eventstore.Store, func([]byte)) {
	server, store := start(t)
	return store, func(marker []byte) { server.LoseReply(marker) }
}

func open(t *testing.T, url string) *esdb.Store {
	t.Helper()
	store, err := esdb.Open(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(store.Close)
	return store
}

func start(t *testing.T, options ...esdbtest.Option) (*esdbtest.Server, *esdb.Store) {
	t.Helper()
	server := esdbtest.Start(t, options...)
	return server, open(t, server.URL())
}

func newEvents(n int) []eventstore.Event {
	events := make([]eventstore.Event, n)
	for i := range events {
		events[i] = newEvent()
	}
	return events
}

// opening is an append whose first event has its stream's ID.
func opening(events ...eventstore.Event) eventstore.Append {
	return to(events[0].ID, noStream, events...)
}

func mustAppend(t *testing.T, store eventstore.Store, a eventstore.Append) eventstore.Append {
	t.Helper()
	require.NoError(t, store.Append(t.Context(), a))
	return a
}

func appendLater(t *testing.T, store eventstore.Store, a eventstore.Append) <-chan error {
	result := make(chan error, 1)
	go func() { result <- store.Append(t.Context(), a) }()
	return result
}

// history scans from the start to the head.
func history(t *testing.T, store eventstore.Store, limit int) (events []eventstore.Event) {
	t.Helper()
	head, err := store.Head(t.Context())
	require.NoError(t, err)
	for after := eventstore.Position(0); after < head; {
		page, err := store.Scan(t.Context(), after, limit)
		require.NoError(t, err)
		require.Greater(t, page.Through, after)
		for _, record := range page.Records {
			events = append(events, record.Event)
		}
		after = page.Through
	}
	return events
}

func TestRacingFirstStartsAgreeOnTheIdentity(t *testing.T) {
	server := esdbtest.Start(t)
	hold := server.DelayWrite([]byte("daybook-identity"))
	var (
		slow     *esdb.Store
		err      error
		starting sync.WaitGroup
	)
	starting.Go(func() { slow, err = esdb.Open(t.Context(), server.URL()) })
	<-hold.Caught()
	quick := open(t, server.URL())
	hold.Release()
	starting.Wait()

	require.NoError(t, err)
	defer slow.Close()
	assert.Equal(t, quick.Identity(), slow.Identity())
}

func TestLogsShareAServerAndNothingElse(t *testing.T) {
	server, ours := start(t)
	theirs := open(t, server.URL()+"&log=daybook_2")
	assert.NotEqual(t, ours.Identity(), theirs.Identity())

	shared := mustAppend(t, ours, to(newID(), noStream, newEvents(2)...))
	mustAppend(t, theirs, shared)
	mustAppend(t, theirs, to(newID(), noStream, newEvents(40)...))
	assert.Equal(t, shared.Events, history(t, ours, 1))

	foreign, err := theirs.Get(t.Context(), shared.Events[0].ID)
	require.NoError(t, err)
	for _, position := range []eventstore.Position{foreign.Position, foreign.Position + 1, 1 << 40, 0, -1} {
		_, err = ours.At(t.Context(), []eventstore.Position{position})
		require.ErrorIs(t, err, eventstore.ErrNotFound, "position %d", position)
	}
}

func TestLongestAppends(t *testing.T) {
	store := open(t, esdbtest.URL(t))
	stream, events := newID(), newEvents(2*eventstore.MaxAppendEvents)
	mustAppend(t, store, to(stream, noStream, events[:eventstore.MaxAppendEvents]...))
	mustAppend(t, store, to(stream, eventstore.MaxAppendEvents-1, events[eventstore.MaxAppendEvents:]...))

	storetest.RequireStream(t, store, stream, events...)
	assert.Equal(t, events, history(t, store, 1))
	last, err := store.Get(t.Context(), events[len(events)-1].ID)
	require.NoError(t, err)
	assert.EqualValues(t, len(events)-1, last.Revision)
}

func TestZeroIDIsRefused(t *testing.T) {
	_, store := start(t)
	err := store.Append(t.Context(), to(newID(), noStream, eventstore.Event{Data: []byte("{}")}))
	require.ErrorIs(t, err, eventstore.ErrInvalidAppend)
}

// These are the figures in the manual.
func TestRequestsForEachCall(t *testing.T) {
	server, store := start(t)
	ctx, first, second := t.Context(), newEvent(), newEvent()
	for _, tc := range []struct {
		name          string
		reads, writes int
		call          func()
	}{
		{"open a namesake stream", 1, 1, func() { mustAppend(t, store, opening(first)) }},
		{"append one event", 2, 2, func() { mustAppend(t, store, to(first.ID, 0, second)) }},
		{"append three events", 5, 4, func() { mustAppend(t, store, to(first.ID, 1, newEvents(3)...)) }},
		{"get an unknown ID", 1, 0, func() { _, _ = store.Get(ctx, newID()) }},
		{"get a namesake", 1, 0, func() { _, _ = store.Get(ctx, first.ID) }},
		{"get a claimed event", 3, 0, func() { _, _ = store.Get(ctx, second.ID) }},
		{"read from 0", 1, 0, func() { _, _ = store.Read(ctx, first.ID, 0, 100) }},
		{"read from later", 2, 0, func() { _, _ = store.Read(ctx, first.ID, 1, 100) }},
		{"scan", 1, 0, func() { _, _ = store.Scan(ctx, 0, 100) }},
		{"head", 1, 0, func() { _, _ = store.Head(ctx) }},
	} {
		readsBefore, writesBefore := server.Calls()
		tc.call()
		reads, writes := server.Calls()
		assert.Equal(t, []int{tc.reads, tc.writes}, []int{reads - readsBefore, writes - writesBefore}, tc.name)
	}
}
