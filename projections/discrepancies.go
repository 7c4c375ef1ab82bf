package projections

import (
	"context"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore/database"
)

var discrepancies = projection{
	name: Discrepancies, version: 2, apply: applyDiscrepancies,
	create: `
		CREATE TABLE discrepancies (
			id         uuid PRIMARY KEY,
			tenant     uuid   NOT NULL,
			payment    uuid,
			event      uuid   NOT NULL,
			position   bigint NOT NULL,
			created_at timestamptz NOT NULL,
			kind       text   NOT NULL,
			details    jsonb  NOT NULL,
			subject    text   NOT NULL,
			processor  text   NOT NULL,
			resolution jsonb,
			resolved_by text,
			resolved_at timestamptz
		);
		CREATE INDEX ON discrepancies (tenant, position);
		CREATE INDEX ON discrepancies (tenant, position) WHERE resolved_at IS NULL;
		CREATE INDEX ON discrepancies (payment)`,
}

func applyDiscrepancies(ctx context.Context, tx pgx.Tx, batch []logged) error {
	var raised []*logged
	resolved := make(map[domain.DiscrepancyID]*logged)
	for event, fact := range moneyFacts(batch) {
		switch fact := fact.(type) {
		case *domain.DiscrepancyRaised:
			raised = append(raised, event)
		case *domain.DiscrepancyResolved:
			resolved[fact.Resolution.Discrepancy] = event
		}
	}
	columns := []string{"id", "tenant", "payment", "event", "position", "created_at", "kind", "details", "subject", "processor"}
	err := copyInto(ctx, tx, Discrepancies, columns, raised, func(row **logged) []any {
		e := *row
		d := e.Fact.(*domain.DiscrepancyRaised).Discrepancy
		return []any{
			database.UUID(d.ID), database.UUID(e.Tenant), idOrNull(e.Subject.Payment()), database.UUID(e.ID),
			int64(e.position), e.Time, string(d.Kind), d, e.Subject.String(), string(d.Processor),
		}
	})
	if err != nil {
		return err
	}
	return execSet(ctx, tx, `
		UPDATE discrepancies d SET (resolution, resolved_by, resolved_at) = (r.resolution, r.actor, r.at)
		FROM unnest($1::uuid[], $2::jsonb[], $3::text[], $4::timestamptz[]) AS r (id, resolution, actor, at) WHERE d.id = r.id`,
		resolved, func(id domain.DiscrepancyID, e *logged) []any {
			return []any{database.UUID(id), e.Fact.(*domain.DiscrepancyResolved).Resolution, string(e.Actor), e.Time}
		})
}
