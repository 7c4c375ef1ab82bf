package esdb_test

import (
	"context"
	"errors"
	"runtime"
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

// together runs more callers at once than the store has clients, and returns their errors.
func together(run func(caller int) error) []error {
	errs := make([]error, 100)
	var running sync.WaitGroup
	for i := range errs {
		running.Go(func() { errs[i] = run(i) })
	}
	running.Wait()
	return errs
}

func requireGoroutines(t *testing.T, atMost int) {
	t.Helper()
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		assert.LessOrEqual(t, runtime.NumGoroutine(), atMost)
	}, patience, time.Millisecond)
}

func TestServiceResumesAfterOutagesLongerThanDiscovery(t *testing.T) {
	server := esdbtest.Start(t)
	goroutines := runtime.NumGoroutine()
	store := open(t, server.URL()+"&maxDiscoverAttempts=2&discoveryInterval=5")
	var want []eventstore.Event
	for range 3 {
		events := newEvents(100)
		send := func(caller int) error { return store.Append(t.Context(), opening(events[caller])) }
		server.Stop()
		for _, err := range together(send) {
			require.Error(t, err)
		}
		server.Restart()
		require.NoError(t, errors.Join(together(send)...))
		want = append(want, events...)
	}
	assert.ElementsMatch(t, want, history(t, store, 1000))

	store.Close()
	require.Eventually(t, func() bool { return server.Connections() == 0 }, patience, time.Millisecond)
	requireGoroutines(t, goroutines+5)
}

func TestCallersDoNotWaitOutDiscovery(t *testing.T) {
	server := esdbtest.Start(t)
	store := open(t, server.URL()+"&maxDiscoverAttempts=100000")
	server.Stop()
	for _, err := range together(func(int) error {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		_, err := store.Head(ctx)
		return err
	}) {
		require.Error(t, err)
	}
	server.Restart()
	mustAppend(t, store, opening(newEvent()))
	store.Close()
	require.Eventually(t, func() bool { return server.Connections() == 0 }, patience, time.Millisecond)
}

func TestCloseDuringAnOutageReleasesEveryCaller(t *testing.T) {
	server, store := start(t)
	server.Stop()
	var entered sync.WaitGroup
	entered.Add(100)
	go func() { entered.Wait(); store.Close() }()
	for _, err := range together(func(int) error {
		entered.Done()
		return store.Append(t.Context(), opening(newEvent()))
	}) {
		require.Error(t, err)
	}
	server.Restart()
	_, err := store.Head(t.Context())
	require.ErrorContains(t, err, "closed")
}

func TestCallsFollowTheLeader(t *testing.T) {
	for name, url := range map[string]func(*esdbtest.Server) string{
		"one address":  (*esdbtest.Server).URL,
		"gossip seeds": (*esdbtest.Server).ClusterURL,
	} {
		t.Run(name, func(t *testing.T) {
			old := esdbtest.Start(t)
			next := old.AddFollower(t)
			reader, writer := open(t, url(old)), open(t, url(old))
			next.Lead()

			a := mustAppend(t, writer, opening(newEvent()))
			storetest.RequireStream(t, reader, a.Stream, a.Events...)
		})
	}
}

func TestLostLeaderLeaksNothingThatGrows(t *testing.T) {
	for name, lose := range map[string]func(*esdbtest.Server){
		"unreachable":      (*esdbtest.Server).Stop,
		"known to be dead": (*esdbtest.Server).Die,
	} {
		t.Run(name, func(t *testing.T) {
			leader := esdbtest.Start(t)
			follower := leader.AddFollower(t)
			store := open(t, follower.URL()+"&maxDiscoverAttempts=1&discoveryInterval=0")
			goroutines := runtime.NumGoroutine()
			lose(leader)
			for range 30 {
				_, err := store.Head(t.Context())
				require.Error(t, err)
			}
			requireGoroutines(t, goroutines+10)

			follower.Lead()
			mustAppend(t, store, opening(newEvent()))
		})
	}
}

func TestBrokenReadIsNotAShortOne(t *testing.T) {
	server, store := start(t)
	a := mustAppend(t, store, opening(newEvents(3)...))
	server.BreakRead(2)
	_, err := store.Read(t.Context(), a.Stream, 0, 10)
	require.Error(t, err)
	server.BreakRead(6)
	_, err = store.Scan(t.Context(), 0, 10)
	require.Error(t, err)
	storetest.RequireStream(t, store, a.Stream, a.Events...)
}

func TestHungReadEndsAtItsDeadline(t *testing.T) {
	server, store := start(t)
	a := mustAppend(t, store, opening(newEvents(3)...))

	// A slow machine can make any call miss so short a deadline.
	var hasty *esdb.Store
	require.Eventually(t, func() bool {
		var err error
		hasty, err = esdb.Open(t.Context(), server.URL()+"&defaultDeadline=500")
		return err == nil
	}, patience, time.Millisecond)
	defer hasty.Close()

	server.HangRead(2)
	_, err := hasty.Read(t.Context(), a.Stream, 0, 10)
	require.Error(t, err)
	require.Eventually(t, func() bool {
		records, err := hasty.Read(t.Context(), a.Stream, 0, 10)
		return err == nil && len(records) == len(a.Events)
	}, patience, time.Millisecond)
}

func TestUnconfirmedWriteIsUnknown(t *testing.T) {
	server, store := start(t)
	a := opening(newEvent())
	server.BreakRead(0)
	require.ErrorIs(t, store.Append(t.Context(), a), eventstore.ErrOutcomeUnknown)
	storetest.RequireDuplicate(t, store.Append(t.Context(), a), a.Stream)
}

func TestTooManyCallsAreRefusedAtOnce(t *testing.T) {
	const inFlight, clients = 4096, 64
	server, store := start(t)
	for range clients {
		server.HangRead(0)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	errs := make(chan error, inFlight+1)
	for range cap(errs) {
		go func() { _, err := store.Head(ctx); errs <- err }()
	}
	require.ErrorIs(t, <-errs, eventstore.ErrOverloaded)
	cancel()
	for range inFlight {
		require.NotErrorIs(t, <-errs, eventstore.ErrOverloaded) // one may get through before its own context ends
	}
}
