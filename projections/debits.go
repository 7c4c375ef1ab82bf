package projections

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"daybook/domain"
	"daybook/eventstore/database"
)

// debits holds transfers, holds and payouts.
var debits = projection{
	name: Debits, version: 2, apply: applyDebits,
	create: `
		CREATE TABLE debits (
			id          uuid PRIMARY KEY,
			tenant      uuid   NOT NULL,
			position    bigint NOT NULL,
			amount      bigint NOT NULL,
			created_at  timestamptz NOT NULL,
			captured    bigint,
			capturable  bigint,
			expires_at  timestamptz,
			remote      boolean NOT NULL,
			kind        text NOT NULL,
			status      text NOT NULL,
			currency    text NOT NULL,
			source      text NOT NULL,
			target      text,
			processor   text,
			destination text,
			reference   text,
			splits      jsonb,
			metadata    jsonb,
			CONSTRAINT captured_within_held CHECK (captured >= 0 AND capturable >= 0 AND captured + capturable <= amount)
		);
		CREATE INDEX ON debits (tenant, kind, position);
		CREATE INDEX ON debits (tenant, reference, position) WHERE reference IS NOT NULL;
		CREATE INDEX ON debits (tenant, kind, status, position) WHERE status <> 'succeeded';
		CREATE INDEX ON debits (source, tenant);
		CREATE INDEX ON debits (target, tenant);
		CREATE INDEX ON debits USING gin (metadata jsonb_path_ops) WITH (gin_pending_list_limit = 256) WHERE metadata IS NOT NULL;
		CREATE INDEX ON debits (expires_at) WHERE capturable > 0`,
}

type debitRow struct {
	*domain.Debit
	first *logged
	kind  domain.OperationType
}

func applyDebits(ctx context.Context, tx pgx.Tx, batch []logged) error {
	var accepted []debitRow
	changed := make(map[domain.Subject]*domain.Debit)
	for event, fact := range moneyFacts(batch) {
		if debit := fact.Common().Debit(); debit != nil && event.Subject.IsAccount() {
			accepted = append(accepted, debitRow{debit, event, fact.Common().Operation.Type})
		} else if debit != nil {
			changed[debit.ID] = debit
		}
	}
	columns := []string{
		"id", "status", "captured", "capturable", "expires_at", "tenant", "position", "amount", "created_at", "remote", "kind",
		"currency", "source", "target", "processor", "destination", "reference", "splits", "metadata",
	}
	err := copyInto(ctx, tx, Debits, columns, accepted, func(d *debitRow) []any {
		return append(debitState(d.ID, d.Debit),
			database.UUID(d.first.Tenant), int64(d.first.position), int64(d.Amount), d.CreatedAt, d.Remote, string(d.kind),
			string(d.Currency), string(d.Source()), textOrNull(d.To), textOrNull(d.Processor), textOrNull(d.Destination),
			textOrNull(d.Reference), listOrNull(d.Splits), mapOrNull(d.Metadata))
	})
	if err != nil {
		return err
	}
	return execSet(ctx, tx, `
		UPDATE debits d SET (status, captured, capturable, expires_at) = (c.status, c.captured, c.capturable, c.expires_at)
		FROM unnest($1::uuid[], $2::text[], $3::bigint[], $4::bigint[], $5::timestamptz[]) AS c (id, status, captured, capturable, expires_at)
		WHERE d.id = c.id`, changed, debitState)
}

func debitState(id domain.Subject, d *domain.Debit) []any {
	var (
		captured, capturable pgtype.Int8
		expires              pgtype.Timestamptz
	)
	if hold := d.HoldTotals; hold != nil {
		captured, capturable = pgtype.Int8{Int64: int64(hold.Captured), Valid: true}, pgtype.Int8{Int64: int64(hold.Capturable), Valid: true}
		expires = timeOrNull(hold.ExpiresAt)
	}
	return []any{database.UUID(id.Stream), string(d.Status), captured, capturable, expires}
}
