package projections

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/database"
)

// endpoints has a row for each state that a webhook endpoint has been in, so that
// an event is matched against the endpoints of its own moment, however late that is done.
var endpoints = projection{
	name: Endpoints, version: 1, apply: applyEndpoints,
	create: `
		CREATE TABLE endpoints (
			id       uuid   NOT NULL,
			tenant   uuid   NOT NULL,
			position bigint NOT NULL, -- of its creation
			since    bigint NOT NULL,
			until    bigint,
			status   text   NOT NULL,
			endpoint jsonb  NOT NULL,
			PRIMARY KEY (id, since)
		);
		CREATE INDEX ON endpoints (tenant, position) WHERE until IS NULL;
		CREATE INDEX ON endpoints (until) WHERE status <> 'deleted'`,
}

func applyEndpoints(ctx context.Context, tx pgx.Tx, batch []logged) error {
	var changes pgx.Batch
	for event, fact := range moneyFactsWhere(batch, func(_ *logged, step *domain.Step) bool { return step.Endpoint != nil }) {
		endpoint := fact.Common().Endpoint
		changes.Queue(`
			WITH ended AS (UPDATE endpoints SET until = $3 WHERE id = $1 AND until IS NULL RETURNING position)
			INSERT INTO endpoints VALUES ($1, $2, coalesce((SELECT position FROM ended), $3), $3, NULL, $4, $5)`,
			database.UUID(endpoint.ID), database.UUID(event.Tenant), int64(event.position), string(endpoint.Status), endpoint)
	}
	if changes.Len() == 0 {
		return nil
	}
	return tx.SendBatch(ctx, &changes).Close()
}

// Route is an endpoint as it was for the events after Since, through Until.
type Route struct {
	Tenant       domain.TenantID
	Endpoint     domain.Endpoint
	Since, Until eventstore.Position
}

// ReadRoutes returns the routes of endpoints that existed at any time after a position,
// and the position through which they are complete.
func ReadRoutes(ctx context.Context, pool *pgxpool.Pool, after eventstore.Position) ([]Route, eventstore.Position, error) {
	var through eventstore.Position
	// One statement, so that the checkpoint is that of the rows.
	rows, _ := pool.Query(ctx, `
		SELECT tenant, endpoint, since, coalesce(until, $2), (SELECT position FROM daybook.checkpoints WHERE projection = 'endpoints')
		FROM daybook_read.endpoints WHERE status <> 'deleted' AND (until IS NULL OR until > $1)`, after, endOfLog)
	routes, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (r Route, err error) {
		err = row.Scan((*[16]byte)(&r.Tenant), &r.Endpoint, &r.Since, &r.Until, &through)
		return r, err
	})
	if err != nil {
		return nil, 0, fmt.Errorf("read the webhook endpoints: %w", err)
	}
	return routes, through, nil
}

// ReadRoute returns an endpoint's latest route.
func ReadRoute(ctx context.Context, pool *pgxpool.Pool, id domain.EndpointID) (Route, error) {
	r := Route{Until: endOfLog}
	err := pool.QueryRow(ctx, "SELECT tenant, endpoint, since FROM daybook_read.endpoints WHERE id = $1 ORDER BY since DESC LIMIT 1", database.UUID(id)).
		Scan((*[16]byte)(&r.Tenant), &r.Endpoint, &r.Since)
	if err != nil {
		return Route{}, fmt.Errorf("read the webhook endpoint %s: %w", id, err)
	}
	return r, nil
}
