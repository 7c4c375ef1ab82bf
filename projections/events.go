package projections

import (
	"context"

	"daybook/eventstore/database"

	"github.com/jackc/pgx/v5"
)

// events says where each tenant's events are. Their bytes stay in the log.
var events = projection{
	name: Events, version: 1, apply: applyEvents,
	create: `
		CREATE TABLE events (
			tenant   uuid   NOT NULL,
			position bigint NOT NULL,
			type     text   NOT NULL,
			actor    text   NOT NULL,
			PRIMARY KEY (tenant, position)
		)`,
}

func applyEvents(ctx context.Context, tx pgx.Tx, batch []logged) error {
	return copyInto(ctx, tx, Events, []string{"tenant", "position", "type", "actor"}, batch, func(e *logged) []any {
		return []any{database.UUID(e.Tenant), int64(e.position), string(e.Fact.Type()), string(e.Actor)}
	})
}
