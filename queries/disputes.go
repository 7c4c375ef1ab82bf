package queries

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore/database"
	"daybook/projections"
)

// Dispute is a dispute with its payment.
type Dispute struct {
	domain.Dispute
	Payment   domain.PaymentID `json:"payment_id"`
	CreatedAt time.Time        `json:"created_at"`
	event     domain.EventID
}

// DisputeFilter selects disputes. A zero field selects all.
type DisputeFilter struct {
	Status  domain.DisputeStatus
	Payment domain.PaymentID
}

var disputeShape = shape[Dispute]{
	model:   projections.Disputes,
	columns: "id, reference, status, currency, withdrawn, fees, payment, created_at, event",
	order:   newestFirst,
	scan: func(row pgx.CollectableRow) (d Dispute, err error) {
		err = row.Scan((*[16]byte)(&d.ID), &d.Reference, &d.Status, &d.Currency, &d.Withdrawn, &d.Fees,
			(*[16]byte)(&d.Payment), database.Time{Into: &d.CreatedAt}, (*[16]byte)(&d.event))
		return d, err
	},
	cursor: func(d Dispute) Cursor { return eventCursor(d.event) },
}

// Dispute returns one dispute.
func (r *Reader) Dispute(ctx context.Context, view View, id domain.DisputeID) (Dispute, error) {
	return disputeShape.byID(ctx, r, view, id)
}

// Disputes lists disputes, newest first.
func (r *Reader) Disputes(ctx context.Context, view View, filter DisputeFilter, page Page) (List[Dispute], error) {
	return disputeShape.newest(ctx, r, of(view).equal("status", string(filter.Status)).id("payment", filter.Payment), page)
}
