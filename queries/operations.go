package queries

import (
	"context"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore/database"
	"daybook/projections"
)

// OperationFilter selects operations. A zero field selects all.
type OperationFilter struct {
	Status             domain.OperationStatus
	Type               domain.OperationType
	Payment            domain.PaymentID
	Debit              domain.Subject
	ProcessorReference string
	// NeedsOperator, if true, selects the operator's queue.
	NeedsOperator *bool
	// Settled selects among the operations that a settlement file should show: those that one has, or the rest.
	Settled *bool
	// Key finds what the key did on any route. Keys are not stored, so this derives their IDs.
	Key domain.IdempotencyKey
}

var operationShape = shape[domain.Operation]{
	table: projections.OperationsSQL, models: []projections.Name{projections.Operations, projections.Payments},
	columns: `id, type, status, amount, currency, coalesce(processor_reference, ''), coalesce(reason, ''), coalesce(refusal_code, ''),
		coalesce(refusal_message, ''), coalesce(failure, ''), final, target, recovery, splits, debit, payment, actor, created_at`,
	order: newestFirst,
	scan: func(row pgx.CollectableRow) (o domain.Operation, err error) {
		err = row.Scan((*[16]byte)(&o.ID), &o.Type, &o.Status, &o.Amount, &o.Currency, &o.ProcessorReference, &o.Reason, &o.Refusal.Code,
			&o.Refusal.Message, &o.Failure, &o.Final, database.ID{Into: (*[16]byte)(&o.Target)}, &o.Recovery,
			&o.Splits, database.Text{Into: &o.Debit}, database.ID{Into: (*[16]byte)(&o.Payment)}, &o.Actor, database.Time{Into: &o.CreatedAt})
		return o, err
	},
	cursor: func(o domain.Operation) Cursor { return eventCursor(o.ID) },
}

// Operation returns one operation.
func (r *Reader) Operation(ctx context.Context, view View, id domain.OperationID) (domain.Operation, error) {
	return operationShape.byID(ctx, r, view, id)
}

// Operations lists operations, newest first.
func (r *Reader) Operations(ctx context.Context, view View, filter OperationFilter, page Page) (List[domain.Operation], error) {
	s := of(view).
		equal("status", string(filter.Status)).
		marked(projections.Operations, "type", string(filter.Type)).
		equal("processor_reference", filter.ProcessorReference).
		indexedIf(filter.ProcessorReference != "" || (filter.Status != "" && filter.Status != domain.Succeeded))
	if payment := database.UUID(filter.Payment); filter.Payment != (domain.PaymentID{}) {
		s.where("(id = ? OR (payment = ? AND payment <> id))", payment, payment).indexedIf(true)
	}
	if debit := filter.Debit; debit != (domain.Subject{}) {
		s.where("debit = ? AND (id = ? OR (debit = ? AND type NOT IN ('transfer', 'hold', 'payout')))",
			debit.String(), database.UUID(domain.Companion(debit.Stream)), debit.String()).indexedIf(true)
	}
	if filter.Key != "" {
		s.where("id = ANY(?)", database.UUIDs(filter.Key.Operations(view.Tenant))).indexedIf(true)
	}
	if needs := filter.NeedsOperator; needs != nil && *needs {
		s.where(`status IN ('pending', 'requires_action', 'unknown') AND recovery @> '{"needs_operator": true}'`).indexedIf(true)
	} else if needs != nil {
		s.where(`recovery @> '{"needs_operator": true}' IS NOT TRUE`)
	}
	if filter.Settled != nil {
		if err := r.await(ctx, view, projections.Lines); err != nil {
			return List[domain.Operation]{}, err
		}
		s.when(*filter.Settled, hasLine).when(!*filter.Settled, awaitsLine)
	}
	return operationShape.newest(ctx, r, s, page)
}
