package esdb

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	driver "github.com/EventStore/EventStore-Client-Go/v4/esdb"

	"daybook/eventstore"
)

// Append implements eventstore.Store. The server cannot be asked for its
// time, so Decided is judged by this node's clock alone.
func (s *Store) Append(ctx context.Context, a eventstore.Append) error {
	if err := a.Validate(); err != nil {
		return err
	}
	return s.admit(func() error {
		err := s.store(ctx, a)
		if errors.Is(err, eventstore.ErrConflict) || errors.Is(err, eventstore.ErrUntimely) {
			// A duplicate outranks both, and may be the very event that moved the stream on.
			if taken := s.refuseTaken(ctx, a, s.lookUp); taken != nil {
				return taken
			}
		}
		return err
	})
}

func (s *Store) store(ctx context.Context, a eventstore.Append) error {
	if untimely(a) {
		return eventstore.ErrUntimely
	}
	name, err := s.prepare(ctx, a)
	if err != nil {
		return err
	}
	switch err := s.commit(ctx, name, a); {
	case !errors.Is(err, errClaimed):
		return err
	case opensNamesake(a):
		return &eventstore.DuplicateError{ID: a.Stream}
	default:
		return s.commit(ctx, s.log.second(a.Stream), a)
	}
}

// prepare binds the append's IDs to its stream, and returns the stream's name. It makes
// no claim for an append that it can see will fail, since a claim is never taken back.
func (s *Store) prepare(ctx context.Context, a eventstore.Append) (string, error) {
	if opensNamesake(a) && len(a.Events) == 1 {
		return s.log.primary(a.Stream), nil
	}
	name, last, err := s.locate(ctx, a.Stream, s.last)
	if err != nil {
		return "", err
	}
	if revisionOf(last) != a.Expected {
		return "", eventstore.ErrConflict
	}
	if len(a.Events) > 1 {
		if err := s.refuseTaken(ctx, a, s.lookUp); err != nil {
			return "", err
		}
	}
	return name, s.refuseTaken(ctx, a, s.claimFor(a))
}

// commit writes the events and then looks whose they are. A slot that holds anything else
// settles even a write whose answer was lost: that write can no longer take effect.
func (s *Store) commit(ctx context.Context, name string, a eventstore.Append) error {
	nonce := rand.Text()
	verdict, cause := s.send(ctx, name, a, nonce)
	if verdict == refused {
		return cause
	}
	stored, err := s.occupant(ctx, name, a.Expected+1, verdict)
	switch {
	case stored != nil:
		return s.checkAuthor(stored, nonce)
	case verdict == outrun:
		return cmp.Or(err, eventstore.ErrConflict)
	default:
		cause = cmp.Or(cause, err, broken(name, "it hides an event that it has acknowledged"))
		return fmt.Errorf("%w: %w", eventstore.ErrOutcomeUnknown, cause)
	}
}

// send writes the events, and abandons the request when their time is up.
func (s *Store) send(ctx context.Context, name string, a eventstore.Append, nonce string) (verdict, error) {
	if !a.Decided.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, a.Decided.Add(eventstore.MaxDelay))
		defer cancel()
	}
	verdict, err := s.write(ctx, name, a.Expected, encode(a, nonce)...)
	if errors.Is(err, errNotSent) && untimely(a) {
		return refused, eventstore.ErrUntimely
	}
	return verdict, err
}

func (s *Store) checkAuthor(stored *driver.RecordedEvent, nonce string) error {
	entry, err := s.log.decode(stored)
	if err == nil && entry.envelope.Nonce != nonce {
		return eventstore.ErrConflict
	}
	return err
}

func opensNamesake(a eventstore.Append) bool { return a.Events[0].ID == a.Stream }

func untimely(a eventstore.Append) bool {
	age := time.Since(a.Decided)
	return !a.Decided.IsZero() && (age >= eventstore.MaxDelay || age < -eventstore.MaxClockLead)
}
