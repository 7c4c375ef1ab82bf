package storetest

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"daybook/eventstore"
)

const rivals = 50

// race sends the appends at once, through two nodes, and returns what became of each.
func race(t *testing.T, log Log, appends []eventstore.Append) []error {
	t.Helper()
	nodes := []eventstore.Store{log.Connect(t), log.Connect(t)}
	errs, start := make([]error, len(appends)), make(chan struct{})
	var running sync.WaitGroup
	for i, a := range appends {
		running.Go(func() {
			<-start
			errs[i] = nodes[i%2].Append(t.Context(), a)
		})
	}
	close(start)
	running.Wait()
	return errs
}

// soleWinner returns the index of the only append that succeeded.
func soleWinner(t *testing.T, errs []error, checkLoser func(error)) int {
	t.Helper()
	var winners []int
	for i, err := range errs {
		if err == nil {
			winners = append(winners, i)
		} else {
			checkLoser(err)
		}
	}
	require.Len(t, winners, 1)
	return winners[0]
}

func checkRivalsForID(t *testing.T, log Log) {
	store, shared := log.Connect(t), NewID()
	for name, streamOf := range map[string]func(rival int, id eventstore.ID) eventstore.ID{
		"in its own stream":   func(_ int, id eventstore.ID) eventstore.ID { return id },
		"in one stream":       func(int, eventstore.ID) eventstore.ID { return shared },
		"in a stream of each": func(int, eventstore.ID) eventstore.ID { return NewID() },
		"in its own stream or another": func(rival int, id eventstore.ID) eventstore.ID {
			if rival%3 == 0 {
				return id
			}
			return NewID()
		},
	} {
		t.Run(name, func(t *testing.T) {
			id, appends := NewID(), make([]eventstore.Append, rivals)
			for i := range appends {
				appends[i] = To(streamOf(i, id), eventstore.NoStream, eventstore.Event{ID: id, Data: NewEvent().Data})
			}
			winner := appends[soleWinner(t, race(t, log, appends), func(err error) { RequireDuplicate(t, err, id) })]

			RequireStream(t, store, winner.Stream, winner.Events...)
			for _, a := range appends {
				if a.Stream != winner.Stream {
					RequireStream(t, store, a.Stream)
				}
			}
		})
	}
}

func checkRivalsForRevision(t *testing.T, log Log) {
	store := log.Connect(t)
	stream, events := newStream(t, store, 1)
	appends := make([]eventstore.Append, rivals)
	for i := range appends {
		appends[i] = To(stream, 0, NewEvent(), NewEvent())
	}
	winner := soleWinner(t, race(t, log, appends), func(err error) { require.ErrorIs(t, err, eventstore.ErrConflict) })
	RequireStream(t, store, stream, append(events, appends[winner].Events...)...)
}

func checkNeighbours(t *testing.T, log Log) {
	store := log.Connect(t)
	_, taken := newStream(t, store, rivals)
	var appends []eventstore.Append
	for _, event := range taken {
		appends = append(appends,
			To(NewID(), eventstore.NoStream, NewEvent()),
			To(NewID(), eventstore.NoStream, event),
			To(NewID(), 3, NewEvent()))
	}
	errs := race(t, log, appends)
	for i := 0; i < len(errs); i += 3 {
		require.NoError(t, errs[i])
		RequireStream(t, store, appends[i].Stream, appends[i].Events...)
		RequireDuplicate(t, errs[i+1], appends[i+1].Events[0].ID)
		require.ErrorIs(t, errs[i+2], eventstore.ErrConflict)
	}
}
