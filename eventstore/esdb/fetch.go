package esdb

import (
	"context"
	"errors"
	"io"

	driver "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"daybook/eventstore"
)

// maxChunk bounds the events of one request.
const maxChunk = 4096

// chunk is the answer to one read request.
type chunk struct {
	events []*driver.RecordedEvent
	// missing means that the stream was never written, or is soft-deleted.
	missing bool
	// more means that the chunk ended at a limit, so further events may follow.
	more bool
}

// only returns the event of a chunk that has at most one, or nil.
func (c chunk) only() *driver.RecordedEvent {
	if len(c.events) == 0 {
		return nil
	}
	return c.events[0]
}

// grow gives the size of a walk's next chunk. A walk that stops early thus wastes little.
func grow(count int) int { return min(4*count, maxChunk) }

// fetchForwards reads a stream from a revision, and refuses it if events are missing there.
func (s *Store) fetchForwards(ctx context.Context, name string, from eventstore.Revision, count int) (chunk, error) {
	c, err := s.fetchStream(ctx, name, driver.ReadStreamOptions{From: driver.Revision(uint64(from))}, count)
	if err != nil {
		return chunk{}, err
	}
	if from == 0 && !c.missing && len(c.events) == 0 {
		return chunk{}, broken(name, "all its events are missing")
	}
	for i, e := range c.events {
		if want := from + eventstore.Revision(i); revisionOf(e) != want {
			return chunk{}, broken(name, "revision %d is missing", want)
		}
	}
	return c, nil
}

// first returns revision 0 of a stream, or nil.
func (s *Store) first(ctx context.Context, name string) (*driver.RecordedEvent, error) {
	c, err := s.fetchForwards(ctx, name, 0, 1)
	return c.only(), err
}

// last returns the newest event of a stream, or nil.
func (s *Store) last(ctx context.Context, name string) (*driver.RecordedEvent, error) {
	c, err := s.fetchStream(ctx, name, driver.ReadStreamOptions{From: driver.End{}, Direction: driver.Backwards}, 1)
	if err == nil && !c.missing && len(c.events) == 0 {
		return nil, broken(name, "all its events are missing")
	}
	return c.only(), err
}

func (s *Store) fetchStream(ctx context.Context, name string, options driver.ReadStreamOptions, count int) (chunk, error) {
	c, err := s.fetch(ctx, count, func(ctx context.Context, client *driver.Client) (*driver.ReadStream, error) {
		return client.ReadStream(ctx, name, options, uint64(count))
	})
	if codeOf(err) == driver.ErrorCodeStreamDeleted {
		return chunk{}, broken(name, "it has a tombstone")
	}
	return c, err
}

// fetchAll reads the events of every stream on the server, in the order of their commits.
func (s *Store) fetchAll(ctx context.Context, options driver.ReadAllOptions, count int) (chunk, error) {
	return s.fetch(ctx, count, func(ctx context.Context, client *driver.Client) (*driver.ReadStream, error) {
		return client.ReadAll(ctx, options, uint64(count))
	})
}

func (s *Store) fetch(ctx context.Context, count int, open request[*driver.ReadStream]) (chunk, error) {
	return call(ctx, s.pool, func(ctx context.Context, client *driver.Client) (chunk, error) {
		reader, err := open(ctx, client)
		if err != nil {
			return chunk{}, err
		}
		defer reader.Close()
		return receive(reader, count)
	})
}

// receive gives up at the first error, after which the client would report a normal end.
func receive(reader *driver.ReadStream, count int) (c chunk, _ error) {
	for size := 0; size < eventstore.PageBytes+eventstore.MaxAppendBytes; {
		resolved, err := reader.Recv()
		switch {
		case errors.Is(err, io.EOF):
			c.more = len(c.events) >= count
			return c, nil
		case isMissing(err):
			return chunk{missing: true}, nil
		case err != nil:
			return chunk{}, err
		}
		e := resolved.OriginalEvent()
		c.events, size = append(c.events, e), size+len(e.Data)
	}
	c.more = true
	return c, nil
}

// isMissing tells the server's "no such stream" message from a request that failed with
// the status NotFound, as a follower's does. The client gives both the same code.
func isMissing(err error) bool {
	return codeOf(err) == driver.ErrorCodeResourceNotFound && status.Code(err) != codes.NotFound
}
