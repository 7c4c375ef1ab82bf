package queries

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"daybook/domain"
	"daybook/eventstore"
)

// openingEvent is a payment's or a debit's first. A debit's is in its account's stream.
func openingEvent(subject domain.Subject) domain.EventID {
	if subject.IsDebit() {
		return domain.Companion(subject.Stream)
	}
	return subject.Stream
}

// about returns one of the tenant's events, and what it is about.
func (r *Reader) about(ctx context.Context, view View, id domain.EventID) (eventstore.Record, domain.Subject, error) {
	record, err := r.event(ctx, view, id)
	if err != nil {
		return record, domain.Subject{}, err
	}
	event, err := domain.Decode(record.Data)
	if fact, ok := event.Fact.(domain.MoneyFact); ok {
		return record, fact.Common().About(event.Header), nil
	}
	return record, event.Subject, err
}

// Timeline lists a payment's or a debit's events in order. It reads the log itself, and so never waits.
func (r *Reader) Timeline(ctx context.Context, view View, of domain.Subject, page Page) (List[jsontext.Value], error) {
	first, subject, err := r.about(ctx, view, openingEvent(of))
	if err != nil {
		return List[jsontext.Value]{}, err
	} else if subject != of {
		return List[jsontext.Value]{}, ErrNotFound
	}
	last, err := r.locate(ctx, view, page.Cursor)
	if err != nil {
		return List[jsontext.Value]{}, err
	}
	var (
		opening []eventstore.Record
		next    eventstore.Revision
	)
	switch {
	case page.Cursor == "" && of.IsDebit():
		opening = append(opening, first)
	case last.Stream == of.Stream:
		next = last.Revision + 1
	case page.Cursor != "" && last.ID != first.ID:
		return List[jsontext.Value]{}, errBadCursor
	}
	return eventList(r.recordsFrom(ctx, of.Stream, next, opening...), page)
}

// positionsFrom finds an event and the others about the same thing, so the log's index by stream serves the journal too.
func (r *Reader) positionsFrom(ctx context.Context, view View, id domain.EventID) ([]int64, error) {
	first, subject, err := r.about(ctx, view, id)
	if errors.Is(err, ErrNotFound) {
		return []int64{}, nil
	}
	positions := []int64{int64(first.Position)}
	if err != nil || subject.IsAccount() {
		return positions, err
	}
	for record, err := range r.recordsFrom(ctx, subject.Stream, 0) {
		if err != nil {
			return nil, err
		}
		positions = append(positions, int64(record.Position))
	}
	return positions, nil
}
