package queries

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore/database"
	"daybook/projections"
)

// Discrepancy is a discrepancy with its payment.
type Discrepancy struct {
	domain.Discrepancy
	Payment   domain.PaymentID `json:"payment_id,omitzero"`
	CreatedAt time.Time        `json:"created_at"`
	event     domain.EventID
}

// DiscrepancyFilter selects discrepancies. A zero field selects all.
type DiscrepancyFilter struct {
	Kind    domain.DiscrepancyKind
	Payment domain.PaymentID
}

var discrepancyShape = shape[Discrepancy]{
	model:   projections.Discrepancies,
	columns: "details, payment, created_at, event",
	order:   newestFirst,
	scan: func(row pgx.CollectableRow) (d Discrepancy, err error) {
		err = row.Scan(&d.Discrepancy, database.ID{Into: (*[16]byte)(&d.Payment)}, database.Time{Into: &d.CreatedAt}, (*[16]byte)(&d.event))
		return d, err
	},
	cursor: func(d Discrepancy) Cursor { return eventCursor(d.event) },
}

// Discrepancy returns one discrepancy.
func (r *Reader) Discrepancy(ctx context.Context, view View, id domain.DiscrepancyID) (Discrepancy, error) {
	return discrepancyShape.byID(ctx, r, view, id)
}

// Discrepancies lists discrepancies, newest first.
func (r *Reader) Discrepancies(ctx context.Context, view View, filter DiscrepancyFilter, page Page) (List[Discrepancy], error) {
	return discrepancyShape.newest(ctx, r, of(view).equal("kind", string(filter.Kind)).id("payment", filter.Payment), page)
}
