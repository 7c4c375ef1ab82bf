package queries

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore/database"
	"daybook/projections"
)

// These queries feed background work, and so read across all tenants.

// Lapsed returns up to limit payments and holds that are still expirable after their time.
func (r *Reader) Lapsed(ctx context.Context, now time.Time, limit int) ([]domain.Lapsed, error) {
	return r.LapsedExcept(ctx, now, limit, nil)
}

// LapsedExcept is Lapsed for all but some tenants.
func (r *Reader) LapsedExcept(ctx context.Context, now time.Time, limit int, tenants []domain.TenantID) ([]domain.Lapsed, error) {
	if err := r.await(ctx, View{}, projections.Payments, projections.Debits); err != nil {
		return nil, err
	}
	rows, _ := r.pool.Query(ctx, `
		(SELECT tenant, id, processor, expires_at FROM daybook_read.payments
			WHERE expirable AND expires_at <= $1 AND tenant <> ALL($3) ORDER BY expires_at LIMIT $2)
		UNION ALL
		(SELECT tenant, id, '', expires_at FROM daybook_read.debits
			WHERE capturable > 0 AND expires_at <= $1 AND tenant <> ALL($3) ORDER BY expires_at LIMIT $2)
		ORDER BY expires_at LIMIT $2`, now, limit, database.UUIDs(tenants))
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (l domain.Lapsed, err error) {
		var id [16]byte
		err = row.Scan((*[16]byte)(&l.Tenant), &id, &l.Processor, nil)
		if l.Subject = domain.PaymentID(id).Subject(); l.Processor == "" {
			l.Subject = domain.HoldID(id).Subject()
		}
		return l, err
	})
}

// Due returns the oldest limit of each processor's tasks whose time has come. It steps through
// the index from one processor to the next, so one's backlog costs the others nothing.
func (r *Reader) Due(ctx context.Context, now time.Time, limit int) ([]domain.Task, error) {
	if err := r.await(ctx, View{}, projections.Agenda); err != nil {
		return nil, err
	}
	rows, _ := r.pool.Query(ctx, `
		WITH RECURSIVE lanes AS (
			(SELECT tenant, processor FROM daybook_read.agenda ORDER BY tenant, processor LIMIT 1)
			UNION ALL
			SELECT next.* FROM lanes, LATERAL (
				SELECT tenant, processor FROM daybook_read.agenda WHERE (tenant, processor) > (lanes.tenant, lanes.processor)
				ORDER BY tenant, processor LIMIT 1) next
		)
		SELECT due.* FROM lanes, LATERAL (
			SELECT tenant, processor, subject, operation FROM daybook_read.agenda
			WHERE tenant = lanes.tenant AND processor = lanes.processor AND due_at <= $1 ORDER BY due_at LIMIT $2) due`, now, limit)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (task domain.Task, err error) {
		err = row.Scan((*[16]byte)(&task.Tenant), &task.Processor, database.Text{Into: &task.Subject}, database.ID{Into: (*[16]byte)(&task.Operation)})
		return task, err
	})
}
