package webhooks

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/database"
	"daybook/projections"
)

// failingFor is how long a failed step speaks for the intake. It spans the pause before the next.
const failingFor = 5 * time.Second

type failure struct {
	err error
	at  time.Time
}

// Lag returns how many positions of the log wait to be made into deliveries. It fails while this node's steps do.
func (in *Intake) Lag(ctx context.Context) (eventstore.Position, error) {
	if last := in.failed.Load(); last != nil && time.Since(last.at) < failingFor {
		return 0, last.err
	}
	cursor, err := in.cursor(ctx)
	if err != nil {
		return 0, err
	}
	routes, _, err := projections.ReadRoutes(ctx, in.pool, cursor)
	if err != nil || len(routes) == 0 {
		return 0, err
	}
	head, err := in.store.Head(ctx)
	return head - max(cursor, earliest(routes)), err
}

// Overdue returns the longest that a delivery to an enabled endpoint has been due. It reads one index entry for each endpoint.
func (in *Intake) Overdue(ctx context.Context) (overdue time.Duration, err error) {
	head, err := in.store.Head(ctx)
	if err != nil {
		return 0, err
	}
	routes, _, err := projections.ReadRoutes(ctx, in.pool, head)
	if err != nil {
		return 0, err
	}
	var enabled []pgtype.UUID
	for _, route := range routes {
		if route.Endpoint.Status == domain.Enabled {
			enabled = append(enabled, database.UUID(route.Endpoint.ID))
		}
	}
	err = in.pool.QueryRow(ctx, `
		SELECT greatest(now() - min(first.due_at), '0') FROM unnest($1::uuid[]) AS e (id), LATERAL (
			SELECT due_at FROM daybook.webhook_deliveries WHERE endpoint = e.id AND due_at IS NOT NULL ORDER BY due_at LIMIT 1) first`,
		enabled).Scan(&overdue)
	return overdue, err
}
