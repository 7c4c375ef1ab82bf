package queries

import (
	"context"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore/database"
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
	model: projections.Payments,
	columns: `id, status, amount, currency, captured, capturable, refunded, refundable, disputed, revision, coalesce(reference, ''),
		processor, remote, account, capture, expires_at, coalesce(customer, ''), coalesce(return_url, ''), coalesce(description, ''),
		splits, metadata, created_at, refunding, busy, expiry_sent`,
	order: newestFirst,
	scan: func(row pgx.CollectableRow) (p domain.Payment, err error) {
		err = row.Scan((*[16]byte)(&p.ID), &p.Status, &p.Amount, &p.Currency, &p.Captured, &p.Capturable, &p.Refunded, &p.Refundable,
			&p.Disputed, &p.Revision, &p.Reference, &p.Processor, &p.Remote, &p.Account, &p.Capture, database.Time{Into: &p.ExpiresAt},
			&p.Customer, &p.ReturnURL, &p.Description, &p.Splits, &p.Metadata, database.Time{Into: &p.CreatedAt}, &p.Refunding, &p.Busy, &p.ExpirySent)
		return p, err
	},
	cursor: func(p domain.Payment) Cursor { return eventCursor(p.ID) },
}

// Payment returns one payment.
func (r *Reader) Payment(ctx context.Context, view View, id domain.PaymentID) (domain.Payment, error) {
	return paymentShape.byID(ctx, r, view, id)
}

// Payments lists payments, newest first.
func (r *Reader) Payments(ctx context.Context, view View, filter PaymentFilter, page Page) (List[domain.Payment], error) {
	s := of(view).
		equal("status", string(filter.Status)).
		equal("reference", filter.Reference).
		marked(projections.Payments, "currency", string(filter.Currency.Canonical())).
		when(len(filter.Metadata) > 0, "metadata @> ?", filter.Metadata)
	if filter.Account == domain.MainAccount {
		s.marked(projections.Payments, "account", string(filter.Account))
	} else {
		s.equal("account", string(filter.Account)).indexedIf(filter.Account != "")
	}
	s.indexedIf(filter.Reference != "" || len(filter.Metadata) > 0 || (filter.Status != "" && filter.Status != domain.StatusCaptured))
	if err := r.createdDuring(ctx, s, filter.Created); err != nil {
		return List[domain.Payment]{}, err
	}
	return paymentShape.newest(ctx, r, s, page)
}
