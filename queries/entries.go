package queries

import (
	"context"
	"strconv"
	"strings"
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
	ProcessorReference string             `json:"processor_reference,omitzero"`
	// OccurredAt is the event's time.
	OccurredAt time.Time `json:"occurred_at"`
	// PostedAt is OccurredAt or, if later, the previous entry's PostedAt.
	PostedAt time.Time `json:"posted_at"`
}

// EntryFilter selects entries. A zero field selects all.
type EntryFilter struct {
	// Account may be on either side.
	Account  domain.Account
	Currency domain.Currency
	Posted   Period
}

var entryShape = shape[Entry]{
	model:   projections.Entries,
	columns: "event, leg, debit, credit, amount, currency, payment, operation, coalesce(processor_reference, ''), occurred_at, posted_at",
	order:   "position, leg",
	scan: func(row pgx.CollectableRow) (e Entry, err error) {
		err = row.Scan((*[16]byte)(&e.Event), &e.Leg, &e.Debit, &e.Credit, &e.Amount, &e.Currency,
			database.ID{Into: (*[16]byte)(&e.Payment)}, database.ID{Into: (*[16]byte)(&e.Operation)}, &e.ProcessorReference, database.Time{Into: &e.OccurredAt}, database.Time{Into: &e.PostedAt})
		return e, err
	},
	cursor: func(e Entry) Cursor { return eventCursor(e.Event) + "." + Cursor(strconv.Itoa(e.Leg)) },
}

// Entries lists the journal, oldest first.
func (r *Reader) Entries(ctx context.Context, view View, filter EntryFilter, page Page) (List[Entry], error) {
	s := of(view).
		when(filter.Account != "", "? IN (debit, credit)", string(filter.Account)).
		equal("currency", string(filter.Currency.Canonical())).
		during("posted_at", filter.Posted)
	if page.Cursor != "" {
		event, digits, _ := strings.Cut(string(page.Cursor), ".")
		leg, err := strconv.ParseInt(digits, 10, 16)
		if err != nil || event == "" {
			return List[Entry]{}, errBadCursor
		}
		last, err := r.locate(ctx, view, Cursor(event))
		if err != nil {
			return List[Entry]{}, err
		}
		s.where("(position, leg) > (?, ?)", last.Position, leg)
	}
	return entryShape.page(ctx, r, s, page)
}
