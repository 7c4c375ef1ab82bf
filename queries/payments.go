package queries

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/projections"
)

// PaymentFilter selects payments. A zero field selects all.
type PaymentFilter struct {
	Status    domain.PaymentStatus
	Reference string
	Currency  domain.Currency
	Account   domain.Account
	Created   Period
	// Metadata must all be among the payment's.
	Metadata domain.Metadata
}

var paymentShape = shape[domain.Payment]{
	columns: `id, status, amount, currency, captured, capturable, refunded, refundable, revision, coalesce(reference, ''),
		processor, account, capture, expires_at, coalesce(description, ''), metadata, created_at`,
	order: "position DESC",
	scan: func(row pgx.CollectableRow) (p domain.Payment, err error) {
		err = row.Scan((*[16]byte)(&p.ID), &p.Status, &p.Amount, &p.Currency, &p.Captured, &p.Capturable, &p.Refunded, &p.Refundable,
			&p.Revision, &p.Reference, &p.Processor, &p.Account, &p.Capture, utc{&p.ExpiresAt}, &p.Description, &p.Metadata, utc{&p.CreatedAt})
		return p, err
	},
}

// Payment returns one payment.
func (r *Reader) Payment(ctx context.Context, view View, id domain.PaymentID) (domain.Payment, error) {
	return paymentShape.one(ctx, r, from(view, projections.Payments).where("id = ?", asUUID(id)))
}

// Payments lists payments, newest first.
func (r *Reader) Payments(ctx context.Context, view View, filter PaymentFilter, page Page) (List[domain.Payment], error) {
	last, err := r.locate(ctx, view, page.Cursor)
	if err != nil {
		return List[domain.Payment]{}, err
	}
	s := from(view, projections.Payments).
		when(page.Cursor != "", "position < ?", last.Position).
		equal("status", string(filter.Status)).
		equal("reference", filter.Reference).
		equal("currency", string(filter.Currency.Canonical())).
		equal("account", string(filter.Account)).
		during("created_at", filter.Created).
		when(len(filter.Metadata) > 0, "metadata @> ?", filter.Metadata)
	return paymentShape.page(ctx, r, s, page, func(p domain.Payment) Cursor { return eventCursor(p.ID) })
}

// Lapsed returns, across all tenants, up to limit payments that are still capturable after their time.
func (r *Reader) Lapsed(ctx context.Context, now time.Time, limit int) ([]domain.Lapsed, error) {
	if err := r.await(ctx, View{}, projections.Payments); err != nil {
		return nil, err
	}
	rows, _ := r.pool.Query(ctx, `
		SELECT tenant, id, processor FROM daybook_read.payments
		WHERE capturable > 0 AND expires_at <= $1 ORDER BY expires_at LIMIT $2`, now, limit)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (l domain.Lapsed, err error) {
		err = row.Scan((*[16]byte)(&l.Tenant), (*[16]byte)(&l.Payment), &l.Processor)
		return l, err
	})
}
