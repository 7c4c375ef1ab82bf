package projections

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore/database"
)

var disputes = projection{
	name: Disputes, version: 2, apply: applyDisputes,
	create: `
		CREATE TABLE disputes (
			id         uuid PRIMARY KEY,
			tenant     uuid   NOT NULL,
			payment    uuid   NOT NULL,
			event      uuid   NOT NULL,
			position   bigint NOT NULL,
			created_at timestamptz NOT NULL,
			reference  text   NOT NULL,
			status     text   NOT NULL,
			currency   text   NOT NULL,
			withdrawn  bigint NOT NULL,
			fees       bigint NOT NULL
		);
		CREATE INDEX ON disputes (tenant, position);
		CREATE INDEX ON disputes (tenant, status, position);
		CREATE INDEX ON disputes (tenant, reference);
		CREATE INDEX ON disputes (payment)`,
}

type disputeRow struct {
	domain.Dispute
	first *logged
}

func applyDisputes(ctx context.Context, tx pgx.Tx, batch []logged) error {
	rows := make(map[domain.DisputeID]disputeRow)
	for event, fact := range moneyFacts(batch) {
		if fact, ok := fact.(domain.DisputeFact); ok {
			dispute := fact.Change().Dispute
			rows[dispute.ID] = disputeRow{dispute, cmp.Or(rows[dispute.ID].first, event)}
		}
	}
	return execSet(ctx, tx, `
		INSERT INTO disputes SELECT * FROM unnest($1::uuid[], $2::uuid[], $3::uuid[], $4::uuid[], $5::bigint[],
			$6::timestamptz[], $7::text[], $8::text[], $9::text[], $10::bigint[], $11::bigint[])
		ON CONFLICT (id) DO UPDATE SET (status, currency, withdrawn, fees) = (excluded.status, excluded.currency, excluded.withdrawn, excluded.fees)`,
		rows, func(id domain.DisputeID, d disputeRow) []any {
			return []any{
				database.UUID(id), database.UUID(d.first.Tenant), database.UUID(d.first.Subject.Stream), database.UUID(d.first.ID),
				int64(d.first.position), d.first.Time, d.Reference, string(d.Status), string(d.Currency), int64(d.Withdrawn), int64(d.Fees),
			}
		})
}
