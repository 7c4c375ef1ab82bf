package projections

import (
	"context"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore/database"
)

var discrepancies = projection{
	name: Discrepancies, version: 1, apply: applyDiscrepancies,
	create: `
		CREATE TABLE discrepancies (
			id         uuid PRIMARY KEY,
			tenant     uuid   NOT NULL,
			payment    uuid,
			event      uuid   NOT NULL,
			position   bigint NOT NULL,
			created_at timestamptz NOT NULL,
			kind       text   NOT NULL,
			details    jsonb  NOT NULL
		);
		CREATE INDEX ON discrepancies (tenant, position);
		CREATE INDEX ON discrepancies (payment)`,
}

func applyDiscrepancies(ctx context.Context, tx pgx.Tx, batch []logged) error {
	var raised []*logged
	for event, fact := range moneyFacts(batch) {
		if _, ok := fact.(*domain.DiscrepancyRaised); ok {
			raised = append(raised, event)
		}
	}
	columns := []string{"id", "tenant", "payment", "event", "position", "created_at", "kind", "details"}
	return copyInto(ctx, tx, Discrepancies, columns, raised, func(row **logged) []any {
		e := *row
		d := e.Fact.(*domain.DiscrepancyRaised).Discrepancy
		return []any{
			database.UUID(d.ID), database.UUID(e.Tenant), idOrNull(e.Subject.Payment()), database.UUID(e.ID),
			int64(e.position), e.Time, string(d.Kind), d,
		}
	})
}
