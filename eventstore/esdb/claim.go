package esdb

import (
	"context"
	"encoding/json"
	"fmt"
	"math"

	driver "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"github.com/google/uuid"

	"daybook/eventstore"
)

// firstSearch is the size of the first chunk in a search for claimed events, which are seldom far off.
const firstSearch = 8

// binding is what holds an ID. The zero value is that of a free ID.
type binding struct {
	// namesake is the event itself, if it opened the stream of its own ID.
	namesake *eventstore.Record
	claim    *claim
}

// binder returns the binding that an event's ID had before it was called.
type binder func(context.Context, eventstore.Event) (binding, error)

// Get implements eventstore.Store.
func (s *Store) Get(ctx context.Context, id eventstore.ID) (record eventstore.Record, err error) {
	err = s.admit(func() (err error) { record, err = s.get(ctx, id); return err })
	return record, err
}

func (s *Store) get(ctx context.Context, id eventstore.ID) (eventstore.Record, error) {
	b, err := s.lookUp(ctx, eventstore.Event{ID: id})
	switch {
	case err != nil:
		return eventstore.Record{}, fmt.Errorf("get event %s: %w", id, err)
	case b.namesake != nil:
		return *b.namesake, nil
	case b.claim == nil:
		return eventstore.Record{}, eventstore.ErrNotFound
	}
	found, err := s.search(ctx, eventstore.ID(b.claim.Stream), map[eventstore.ID]claim{id: *b.claim})
	if err != nil {
		return eventstore.Record{}, fmt.Errorf("get event %s: %w", id, err)
	}
	if record, ok := found[id]; ok {
		return record, nil
	}
	return eventstore.Record{}, eventstore.ErrNotFound
}

// lookUp is the binder that only reads.
func (s *Store) lookUp(ctx context.Context, event eventstore.Event) (binding, error) {
	return s.resolve(event.ID, func(name string) (*driver.RecordedEvent, error) { return s.first(ctx, name) })
}

// claimFor returns the binder that claims free IDs for an append, whose stream was just seen at the expected revision.
func (s *Store) claimFor(a eventstore.Append) binder {
	ours := claim{Stream: uuid.UUID(a.Stream), From: a.Expected + 1}
	return func(ctx context.Context, event eventstore.Event) (binding, error) {
		if event.ID == a.Stream {
			return binding{}, nil
		}
		return s.resolve(event.ID, func(name string) (*driver.RecordedEvent, error) { return s.writeFirst(ctx, name, ours.event()) })
	}
}

// resolve tries an ID's names in turn. Visit returns the event that already opens a name, or nil.
func (s *Store) resolve(id eventstore.ID, visit func(name string) (*driver.RecordedEvent, error)) (binding, error) {
	for _, name := range []string{s.log.primary(id), s.log.second(id)} {
		switch e, err := visit(name); {
		case e == nil:
			return binding{}, err
		case e.EventType == claimType:
			return decodeClaim(e)
		case eventstore.ID(e.EventID) == id:
			entry, err := s.log.decode(e)
			return binding{namesake: &entry.Record}, err
		}
	}
	return binding{}, broken(s.log.second(id), "it should hold a claim")
}

func decodeClaim(e *driver.RecordedEvent) (binding, error) {
	c := new(claim)
	if err := json.Unmarshal(e.Data, c); err != nil || c.From < 0 {
		return binding{}, broken(e.StreamID, "its claim is unreadable")
	}
	return binding{claim: c}, nil
}

// refuseTaken returns a DuplicateError for the first of an append's IDs that is stored or bound
// to another stream. A claim for the same stream locks nothing: anyone may finish what it began.
func (s *Store) refuseTaken(ctx context.Context, a eventstore.Append, bind binder) error {
	bindings, err := fanOut(ctx, a.Events, bind)
	if err != nil {
		return err
	}
	here := make(map[eventstore.ID]claim)
	for i, b := range bindings {
		if b.claim != nil && eventstore.ID(b.claim.Stream) == a.Stream {
			here[a.Events[i].ID] = *b.claim
		}
	}
	found, err := s.search(ctx, a.Stream, here)
	if err != nil {
		return err
	}
	for i, event := range a.Events {
		_, claimedHere := here[event.ID]
		if _, stored := found[event.ID]; stored || (bindings[i] != binding{} && !claimedHere) {
			return &eventstore.DuplicateError{ID: event.ID}
		}
	}
	return nil
}

// search returns those of the events claimed for a stream that it holds.
func (s *Store) search(ctx context.Context, stream eventstore.ID, claims map[eventstore.ID]claim) (map[eventstore.ID]eventstore.Record, error) {
	if len(claims) == 0 {
		return nil, nil
	}
	from := eventstore.Revision(math.MaxInt64)
	for _, c := range claims {
		from = min(from, c.From)
	}
	found := make(map[eventstore.ID]eventstore.Record, len(claims))
	err := s.walk(ctx, stream, from, max(firstSearch, len(claims)), func(r eventstore.Record) bool {
		if _, wanted := claims[r.ID]; wanted {
			found[r.ID] = r
		}
		return len(found) < len(claims)
	})
	return found, err
}
