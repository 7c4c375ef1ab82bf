package esdb

import (
	"context"
	"errors"
	"fmt"
	"time"

	driver "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"daybook/eventstore"
	"daybook/eventstore/routine"
)

// maxLookPause ends the wait for a rival's write to become readable after about
// two seconds in all, which is as long as the server lets a commit take.
const maxLookPause = 1024 * time.Millisecond

// verdict is what one write request reveals.
type verdict int

const (
	// acknowledged means that the slots hold events with these IDs: ours, or a rival's.
	acknowledged verdict = iota
	// outrun means that the stream was not at the expected revision. Nothing was written.
	outrun
	// refused means that nothing was written, for a reason that the error gives.
	refused
	// unsure means that the events may be written, now or later.
	unsure
)

// write sends events once, and always for an exact revision. The error is nil if they were acknowledged.
func (s *Store) write(ctx context.Context, name string, expected eventstore.Revision, events ...driver.EventData) (verdict, error) {
	options := driver.AppendToStreamOptions{ExpectedRevision: driver.NoStream{}}
	if expected != eventstore.NoStream {
		options.ExpectedRevision = driver.Revision(uint64(expected))
	}
	result, err := call(ctx, s.pool, func(ctx context.Context, client *driver.Client) (*driver.WriteResult, error) {
		return client.AppendToStream(ctx, name, options, events...)
	})
	switch {
	case codeOf(err) == driver.ErrorCodeStreamDeleted:
		return refused, broken(name, "it has a tombstone")
	case err != nil:
		return verdictOf(err), err
	case eventstore.Revision(result.NextExpectedVersion) != expected+eventstore.Revision(len(events)):
		return refused, fmt.Errorf("%s: %w", name, errVoid)
	}
	return acknowledged, nil
}

func verdictOf(err error) verdict {
	switch codeOf(err) {
	case driver.ErrorCodeWrongExpectedVersion:
		return outrun
	case driver.ErrorCodeAccessDenied, driver.ErrorCodeUnauthenticated, driver.ErrorCodeNotLeader:
		return refused
	default:
		if errors.Is(err, errNotSent) || status.Code(err) == codes.InvalidArgument {
			return refused
		}
		return unsure
	}
}

// occupant returns the event in the slot at which a write was aimed, or nil. After the
// write was outrun it waits, because the server counts the winner before readers can see it.
func (s *Store) occupant(ctx context.Context, name string, slot eventstore.Revision, after verdict) (*driver.RecordedEvent, error) {
	for pause := time.Millisecond; ; pause *= 2 {
		c, err := s.fetchForwards(ctx, name, slot, 1)
		if err != nil || c.only() != nil || after != outrun || pause > maxLookPause {
			return c.only(), err
		}
		if !routine.Rest(ctx, pause) {
			return nil, ctx.Err()
		}
	}
}

// writeFirst opens a stream with an event whose ID is random. If a rival was first, it returns the rival's event.
func (s *Store) writeFirst(ctx context.Context, name string, ours driver.EventData) (*driver.RecordedEvent, error) {
	verdict, cause := s.write(ctx, name, eventstore.NoStream, ours)
	if verdict == acknowledged || verdict == refused {
		return nil, cause
	}
	switch stored, err := s.occupant(ctx, name, 0, verdict); {
	case err != nil:
		return nil, err
	case stored == nil:
		return nil, cause
	case stored.EventID == ours.EventID:
		return nil, nil
	default:
		return stored, nil
	}
}
