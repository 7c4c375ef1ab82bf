package projections

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
)

var operations = projection{
	name: Operations, version: 1, apply: applyOperations,
	create: `
		CREATE TABLE operations (
			id                  uuid PRIMARY KEY,
			tenant              uuid   NOT NULL,
			payment             uuid   NOT NULL,
			position            bigint NOT NULL,
			amount              bigint NOT NULL,
			created_at          timestamptz NOT NULL,
			type                text NOT NULL,
			status              text NOT NULL,
			currency            text NOT NULL,
			actor               text NOT NULL,
			processor_reference text,
			reason              text,
			refusal_code        text,
			refusal_message     text
		);
		CREATE INDEX ON operations (tenant, position);
		-- The operation that opens a payment has the payment's ID, and is found by that.
		CREATE INDEX ON operations (payment) WHERE payment <> id;
		CREATE INDEX ON operations (tenant, processor_reference, position) WHERE processor_reference IS NOT NULL`,
}

type operationRow struct {
	domain.Operation
	opening *logged
}

// applyOperations relies on a command's events being consecutive and in one batch.
func applyOperations(ctx context.Context, tx pgx.Tx, batch []logged) error {
	rows := make([]operationRow, 0, len(batch))
	for event, fact := range paymentFacts(batch) {
		id := fact.Common().Operation.ID
		if domain.EventID(id) == event.ID {
			rows = append(rows, operationRow{opening: event})
		} else if len(rows) == 0 || rows[len(rows)-1].ID != id {
			return fmt.Errorf("event %s does not follow the start of %s", event.ID, id)
		}
		row := &rows[len(rows)-1]
		row.Operation = row.Evolve(event.Header, fact)
	}

	columns := []string{
		"id", "tenant", "payment", "position", "amount", "created_at", "type", "status", "currency", "actor",
		"processor_reference", "reason", "refusal_code", "refusal_message",
	}
	return copyInto(ctx, tx, Operations, columns, rows, func(o *operationRow) []any {
		return []any{
			asUUID(o.ID), asUUID(o.opening.Tenant), asUUID(o.Payment), int64(o.opening.position), int64(o.Amount), o.CreatedAt,
			string(o.Type), string(o.Status), string(o.Currency), string(o.Actor),
			textOrNull(o.ProcessorReference), textOrNull(o.Reason), textOrNull(string(o.Refusal.Code)), textOrNull(o.Refusal.Message),
		}
	})
}
