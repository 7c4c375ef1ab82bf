package queries

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"daybook/domain"
	"daybook/projections"
)

// OperationFilter selects operations. A zero field selects all.
type OperationFilter struct {
	Status             domain.OperationStatus
	Type               domain.OperationType
	Payment            domain.PaymentID
	ProcessorReference string
	// Key finds what the key did on any route. Keys are not stored, so this derives their IDs.
	Key domain.IdempotencyKey
}

var operationShape = shape[domain.Operation]{
	columns: `id, type, status, amount, currency, coalesce(processor_reference, ''), coalesce(reason, ''),
		coalesce(refusal_code, ''), coalesce(refusal_message, ''), payment, actor, created_at`,
	order: "position DESC",
	scan: func(row pgx.CollectableRow) (o domain.Operation, err error) {
		err = row.Scan((*[16]byte)(&o.ID), &o.Type, &o.Status, &o.Amount, &o.Currency, &o.ProcessorReference, &o.Reason,
			&o.Refusal.Code, &o.Refusal.Message, (*[16]byte)(&o.Payment), &o.Actor, utc{&o.CreatedAt})
		return o, err
	},
}

// Operation returns one operation.
func (r *Reader) Operation(ctx context.Context, view View, id domain.OperationID) (domain.Operation, error) {
	return operationShape.one(ctx, r, from(view, projections.Operations).where("id = ?", asUUID(id)))
}

// Operations lists operations, newest first.
func (r *Reader) Operations(ctx context.Context, view View, filter OperationFilter, page Page) (List[domain.Operation], error) {
	last, err := r.locate(ctx, view, page.Cursor)
	if err != nil {
		return List[domain.Operation]{}, err
	}
	s := from(view, projections.Operations).
		when(page.Cursor != "", "position < ?", last.Position).
		equal("status", string(filter.Status)).
		equal("type", string(filter.Type)).
		equal("processor_reference", filter.ProcessorReference)
	if payment := asUUID(filter.Payment); filter.Payment != (domain.PaymentID{}) {
		s.where("(id = ? OR (payment = ? AND payment <> id))", payment, payment)
	}
	if filter.Key != "" {
		var ids []pgtype.UUID
		for _, id := range filter.Key.Operations(view.Tenant) {
			ids = append(ids, asUUID(id))
		}
		s.where("id = ANY(?)", ids)
	}
	return operationShape.page(ctx, r, s, page, func(o domain.Operation) Cursor { return eventCursor(o.ID) })
}
