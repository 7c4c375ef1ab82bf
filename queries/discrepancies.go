package queries

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore/database"
	"daybook/projections"
)

// Discrepancy is a discrepancy with its payment, and its resolution once it has one.
type Discrepancy struct {
	domain.Discrepancy
	Payment   domain.PaymentID         `json:"payment_id,omitzero"`
	CreatedAt time.Time                `json:"created_at"`
	Status    domain.DiscrepancyStatus `json:"status"`
	// Age is how many seconds it has been open, or was.
	Age        int64              `json:"age_seconds"`
	Resolution *domain.Resolution `json:"resolution,omitzero"`
	ResolvedBy domain.Actor       `json:"resolved_by,omitzero"`
	ResolvedAt time.Time          `json:"resolved_at,omitzero"`
	event      domain.EventID
	subject    domain.Subject
}

// DiscrepancyFilter selects discrepancies. A zero field selects all.
type DiscrepancyFilter struct {
	Kind      domain.DiscrepancyKind
	Payment   domain.PaymentID
	Status    domain.DiscrepancyStatus
	Processor domain.Processor
}

var discrepancyShape = shape[Discrepancy]{
	model: projections.Discrepancies,
	columns: `details, payment, created_at, event, subject, resolution, coalesce(resolved_by, ''), resolved_at,
		CASE WHEN resolved_at IS NULL THEN 'open' ELSE 'resolved' END,
		greatest(0, extract(epoch FROM coalesce(resolved_at, now()) - created_at))::bigint`,
	order: newestFirst,
	scan: func(row pgx.CollectableRow) (d Discrepancy, err error) {
		err = row.Scan(&d.Discrepancy, database.ID{Into: (*[16]byte)(&d.Payment)}, database.Time{Into: &d.CreatedAt}, (*[16]byte)(&d.event),
			database.Text{Into: &d.subject}, &d.Resolution, &d.ResolvedBy, database.Time{Into: &d.ResolvedAt}, &d.Status, &d.Age)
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
	s := of(view).equal("kind", string(filter.Kind)).equal("processor", string(filter.Processor)).id("payment", filter.Payment).
		when(filter.Status == domain.DiscrepancyOpen, "resolved_at IS NULL").
		when(filter.Status == domain.DiscrepancyClosed, "resolved_at IS NOT NULL")
	return discrepancyShape.newest(ctx, r, s, page)
}
