package projections

import (
	"context"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore/database"
)

// events says where each tenant's events are. Their bytes stay in the log.
var events = projection{
	name: Events, version: 2, apply: applyEvents,
	create: `
		CREATE TABLE events (
			tenant   uuid   NOT NULL,
			position bigint NOT NULL,
			type     text   NOT NULL,
			actor    text   NOT NULL,
			alias    text,
			PRIMARY KEY (tenant, position)
		);
		CREATE INDEX ON events (tenant, alias, position) WHERE alias IS NOT NULL`,
}

func applyEvents(ctx context.Context, tx pgx.Tx, batch []logged) error {
	return copyInto(ctx, tx, Events, []string{"tenant", "position", "type", "actor", "alias"}, batch, func(e *logged) []any {
		return []any{database.UUID(e.Tenant), int64(e.position), string(e.Fact.Type()), string(e.Actor), textOrNull(aliasOf(e.Fact))}
	})
}

// aliasOf is the ID by which another system knows an event, and a search finds it.
func aliasOf(fact domain.Fact) string {
	if received, ok := fact.(*domain.WebhookReceived); ok {
		return received.WebhookID
	}
	return ""
}
