package queries

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore/database"
	"daybook/projections"
)

// Entry is a posting in the journal.
type Entry struct {
	Event domain.EventID `json:"event_id"`
	// Leg numbers the postings of one event from 0.
	Leg int `json:"leg"`
	domain.Posting
	Payment            domain.PaymentID   `json:"payment_id,omitzero"`
	Operation          domain.OperationID `json:"operation_id,omitzero"`
	DebitID            domain.Subject     `json:"debit_id,omitzero"`
	ProcessorReference string             `json:"processor_reference,omitzero"`
	// OccurredAt is the event's time.
	OccurredAt time.Time `json:"occurred_at"`
	// PostedAt is OccurredAt or, if later, the previous entry's PostedAt.
	PostedAt time.Time `json:"posted_at"`
	// EffectiveAt is set if the entry counts from another time than PostedAt.
	EffectiveAt time.Time `json:"effective_at,omitzero"`
}

// EntryFilter selects entries. A zero field selects all.
type EntryFilter struct {
	// Account may be on either side.
	Account   domain.Account
	Currency  domain.Currency
	Posted    Period
	Payment   domain.PaymentID
	Operation domain.OperationID
	Debit     domain.Subject
}

var entryShape = shape[Entry]{
	model: projections.Entries,
	columns: `event, leg, debit, credit, amount, currency, payment, operation, debit_id, coalesce(processor_reference, ''),
		coalesce(occurred_at, posted_at), posted_at, effective_at`,
	order: "position, leg",
	scan: func(row pgx.CollectableRow) (e Entry, err error) {
		err = row.Scan((*[16]byte)(&e.Event), &e.Leg, &e.Debit, &e.Credit, &e.Amount, &e.Currency,
			database.ID{Into: (*[16]byte)(&e.Payment)}, database.ID{Into: (*[16]byte)(&e.Operation)}, database.Text{Into: &e.DebitID},
			&e.ProcessorReference, database.Time{Into: &e.OccurredAt}, database.Time{Into: &e.PostedAt}, database.Time{Into: &e.EffectiveAt})
		return e, err
	},
	cursor: func(e Entry) Cursor { return eventCursor(e.Event) + "." + Cursor(strconv.Itoa(e.Leg)) },
}

// Entries lists the journal, oldest first.
func (r *Reader) Entries(ctx context.Context, view View, filter EntryFilter, page Page) (List[Entry], error) {
	view, err := r.settle(ctx, view, projections.Entries, projections.Summaries, projections.Balances)
	if err != nil {
		return List[Entry]{}, err
	}
	within, err := r.stretchOf(ctx, view, filter.Posted, page.Cursor)
	if err != nil {
		return List[Entry]{}, err
	}
	s := journal(view, within, filter.Account, filter.Currency).
		id("payment", filter.Payment).
		id("operation", filter.Operation).
		when(filter.Debit != domain.Subject{}, "debit_id = ?", filter.Debit.String())
	if first := filter.firstEvent(); first != (domain.EventID{}) {
		positions, err := r.positionsFrom(ctx, view, first)
		if err != nil {
			return List[Entry]{}, err
		}
		s.where("position = ANY(?)", positions).indexedIf(true)
	}
	return entryShape.page(ctx, r, s, page)
}

// firstEvent is that of the operation, payment or debit that the filter names, if any.
func (f EntryFilter) firstEvent() domain.EventID {
	if f.Debit != (domain.Subject{}) {
		return openingEvent(f.Debit)
	}
	return cmp.Or(domain.EventID(f.Payment), domain.EventID(f.Operation))
}

func journal(view View, within stretch, account domain.Account, currency domain.Currency) *selection {
	return of(view).
		between(within.next.position, within.end.position-1).
		when(within.next.leg > 0, "(position > ? OR leg >= ?)", within.next.position, within.next.leg).
		postingTo(account, currency.Canonical())
}
