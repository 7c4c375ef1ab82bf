package queries

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"daybook/domain"
	"daybook/eventstore/database"
	"daybook/projections"
)

// Settlement is one bank payout in one currency, as far as the imported lines show it.
type Settlement struct {
	Processor domain.Processor `json:"processor"`
	Batch     string           `json:"batch"`
	Currency  domain.Currency  `json:"currency"`
	Lines     int64            `json:"lines"`
	// Net is what the other lines come to, and PaidOut what went to the bank. They are equal once the batch is whole.
	Net         Total     `json:"net"`
	PaidOut     Total     `json:"paid_out"`
	EffectiveAt time.Time `json:"effective_at"`
	event       domain.EventID
}

var settlementShape = shape[Settlement]{
	model:   projections.Settlements,
	columns: "processor, batch, currency, lines, net, paid_out, last_at, event",
	order:   newestFirst,
	scan: func(row pgx.CollectableRow) (s Settlement, err error) {
		err = row.Scan(&s.Processor, &s.Batch, &s.Currency, &s.Lines, &s.Net, &s.PaidOut, database.Time{Into: &s.EffectiveAt}, (*[16]byte)(&s.event))
		return s, err
	},
	cursor: func(s Settlement) Cursor { return eventCursor(s.event) },
}

// Settlements lists the bank payouts of one processor or of all, newest first.
func (r *Reader) Settlements(ctx context.Context, view View, processor domain.Processor, page Page) (List[Settlement], error) {
	return settlementShape.newest(ctx, r, of(view).where("batch <> ''").equal("processor", string(processor)), page)
}

// SettlementLine is an imported line with what it settled.
type SettlementLine struct {
	domain.ImportedLine
	Settles    domain.OperationID `json:"settles,omitzero"`
	Payment    domain.PaymentID   `json:"payment_id,omitzero"`
	ImportedAt time.Time          `json:"imported_at"`
	event      domain.EventID
}

// LineFilter selects lines. A zero field selects all.
type LineFilter struct {
	Processor domain.Processor
	Batch     string
	Kind      domain.LineKind
	Result    domain.LineResult
	Settles   domain.OperationID
}

var lineShape = shape[SettlementLine]{
	model:   projections.Lines,
	columns: "line, coalesce(batch, ''), target, payment, created_at, id",
	order:   newestFirst,
	scan: func(row pgx.CollectableRow) (l SettlementLine, err error) {
		err = row.Scan(&l.ImportedLine, &l.Batch, database.ID{Into: (*[16]byte)(&l.Settles)}, database.ID{Into: (*[16]byte)(&l.Payment)},
			database.Time{Into: &l.ImportedAt}, (*[16]byte)(&l.event))
		return l, err
	},
	cursor: func(l SettlementLine) Cursor { return eventCursor(l.event) },
}

// Lines lists the lines of settlement files, the last imported first.
func (r *Reader) Lines(ctx context.Context, view View, filter LineFilter, page Page) (List[SettlementLine], error) {
	s := of(view).equal("processor", string(filter.Processor)).equal("batch", filter.Batch).
		equal("kind", string(filter.Kind)).equal("result", string(filter.Result)).id("target", filter.Settles)
	return lineShape.newest(ctx, r, s, page)
}

// linesByID finds the line that each processor's files know by an ID. The ID is the key of the
// line's operation, which gives the line's position, so lines need no index for it.
func (r *Reader) linesByID(ctx context.Context, view View, id string) (List[SettlementLine], error) {
	rows, _ := r.pool.Query(ctx, "SELECT DISTINCT processor FROM daybook_read.settlements WHERE tenant = $1", database.UUID(view.Tenant))
	ids, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (pgtype.UUID, error) {
		line := domain.Settle{Line: domain.Line{ID: id}}
		err := row.Scan(&line.Processor)
		return database.UUID(line.Key().Operation(view.Tenant, line.Scope())), err
	})
	if err != nil {
		return List[SettlementLine]{}, unavailable(err)
	}
	s := of(view).where("position = ANY(ARRAY(SELECT position FROM daybook_read.operations WHERE id = ANY(?)))", ids)
	return lineShape.page(ctx, r, s, Page{})
}
