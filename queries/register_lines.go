package queries

import (
	"context"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/database"
	"daybook/projections"
)

// These queries tell reconciliation which imported lines to look at again.

// Lookalikes visits every line of a processor's that has one of the likenesses, and holds only one at a time.
func (r *Reader) Lookalikes(ctx context.Context, tenant domain.TenantID, processor domain.Processor, like []domain.Likeness, visit func(domain.Line)) error {
	if err := r.await(ctx, View{}, projections.Lines); err != nil {
		return err
	}
	rows, _ := r.pool.Query(ctx, `
		SELECT l.* FROM unnest($2::bigint[]) AS wanted, LATERAL (
			SELECT line, coalesce(batch, '') FROM daybook_read.settlement_lines
			WHERE tenant = $1 AND likeness = wanted AND processor = $3 ORDER BY position DESC) l`,
		database.UUID(tenant), like, string(processor))
	var line domain.ImportedLine
	_, err := pgx.ForEachRow(rows, []any{&line, &line.Batch}, func() error {
		visit(line.Line)
		line = domain.ImportedLine{}
		return nil
	})
	if err != nil {
		return unavailable(err)
	}
	return nil
}

// Strays looks at up to limit open discrepancies after a position, and returns the lines of those that say that
// the ledger lacks something. A line is stored just before its discrepancy, and with the same time.
func (r *Reader) Strays(ctx context.Context, w domain.Watch, after eventstore.Position, limit int) (found []domain.Stray, reached eventstore.Position, err error) {
	rows, _ := r.pool.Query(ctx, `
		SELECT d.position, l.id, coalesce(l.line, '{}') FROM daybook_read.discrepancies d LEFT JOIN LATERAL (
			SELECT id, line, created_at FROM daybook_read.settlement_lines
			WHERE d.kind = 'missing_in_ledger' AND d.processor = $2 AND tenant = d.tenant AND position < d.position
			ORDER BY position DESC LIMIT 1) l ON l.created_at = d.created_at
		WHERE d.tenant = $1 AND d.resolved_at IS NULL AND d.position > $3 ORDER BY d.position LIMIT $4`,
		database.UUID(w.Tenant), string(w.Processor), after, limit)
	defer rows.Close()
	for reached = after; rows.Next(); {
		var stray domain.Stray
		if err := rows.Scan(&reached, database.ID{Into: (*[16]byte)(&stray.Of)}, &stray.Line); err != nil {
			return nil, after, err
		} else if stray.Of != (domain.OperationID{}) {
			found = append(found, stray)
		}
	}
	return found, reached, rows.Err()
}

// doubledFees pairs, latest with latest, the disputes whose fees a client has recorded and the fee lines of
// that amount which belong to no payment. It leaves out both sides of each pair that has been flagged.
const doubledFees = `
	WITH flagged AS MATERIALIZED (
		SELECT payment, position, details->'at_processor'->>'reference' AS line FROM daybook_read.discrepancies
		WHERE tenant = $1 AND processor = $2 AND kind = 'settled_twice' AND details->'in_ledger'->>'status' = 'fee' AND payment IS NOT NULL
	), recorded AS (
		SELECT d.payment, d.reference, d.currency, d.fees, row_number() OVER (PARTITION BY d.currency, d.fees ORDER BY d.position DESC) AS n
		FROM daybook_read.disputes d JOIN daybook_read.payments p ON p.id = d.payment
		WHERE d.tenant = $1 AND d.fees > 0 AND p.processor = $2 AND NOT p.remote
			AND NOT EXISTS (SELECT FROM flagged f WHERE f.payment = d.payment AND f.position > d.position)
			AND NOT EXISTS (SELECT FROM daybook_read.settlement_lines l WHERE l.payment = d.payment AND kind = 'dispute' AND line->>'fee' <> '0')
	), charged AS (
		SELECT a.*, l.* FROM (SELECT DISTINCT currency, fees FROM recorded) a, LATERAL (
			SELECT line, row_number() OVER (ORDER BY position DESC) AS n FROM daybook_read.settlement_lines
			WHERE tenant = $1 AND processor = $2 AND kind = 'fee' AND payment IS NULL AND (line->>'net')::bigint = -a.fees
				AND result = 'booked' AND line->>'currency' = a.currency AND line->>'id' NOT IN (SELECT line FROM flagged)) l
	)
	SELECT payment, reference, line FROM recorded JOIN charged USING (currency, fees, n) LIMIT $3`

// DoubledFees returns disputes' fees that may have been booked both by the client and from a file.
func (r *Reader) DoubledFees(ctx context.Context, w domain.Watch, limit int) ([]domain.DoubledFee, error) {
	if err := r.await(ctx, View{}, projections.Lines, projections.Disputes, projections.Payments, projections.Discrepancies); err != nil {
		return nil, err
	}
	rows, _ := r.pool.Query(ctx, doubledFees, database.UUID(w.Tenant), string(w.Processor), limit)
	found, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (f domain.DoubledFee, err error) {
		var payment domain.PaymentID
		err = row.Scan((*[16]byte)(&payment), &f.Dispute, &f.Line)
		f.Subject = payment.Subject()
		return f, err
	})
	if err != nil {
		return nil, unavailable(err)
	}
	return found, nil
}
