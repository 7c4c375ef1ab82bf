package queries

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/database"
	"daybook/projections"
)

// These queries tell reconciliation in which stream to decide.

// Conditions on a row of operations.
const (
	hasLine    = "EXISTS (SELECT FROM daybook_read.settlement_lines l WHERE l.target = operations.id)"
	awaitsLine = "status = 'succeeded' AND type IN ('sale', 'capture', 'refund', 'payout') AND NOT " + hasLine
)

// Expressions on a row of operations.
const (
	subjectOf   = "coalesce(debit, 'pay_' || replace(payment::text, '-', ''))"
	processorOf = `coalesce(recovery->>'processor', (SELECT processor FROM daybook_read.payments p WHERE p.id = operations.payment),
		(SELECT processor FROM daybook_read.debits d WHERE d.id = right(operations.debit, 32)::uuid), '')`
)

// DiscrepancySubject returns the stream that holds a discrepancy.
func (r *Reader) DiscrepancySubject(ctx context.Context, tenant domain.TenantID, id domain.DiscrepancyID) (domain.Subject, error) {
	d, err := r.Discrepancy(ctx, View{Tenant: tenant}, id)
	return d.subject, err
}

// Leads returns the operations of payments and payouts that have one of the IDs or processor's references.
// A reference that many operations share gives only its oldest few.
func (r *Reader) Leads(ctx context.Context, tenant domain.TenantID, ids []domain.OperationID, references []string) ([]domain.Lead, error) {
	if err := r.await(ctx, View{}, projections.Operations, projections.Payments, projections.Debits); err != nil {
		return nil, err
	}
	const lead = "SELECT tenant, id, coalesce(processor_reference, ''), " + subjectOf + " AS subject, " + processorOf + " FROM " + projections.OperationsSQL
	rows, _ := r.pool.Query(ctx, `
		SELECT o.* FROM unnest($2::uuid[]) AS wanted, LATERAL (`+lead+` WHERE id = wanted LIMIT 1) o WHERE tenant = $1 AND subject IS NOT NULL
		UNION ALL
		SELECT o.* FROM unnest($3::text[]) AS wanted, LATERAL (`+lead+`
			WHERE tenant = $1 AND processor_reference = wanted AND status <> 'refused' ORDER BY position LIMIT 8) o WHERE subject IS NOT NULL`,
		database.UUID(tenant), database.UUIDs(ids), references)
	leads, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (l domain.Lead, err error) {
		err = row.Scan(nil, (*[16]byte)(&l.Operation), &l.Reference, database.Text{Into: &l.Subject}, &l.Processor)
		return l, err
	})
	if err != nil {
		return nil, unavailable(err)
	}
	return leads, nil
}

// Watches returns a watch for each tenant's duplicates, and one for the days that each processor's files
// have covered. It leaves out what has happened since quiet, and with it any import that is under way.
func (r *Reader) Watches(ctx context.Context, quiet, overdue time.Time) ([]domain.Watch, error) {
	err := r.await(ctx, View{}, projections.Keys, projections.Settlements, projections.Lines, projections.Operations, projections.Payments, projections.Discrepancies)
	if err != nil {
		return nil, err
	}
	rows, _ := r.pool.Query(ctx, `
		SELECT DISTINCT tenant, '', 'epoch'::timestamptz, $1::timestamptz FROM daybook_read.keys
		UNION ALL
		SELECT tenant, processor, date_trunc('day', min(first_at), 'UTC'), least($2, date_trunc('day', max(last_at), 'UTC') + interval '24 hours')
		FROM daybook_read.settlements GROUP BY tenant, processor HAVING max(imported_at) < $1`, quiet, overdue)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (w domain.Watch, err error) {
		err = row.Scan((*[16]byte)(&w.Tenant), &w.Processor, database.Time{Into: &w.Since}, database.Time{Into: &w.Until})
		return w, err
	})
}

// Both take the tenant, a position, a limit and what to look for. They give each row's
// position and time, its subject if it is suspect, and the overdue operation or the twin.
const (
	overdueRows = `
		SELECT position, created_at, CASE WHEN created_at >= $4 AND ` + awaitsLine + ` AND ` + processorOf + ` = $5
			AND NOT EXISTS (SELECT FROM daybook_read.discrepancies d
				WHERE d.payment = operations.payment AND kind = 'overdue_at_processor' AND details->>'operation_id' = 'op_' || replace(operations.id::text, '-', ''))
			THEN ` + subjectOf + ` END, id, NULL::uuid
		FROM ` + projections.OperationsSQL + ` WHERE tenant = $1 AND position > $2 ORDER BY position LIMIT $3`
	duplicateRows = `
		SELECT p.position, p.created_at, CASE WHEN twin.id IS NOT NULL THEN 'pay_' || replace(p.id::text, '-', '') END, NULL::uuid, twin.id
		FROM daybook_read.payments p LEFT JOIN LATERAL (
			SELECT id FROM daybook_read.payments t
			WHERE p.reference IS NOT NULL AND p.status = ANY($4) AND t.tenant = p.tenant AND t.reference = p.reference AND t.position < p.position
				AND (t.amount, t.currency) = (p.amount, p.currency) AND t.status = ANY($4)
				AND NOT EXISTS (SELECT FROM daybook_read.discrepancies d WHERE d.payment = p.id AND kind = 'possible_duplicate')
			ORDER BY t.position LIMIT 1) twin ON true
		WHERE p.tenant = $1 AND p.position > $2 ORDER BY p.position LIMIT $3`
)

// Suspicions looks at up to limit of a watch's operations or payments after a position, and says how far it got.
// It walks an index that lists need anyway, and needs none of its own.
func (r *Reader) Suspicions(ctx context.Context, w domain.Watch, after eventstore.Position, limit int) (found []domain.Suspicion, reached eventstore.Position, err error) {
	sql, args := overdueRows, []any{w.Since, string(w.Processor)}
	if w.Processor == "" {
		sql, args = duplicateRows, []any{domain.LiveStatuses}
	}
	rows, _ := r.pool.Query(ctx, sql, append([]any{database.UUID(w.Tenant), after, limit}, args...)...)
	defer rows.Close()
	for reached = after; rows.Next(); {
		var (
			s        domain.Suspicion
			position eventstore.Position
			created  time.Time
		)
		err := rows.Scan(&position, &created, database.Text{Into: &s.Subject}, database.ID{Into: (*[16]byte)(&s.Overdue)}, database.ID{Into: (*[16]byte)(&s.Twin)})
		if err != nil || !created.Before(w.Until) {
			return found, reached, err
		}
		if reached = position; s.Subject != (domain.Subject{}) {
			found = append(found, s)
		}
	}
	return found, reached, rows.Err()
}
