package queries

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore/database"
	"daybook/projections"
	"daybook/projections/webhooks"
)

var endpointShape = shape[domain.Endpoint]{
	model: projections.Endpoints, columns: "endpoint", order: newestFirst, scan: pgx.RowTo[domain.Endpoint],
	cursor: func(e domain.Endpoint) Cursor { return eventCursor(e.ID) },
}

// Endpoint returns one webhook endpoint, even if it is deleted.
func (r *Reader) Endpoint(ctx context.Context, view View, id domain.EndpointID) (domain.Endpoint, error) {
	return endpointShape.one(ctx, r, of(view).where("id = ? AND until IS NULL", database.UUID(id)))
}

// Endpoints lists the webhook endpoints that have a status, or else those that are not deleted, newest first.
func (r *Reader) Endpoints(ctx context.Context, view View, status domain.EndpointStatus, page Page) (List[domain.Endpoint], error) {
	s := of(view).where("until IS NULL").equal("status", string(status)).when(status == "", "status <> 'deleted'")
	return endpointShape.newest(ctx, r, s, page)
}

// Delivery is the sending of one event to one endpoint.
type Delivery struct {
	ID            domain.DeliveryID  `json:"id"`
	Endpoint      domain.EndpointID  `json:"endpoint_id"`
	Event         domain.EventID     `json:"event_id"`
	Type          domain.EventType   `json:"type"`
	OccurredAt    time.Time          `json:"occurred_at"`
	Status        webhooks.Status    `json:"status"`
	NextAttemptAt time.Time          `json:"next_attempt_at,omitzero"`
	Attempts      []webhooks.Attempt `json:"attempts"`
}

// DeliveryFilter selects deliveries. A zero field selects all.
type DeliveryFilter struct {
	Endpoint domain.EndpointID
	Event    domain.EventID
	Status   webhooks.Status
	Occurred Period
}

// Deliveries are not derived from the log, so there is no read model to wait for.
var deliveryShape = shape[Delivery]{
	table:   "daybook.webhook_deliveries",
	columns: "endpoint, event, type, occurred_at, status, due_at, attempts",
	order:   "position DESC, endpoint DESC",
	scan: func(row pgx.CollectableRow) (d Delivery, err error) {
		err = row.Scan((*[16]byte)(&d.Endpoint), (*[16]byte)(&d.Event), &d.Type, database.Time{Into: &d.OccurredAt},
			&d.Status, database.Time{Into: &d.NextAttemptAt}, &d.Attempts)
		d.ID = domain.DeliveryID{Event: d.Event, Endpoint: d.Endpoint}
		return d, err
	},
	cursor: func(d Delivery) Cursor { return Cursor(d.ID.String()) },
}

// Delivery returns one delivery, unless it has been pruned.
func (r *Reader) Delivery(ctx context.Context, view View, id domain.DeliveryID) (Delivery, error) {
	event, err := r.event(ctx, view, id.Event)
	if err != nil {
		return Delivery{}, err
	}
	return deliveryShape.one(ctx, r, of(view).where("position = ? AND endpoint = ?", event.Position, database.UUID(id.Endpoint)))
}

// CheckDelivery returns ErrNotFound unless the tenant has the delivery.
func (r *Reader) CheckDelivery(ctx context.Context, tenant domain.TenantID, id domain.DeliveryID) error {
	_, err := r.Delivery(ctx, View{Tenant: tenant}, id)
	return err
}

// Deliveries lists deliveries, those of the newest event first.
func (r *Reader) Deliveries(ctx context.Context, view View, filter DeliveryFilter, page Page) (List[Delivery], error) {
	s := of(view).id("endpoint", filter.Endpoint).equal("status", string(filter.Status)).during("occurred_at", filter.Occurred)
	if filter.Event != (domain.EventID{}) {
		event, err := r.event(ctx, view, filter.Event)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return List[Delivery]{}, err
		}
		s.where("position = ?", event.Position)
	}
	if page.Cursor != "" {
		var last domain.DeliveryID
		if last.UnmarshalText([]byte(page.Cursor)) != nil {
			return List[Delivery]{}, errBadCursor
		}
		event, err := r.locate(ctx, view, eventCursor(last.Event))
		if err != nil {
			return List[Delivery]{}, err
		}
		s.where("(position, endpoint) < (?, ?)", event.Position, database.UUID(last.Endpoint))
	}
	return deliveryShape.page(ctx, r, s, page)
}
