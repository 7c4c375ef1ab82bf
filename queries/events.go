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
	horizon, err := r.horizon(ctx, view)
	if err != nil {
		return List[jsontext.Value]{}, err
	}
	return r.events(ctx, of(view).
		between(last.Position+1, horizon).
		marked(projections.Events, "type", string(filter.Type)).
		marked(projections.Events, "actor", string(filter.Actor)), page)
}

func (r *Reader) events(ctx context.Context, s *selection, page Page) (List[jsontext.Value], error) {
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

func eventList(records []eventstore.Record, page Page) List[jsontext.Value] {
	listed := listOf(records, page, func(record eventstore.Record) Cursor { return eventCursor(record.ID) })
	events := List[jsontext.Value]{Next: listed.Next}
	for _, record := range listed.Data {
		events.Data = append(events.Data, record.Data)
	}
	return events
}
