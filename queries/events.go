package queries

import (
	"cmp"
	"context"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/database"
	"daybook/projections"
)

// maxRolls bounds one reading of the list of events.
const maxRolls = 256

// EventFilter selects events. A zero field selects all.
type EventFilter struct {
	Type  domain.EventType
	Actor domain.Actor
}

func (f EventFilter) passes(event projections.Listed) bool {
	return cmp.Or(f.Type, event.Type) == event.Type && cmp.Or(f.Actor, event.Actor) == event.Actor
}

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
	if err := r.await(ctx, view, projections.Events); err != nil {
		return List[jsontext.Value]{}, err
	}
	positions, err := r.positions(ctx, view.Tenant, filter, last.Position, horizon, page.size()+1)
	if err != nil {
		return List[jsontext.Value]{}, err
	}
	return eventList(r.recordsAt(ctx, positions), page)
}

// positions finds up to limit of a tenant's events after one position, through another.
func (r *Reader) positions(
	ctx context.Context, tenant domain.TenantID, filter EventFilter, after, through eventstore.Position, limit int,
) (found []eventstore.Position, err error) {
	for most := limit/projections.RollEvents + 2; ; most = min(4*most, maxRolls) {
		rolls, err := r.rollsFrom(ctx, tenant, filter, after, most)
		if err != nil {
			return nil, err
		}
		for _, roll := range rolls {
			for event := range roll.Events() {
				if event.Position > through || len(found) == limit {
					return found, nil
				} else if event.Position > after && filter.passes(event) {
					found = append(found, event.Position)
				}
				after = max(after, event.Position)
			}
		}
		if len(rolls) < most {
			return found, nil
		}
	}
}

// rollsFrom starts with the roll on which a position is, or would be, and leaves out those that lack the filter's names.
func (r *Reader) rollsFrom(ctx context.Context, tenant domain.TenantID, filter EventFilter, from eventstore.Position, limit int) ([]projections.Roll, error) {
	names := slices.DeleteFunc([]string{string(filter.Type), string(filter.Actor)}, func(name string) bool { return name == "" })
	rows, _ := r.pool.Query(ctx, `
		SELECT low, before, names, packed FROM daybook_read.events
		WHERE tenant = $1 AND low >= (SELECT coalesce(max(low), 0) FROM daybook_read.events WHERE tenant = $1 AND low <= $2) AND names @> $3
		ORDER BY low LIMIT $4`, database.UUID(tenant), int64(from), names, limit)
	rolls, err := pgx.CollectRows(rows, pgx.RowToStructByPos[projections.Roll])
	if err != nil {
		return nil, unavailable(err)
	}
	return rolls, nil
}

var aliasShape = shape[eventstore.Position]{
	table: "daybook_read.aliases", models: []projections.Name{projections.Events},
	columns: "position", order: "position", scan: pgx.RowTo[eventstore.Position],
}

// aliased lists the events that another system knows by an ID.
func (r *Reader) aliased(ctx context.Context, view View, alias string) (List[jsontext.Value], error) {
	positions, err := aliasShape.fetch(ctx, r, of(view).equal("alias", alias), DefaultLimit)
	if err != nil {
		return List[jsontext.Value]{}, err
	}
	return eventList(r.recordsAt(ctx, positions), Page{})
}
