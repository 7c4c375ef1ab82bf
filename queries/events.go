package queries

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/projections"
)

// EventFilter selects events. A zero field selects all.
type EventFilter struct {
	Type  domain.EventType
	Actor domain.Actor
}

var positionShape = shape[eventstore.Position]{model: projections.Events, columns: "position", order: "position", scan: pgx.RowTo[eventstore.Position]}

// Events lists the tenant's log in order. The ID of any of its events is a cursor.
func (r *Reader) Events(ctx context.Context, view View, filter EventFilter, page Page) (List[jsontext.Value], error) {
	last, err := r.locate(ctx, view, page.Cursor)
	if err != nil {
		return List[jsontext.Value]{}, err
	}
	s := of(view).
		where("position > ?", last.Position).
		equal("type", string(filter.Type)).
		equal("actor", string(filter.Actor))
	positions, err := positionShape.fetch(ctx, r, s, page.size()+1)
	if err != nil {
		return List[jsontext.Value]{}, err
	}
	records, err := r.store.At(ctx, positions)
	if err != nil {
		return List[jsontext.Value]{}, unavailable(err)
	}
	return eventList(records, page), nil
}

// Timeline lists a payment's events in order. It reads the log itself, and so never waits.
func (r *Reader) Timeline(ctx context.Context, view View, id domain.PaymentID, page Page) (List[jsontext.Value], error) {
	first, err := r.event(ctx, view, domain.EventID(id))
	if err != nil {
		return List[jsontext.Value]{}, err
	}
	if event, err := domain.Decode(first.Data); err != nil {
		return List[jsontext.Value]{}, err
	} else if event.Subject != id.Subject() {
		return List[jsontext.Value]{}, ErrNotFound
	}

	var next eventstore.Revision
	if last, err := r.locate(ctx, view, page.Cursor); err != nil {
		return List[jsontext.Value]{}, err
	} else if last.Stream == first.Stream {
		next = last.Revision + 1
	} else if page.Cursor != "" {
		return List[jsontext.Value]{}, errBadCursor
	}
	records, err := r.store.Read(ctx, first.Stream, next, page.size()+1)
	if err != nil {
		return List[jsontext.Value]{}, unavailable(err)
	}
	return eventList(records, page), nil
}

func eventList(records []eventstore.Record, page Page) List[jsontext.Value] {
	listed := listOf(records, page, func(record eventstore.Record) Cursor { return eventCursor(record.ID) })
	events := List[jsontext.Value]{Next: listed.Next}
	for _, record := range listed.Data {
		events.Data = append(events.Data, record.Data)
	}
	return events
}
