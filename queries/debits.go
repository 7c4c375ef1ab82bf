package queries

import (
	"context"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore/database"
	"daybook/projections"
)

// DebitFilter selects debits of one kind. Any other zero field selects all.
type DebitFilter struct {
	// Kind is transfer, hold or payout.
	Kind   domain.OperationType
	Status domain.DebitStatus
	// Account is the one that the money comes from, or the one that takes the rest.
	Account   domain.Account
	Reference string
	Currency  domain.Currency
	Created   Period
	Metadata  domain.Metadata
}

var debitShape = shape[domain.Debit]{
	model: projections.Debits,
	columns: `id, kind, status, amount, currency, source, coalesce(target, ''), splits, coalesce(captured, 0), coalesce(capturable, 0), expires_at,
		coalesce(processor, ''), remote, coalesce(destination, ''), coalesce(reference, ''), metadata, created_at`,
	order:  newestFirst,
	scan:   scanDebit,
	cursor: func(d domain.Debit) Cursor { return eventCursor(domain.Companion(d.ID.Stream)) },
}

func scanDebit(row pgx.CollectableRow) (d domain.Debit, err error) {
	var (
		id   [16]byte
		kind domain.OperationType
		hold domain.HoldTotals
	)
	err = row.Scan(&id, &kind, &d.Status, &d.Amount, &d.Currency, &d.From, &d.To, &d.Splits, &hold.Captured, &hold.Capturable,
		database.Time{Into: &hold.ExpiresAt}, &d.Processor, &d.Remote, &d.Destination, &d.Reference, &d.Metadata, database.Time{Into: &d.CreatedAt})
	switch kind {
	case domain.OperationHold:
		d.ID, d.HoldTotals = domain.HoldID(id).Subject(), &hold
	case domain.OperationPayout:
		d.ID, d.Account, d.From = domain.PayoutID(id).Subject(), d.From, ""
	default:
		d.ID = domain.TransferID(id).Subject()
	}
	return d, err
}

// Debit returns one transfer, hold or payout.
func (r *Reader) Debit(ctx context.Context, view View, id domain.Subject) (domain.Debit, error) {
	debit, err := debitShape.byID(ctx, r, view, id.Stream)
	if err == nil && debit.ID != id {
		return domain.Debit{}, ErrNotFound
	}
	return debit, err
}

// Debits lists transfers, holds or payouts, newest first.
func (r *Reader) Debits(ctx context.Context, view View, filter DebitFilter, page Page) (List[domain.Debit], error) {
	s := of(view).
		equal("kind", string(filter.Kind)).
		equal("status", string(filter.Status)).
		when(filter.Account != "", "? IN (source, target)", string(filter.Account)).
		equal("reference", filter.Reference).
		marked(projections.Debits, "currency", string(filter.Currency.Canonical())).
		when(len(filter.Metadata) > 0, "metadata @> ?", filter.Metadata).
		indexedIf(filter.Reference != "" || filter.Account != "" || len(filter.Metadata) > 0 || (filter.Status != "" && filter.Status != "succeeded"))
	if err := r.createdDuring(ctx, s, filter.Created); err != nil {
		return List[domain.Debit]{}, err
	}
	return debitShape.newest(ctx, r, s, page)
}
