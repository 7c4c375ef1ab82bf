package commands

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/cenkalti/backoff/v5"

	"daybook/domain"
	"daybook/eventstore"
)

const (
	readPage = 500
	// resendFor is how long an append whose outcome is unknown is sent again.
	resendFor = 4 * time.Second
)

// journal is the store in the domain's terms. Every failure to reach the store is an ErrUnavailable.
type journal struct{ store eventstore.Store }

func unavailable(cause error) error { return fmt.Errorf("%w: %w", ErrUnavailable, cause) }

func decode(record eventstore.Record) (domain.Event, error) {
	event, err := domain.Decode(record.Data)
	if err != nil {
		return domain.Event{}, fmt.Errorf("read event %s: %w", record.ID, err)
	}
	return event, nil
}

func (j journal) get(ctx context.Context, id domain.EventID) (domain.Event, error) {
	record, err := j.store.Get(ctx, eventstore.ID(id))
	if errors.Is(err, eventstore.ErrNotFound) {
		return domain.Event{}, err
	} else if err != nil {
		return domain.Event{}, unavailable(err)
	}
	return decode(record)
}

// read yields a subject's events from a revision on. An error is the last thing yielded.
func (j journal) read(ctx context.Context, subject domain.Subject, from domain.Revision) iter.Seq2[domain.Event, error] {
	return func(yield func(domain.Event, error) bool) {
		for next := eventstore.Revision(from); ; next += readPage {
			records, err := j.store.Read(ctx, subject.Stream, next, readPage)
			if err != nil {
				yield(domain.Event{}, unavailable(err))
				return
			}
			for _, record := range records {
				if event, err := decode(record); !yield(event, err) || err != nil {
					return
				}
			}
			if len(records) < readPage {
				return
			}
		}
	}
}

// has reports whether an operation is known to be stored.
func (j journal) has(ctx context.Context, id domain.OperationID) bool {
	_, err := j.store.Get(ctx, eventstore.ID(id))
	return err == nil
}

// newAppend starts an append whose first event will have this revision.
func newAppend(subject domain.Subject, revision domain.Revision, decided time.Time) eventstore.Append {
	return eventstore.Append{Stream: subject.Stream, Expected: eventstore.Revision(revision) - 1, Decided: decided}
}

func encode(events []domain.Event) ([]eventstore.Event, error) {
	encoded := make([]eventstore.Event, len(events))
	for i, event := range events {
		data, err := event.Encode()
		if err != nil {
			return nil, fmt.Errorf("encode event %s: %w", event.ID, err)
		}
		encoded[i] = eventstore.Event{ID: eventstore.ID(event.ID), Data: data, Source: &events[i]}
	}
	return encoded, nil
}

// commit ends in nil, a duplicate, a conflict or ErrUnavailable.
func (j journal) commit(ctx context.Context, a eventstore.Append) error {
	err := j.store.Append(ctx, a)
	if errors.Is(err, eventstore.ErrOutcomeUnknown) {
		err = j.resend(ctx, a)
	}
	if _, duplicate := errors.AsType[*eventstore.DuplicateError](err); err == nil || duplicate || errors.Is(err, eventstore.ErrConflict) {
		return err
	}
	return unavailable(err)
}

// record stores a fact that is a whole command.
func (j journal) record(ctx context.Context, header domain.Header, now time.Time, fact domain.Fact) (err error) {
	header.Time = domain.Instant(now)
	a := newAppend(header.Subject, header.Revision, header.Time)
	if a.Events, err = encode(domain.Record(header, fact)); err != nil {
		return err
	}
	return j.commit(ctx, a)
}

// resend learns the outcome of an append by sending it again. If it is then a duplicate
// of these very bytes, the first sending stored it.
func (j journal) resend(ctx context.Context, a eventstore.Append) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 20*time.Millisecond, 500*time.Millisecond
	_, err := backoff.Retry(ctx, func() (none struct{}, err error) {
		if err = j.store.Append(ctx, a); errors.Is(err, eventstore.ErrOutcomeUnknown) {
			return none, err
		}
		return none, backoff.Permanent(err)
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(resendFor))

	if _, duplicate := errors.AsType[*eventstore.DuplicateError](err); duplicate {
		last := a.Events[len(a.Events)-1]
		if stored, err := j.store.Get(ctx, last.ID); err == nil && bytes.Equal(stored.Data, last.Data) {
			return nil
		}
	}
	return err
}
