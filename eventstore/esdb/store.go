// Package esdb keeps the log in EventStoreDB or KurrentDB.
//
// The server guarantees one writer for each revision of a stream, and nothing about
// event IDs. So an ID is made unique by the first slot of the stream named after it,
// which holds either the event itself or a claim that binds the ID to another stream.
// The server also acknowledges a repeated ID without looking at its data, so an
// append counts as stored only once its own nonce has been read back.
package esdb

import (
	"context"
	"errors"
	"fmt"

	driver "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"daybook/eventstore"
)

const (
	// maxInFlight bounds the calls of a Store's methods, running or waiting.
	maxInFlight = 4096
	// maxFanOut bounds the requests that one such call makes at a time.
	maxFanOut = 16
)

// ErrBrokenStream means that a stream was truncated, deleted or written by something else.
var ErrBrokenStream = errors.New("the stream has been tampered with")

// Store implements eventstore.Store.
type Store struct {
	pool     *pool
	log      logName
	identity eventstore.ID
	inFlight *semaphore.Weighted
}

var _ eventstore.Store = (*Store)(nil)

// Open connects to the log that a connection string names, and creates it if it is new.
// The string is the client's, with one more setting: log=NAME, by default "daybook".
func Open(ctx context.Context, url string) (*Store, error) {
	config, log, err := parseURL(url)
	if err != nil {
		return nil, fmt.Errorf("EventStoreDB connection string: %w", err)
	}
	s := &Store{pool: newPool(config), log: log, inFlight: semaphore.NewWeighted(maxInFlight)}
	if s.identity, err = s.establishIdentity(ctx); err != nil {
		s.Close()
		return nil, fmt.Errorf("read the log's identity: %w", err)
	}
	return s, nil
}

// establishIdentity returns the ID of the only event in the identity stream, whoever wrote it.
func (s *Store) establishIdentity(ctx context.Context) (eventstore.ID, error) {
	stored, err := s.first(ctx, s.log.identity())
	if err != nil {
		return eventstore.ID{}, err
	}
	if stored != nil {
		return eventstore.ID(stored.EventID), nil
	}
	ours := driver.EventData{EventID: uuid.New(), EventType: identityType, ContentType: driver.ContentTypeJson, Data: []byte("{}")}
	if stored, err = s.writeFirst(ctx, s.log.identity(), ours); stored != nil {
		return eventstore.ID(stored.EventID), nil
	}
	return eventstore.ID(ours.EventID), err
}

// Identity implements eventstore.Store.
func (s *Store) Identity() eventstore.ID { return s.identity }

// Close stops the store. Calls that are still waiting fail.
func (s *Store) Close() { s.pool.close() }

// admit runs one call, or refuses at once if there are too many.
func (s *Store) admit(run func() error) error {
	if !s.inFlight.TryAcquire(1) {
		return eventstore.ErrOverloaded
	}
	defer s.inFlight.Release(1)
	return run()
}

// fanOut asks about several items at a time, and returns the answers in the items' order.
// It starts no more after a failure, but lets those under way finish.
func fanOut[Item, Answer any](ctx context.Context, items []Item, ask func(context.Context, Item) (Answer, error)) ([]Answer, error) {
	answers := make([]Answer, len(items))
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(maxFanOut)
	for i, item := range items {
		group.Go(func() (err error) {
			if err = failed.Err(); err == nil {
				answers[i], err = ask(ctx, item)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return answers, nil
}
