package esdb

import (
	"context"
	"errors"
	"fmt"

	driver "github.com/EventStore/EventStore-Client-Go/v4/esdb"

	"daybook/eventstore"
)

// Read implements eventstore.Store. It returns ErrBrokenStream
// for a stream whose revisions do not run unbroken from 0.
func (s *Store) Read(ctx context.Context, stream eventstore.ID, from eventstore.Revision, limit int) ([]eventstore.Record, error) {
	if limit <= 0 {
		return nil, nil
	}
	var records []eventstore.Record
	err := s.admit(func() error {
		return s.walk(ctx, stream, from, min(limit, maxChunk), func(r eventstore.Record) bool {
			records = append(records, r)
			return len(records) < limit
		})
	})
	if err != nil {
		return nil, fmt.Errorf("read stream %s: %w", stream, err)
	}
	return records, nil
}

// walk visits a stream's records from a revision until visit returns false. It asks for count at first.
func (s *Store) walk(ctx context.Context, stream eventstore.ID, from eventstore.Revision, count int, visit func(eventstore.Record) bool) error {
	if from <= 0 {
		err := s.walkName(ctx, s.log.primary(stream), 0, count, visit)
		if errors.Is(err, errClaimed) {
			return s.walkName(ctx, s.log.second(stream), 0, count, visit)
		}
		return err
	}
	// Only the first event shows which name the stream has, and that its start is still there.
	name, first, err := s.locate(ctx, stream, s.first)
	if first == nil {
		return err
	}
	return s.walkName(ctx, name, from, count, visit)
}

func (s *Store) walkName(ctx context.Context, name string, from eventstore.Revision, count int, visit func(eventstore.Record) bool) error {
	for ; ; count = grow(count) {
		c, err := s.fetchForwards(ctx, name, from, count)
		if err != nil {
			return err
		}
		for _, e := range c.events {
			if entry, err := s.log.decode(e); err != nil || !visit(entry.Record) {
				return err
			}
		}
		if !c.more {
			return nil
		}
		from += eventstore.Revision(len(c.events))
	}
}

// locate returns a stream's name on the server, with the event that peek finds there.
func (s *Store) locate(
	ctx context.Context, stream eventstore.ID, peek func(ctx context.Context, name string) (*driver.RecordedEvent, error),
) (string, *driver.RecordedEvent, error) {
	name := s.log.primary(stream)
	e, err := peek(ctx, name)
	if e != nil && e.EventType == claimType {
		name = s.log.second(stream)
		e, err = peek(ctx, name)
	}
	return name, e, err
}
