package projections

import (
	"context"
	"fmt"
	"iter"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/database"
)

// OperationsSQL is every operation, as a relation with the columns of the table operations. It needs Payments too.
// The filter is outside the union because PostgreSQL would otherwise sort its parts, and not merge their indexes.
const OperationsSQL = `(
	SELECT * FROM (
		SELECT *, true AS listed FROM daybook_read.operations
		UNION ALL
		SELECT id, tenant, id, position, amount, created_at, 'sale'::text, 'succeeded'::text, currency, sold_by, processor_reference,
			NULL::text, NULL::text, NULL::text, NULL::text, false, NULL::uuid, NULL::text, splits, NULL::jsonb, sold_by IS NOT NULL
		FROM daybook_read.payments
	) either WHERE listed
) operations`

// recordedSale reports a sale on an external processor. It never changes, and its payment's row says all of it.
func recordedSale(operation *domain.Progress) bool {
	return operation.Type == domain.OperationSale && operation.Recovery == nil && operation.Status == domain.Succeeded
}

// operations leaves out recorded sales, so read it through OperationsSQL unless only unsuccessful ones matter.
var operations = projection{
	name: Operations, version: 2, apply: applyOperations,
	create: `
		CREATE TABLE operations (
			id                  uuid PRIMARY KEY,
			tenant              uuid   NOT NULL,
			payment             uuid,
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
			refusal_message     text,
			failure             text,
			final               boolean NOT NULL,
			target              uuid,
			debit               text,
			splits              jsonb,
			recovery            jsonb
		);
		CREATE INDEX ON operations (tenant, position);
		CREATE INDEX ON operations (tenant, status, position) WHERE status <> 'succeeded';
		-- The ID of the operation that opens a payment or a debit follows from that one's, and finds it.
		CREATE INDEX ON operations (payment) WHERE payment <> id;
		CREATE INDEX ON operations (debit) WHERE debit IS NOT NULL AND type NOT IN ('transfer', 'hold', 'payout');
		CREATE INDEX ON operations (tenant, processor_reference, position) WHERE processor_reference IS NOT NULL`,
}

type operationRow struct {
	domain.Operation
	tenant   domain.TenantID
	position eventstore.Position
}

// applyOperations writes a changed operation anew, because each of its events states it whole.
func applyOperations(ctx context.Context, tx pgx.Tx, batch []logged) error {
	rows, err := takeOperations(ctx, tx, batch)
	if err != nil {
		return err
	}
	index := make(map[domain.OperationID]int, len(batch))
	for i, row := range rows {
		index[row.ID] = i
	}
	for event, fact := range operationFacts(batch) {
		id := fact.Common().Operation.ID
		if domain.EventID(id) == event.ID {
			index[id], rows = len(rows), append(rows, operationRow{tenant: event.Tenant, position: event.position})
		}
		i, known := index[id]
		if !known {
			return fmt.Errorf("event %s does not follow the start of %s", event.ID, id)
		}
		rows[i].Operation = rows[i].Evolve(event.Header, fact)
	}

	columns := []string{
		"id", "tenant", "payment", "position", "amount", "created_at", "type", "status", "currency", "actor",
		"processor_reference", "reason", "refusal_code", "refusal_message", "failure", "final", "target", "debit", "splits", "recovery",
	}
	return copyInto(ctx, tx, Operations, columns, rows, func(o *operationRow) []any {
		return []any{
			database.UUID(o.ID), database.UUID(o.tenant), idOrNull(o.Payment), int64(o.position), int64(o.Amount), o.CreatedAt,
			string(o.Type), string(o.Status), string(o.Currency), string(o.Actor),
			textOrNull(o.ProcessorReference), textOrNull(o.Reason), textOrNull(o.Refusal.Code), textOrNull(o.Refusal.Message),
			textOrNull(o.Failure), o.Final, idOrNull(o.Target), subjectOrNull(o.Debit), listOrNull(o.Splits), o.Recovery,
		}
	})
}

// takeOperations deletes the operations that the batch changes but does not start, and returns what never changes of them.
func takeOperations(ctx context.Context, tx pgx.Tx, batch []logged) ([]operationRow, error) {
	var (
		ids     []pgtype.UUID
		started domain.OperationID
	)
	for event, fact := range operationFacts(batch) {
		if id := fact.Common().Operation.ID; domain.EventID(id) == event.ID {
			started = id
		} else if id != started {
			ids = append(ids, database.UUID(id))
		}
	}
	taken := make([]operationRow, 0, len(batch))
	if len(ids) == 0 {
		return taken, nil
	}
	rows, _ := tx.Query(ctx, "DELETE FROM operations WHERE id = ANY($1) RETURNING id, tenant, payment, debit, position, actor, created_at", ids)
	return pgx.AppendRows(taken, rows, func(row pgx.CollectableRow) (o operationRow, err error) {
		err = row.Scan((*[16]byte)(&o.ID), (*[16]byte)(&o.tenant), database.ID{Into: (*[16]byte)(&o.Payment)}, database.Text{Into: &o.Debit}, &o.position, &o.Actor, &o.CreatedAt)
		return o, err
	})
}

// operationFacts yields the events of a batch that state an operation that has a row.
func operationFacts(batch []logged) iter.Seq2[*logged, domain.MoneyFact] {
	return moneyFactsWhere(batch, func(_ *logged, step *domain.Step) bool {
		return step.Operation.Type != "" && !recordedSale(&step.Operation)
	})
}
