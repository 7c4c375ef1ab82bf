package projections

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"daybook/domain"
	"daybook/eventstore/database"
)

// payments repeats the domain's invariants as constraints, as a second opinion on every event.
var payments = projection{
	name: Payments, version: 3, apply: applyPayments,
	create: `
		CREATE TABLE payments (
			id          uuid PRIMARY KEY,
			tenant      uuid   NOT NULL,
			position    bigint NOT NULL,
			amount      bigint NOT NULL,
			captured    bigint NOT NULL,
			capturable  bigint NOT NULL,
			refunded    bigint NOT NULL,
			refundable  bigint NOT NULL,
			refunding   bigint NOT NULL,
			disputed    bigint NOT NULL,
			created_at  timestamptz NOT NULL,
			expires_at  timestamptz,
			revision    int  NOT NULL,
			remote      boolean NOT NULL,
			busy        boolean NOT NULL,
			expiry_sent boolean NOT NULL,
			expirable   boolean NOT NULL,
			status      text NOT NULL,
			currency    text NOT NULL,
			processor   text NOT NULL,
			account     text NOT NULL,
			capture     text NOT NULL,
			reference   text,
			customer    text,
			return_url  text,
			description text,
			splits      jsonb,
			metadata    jsonb,
			-- These are set only for a recorded sale, and complete its operation.
			sold_by             text,
			processor_reference text,
			CONSTRAINT captured_within_authorized CHECK (captured >= 0 AND capturable >= 0 AND captured + capturable <= amount),
			CONSTRAINT refunded_within_captured
				CHECK (refunded >= 0 AND refunding >= 0 AND refundable >= 0 AND refunded + refunding + refundable <= captured)
		);
		CREATE INDEX ON payments (tenant, position);
		CREATE INDEX ON payments (tenant, reference, position) WHERE reference IS NOT NULL;
		CREATE INDEX ON payments (tenant, position) WHERE sold_by IS NOT NULL;
		CREATE INDEX ON payments (tenant, processor_reference, position) WHERE processor_reference IS NOT NULL;
		-- A plain sale into main enters none of these. What they leave out is found through summaries.
		CREATE INDEX ON payments (tenant, status, position) WHERE status <> 'captured';
		CREATE INDEX ON payments (tenant, account, position) WHERE account <> 'main';
		CREATE INDEX ON payments USING gin (metadata jsonb_path_ops) WITH (gin_pending_list_limit = 256) WHERE metadata IS NOT NULL;
		CREATE INDEX ON payments (expires_at) WHERE expirable`,
}

type paymentRow struct {
	domain.Payment
	opening *logged
}

func applyPayments(ctx context.Context, tx pgx.Tx, batch []logged) error {
	older, err := loadPayments(ctx, tx, batch)
	if err != nil {
		return err
	}
	created := make([]paymentRow, 0, len(batch)) // never grows, so the pointers below stay good
	touched := make(map[domain.PaymentID]*domain.Payment, len(batch))
	maps.Copy(touched, older)
	for event, fact := range paymentFacts(batch) {
		id := domain.PaymentID(event.Subject.Stream)
		if event.Revision == 0 {
			created = append(created, paymentRow{opening: event})
			touched[id] = &created[len(created)-1].Payment
		}
		payment, known := touched[id]
		if !known || (event.Revision > 0 && payment.Revision >= event.Revision) {
			return fmt.Errorf("event %s does not follow the stored state of %s", event.ID, id)
		}
		*payment = payment.Evolve(event.Header, fact)
	}
	if err := insertPayments(ctx, tx, created); err != nil {
		return err
	}
	return updatePayments(ctx, tx, older)
}

func paymentFacts(batch []logged) iter.Seq2[*logged, domain.MoneyFact] {
	return moneyFactsWhere(batch, func(event *logged, _ *domain.Step) bool {
		return event.Subject.IsPayment() && !domain.AboutLine(event.Fact)
	})
}

// loadPayments reads as much as Evolve needs of the payments that the batch changes but does not create.
func loadPayments(ctx context.Context, tx pgx.Tx, batch []logged) (map[domain.PaymentID]*domain.Payment, error) {
	var ids []pgtype.UUID
	for event := range paymentFacts(batch) {
		if event.Revision > 0 {
			ids = append(ids, database.UUID(event.Subject.Stream))
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	rows, _ := tx.Query(ctx, "SELECT id, amount, currency, remote, "+changingColumns+" FROM payments WHERE id = ANY($1)", ids)
	loaded := make(map[domain.PaymentID]*domain.Payment, len(ids))
	var p domain.Payment
	_, err := pgx.ForEachRow(rows, []any{
		(*[16]byte)(&p.ID), &p.Amount, &p.Currency, &p.Remote,
		&p.Status, &p.Captured, &p.Capturable, &p.Refunded, &p.Refundable, &p.Refunding, &p.Disputed, &p.Revision,
		database.Time{Into: &p.ExpiresAt},
		&p.Busy, &p.ExpirySent, nil,
	}, func() error { loaded[p.ID] = new(p); return nil })
	return loaded, err
}

const changingColumns = "status, captured, capturable, refunded, refundable, refunding, disputed, revision, expires_at, busy, expiry_sent, expirable"

func changingValues(p *domain.Payment, others ...any) []any {
	return append([]any{
		string(p.Status), int64(p.Captured), int64(p.Capturable), int64(p.Refunded), int64(p.Refundable), int64(p.Refunding),
		int64(p.Disputed), int64(p.Revision), timeOrNull(p.ExpiresAt), p.Busy, p.ExpirySent, p.Expirable(),
	}, others...)
}

func insertPayments(ctx context.Context, tx pgx.Tx, rows []paymentRow) error {
	columns := append(strings.Split(changingColumns, ", "), "id", "tenant", "position", "amount", "created_at", "remote",
		"currency", "processor", "account", "capture", "reference", "customer", "return_url", "description", "splits", "metadata",
		"sold_by", "processor_reference")
	return copyInto(ctx, tx, Payments, columns, rows, func(p *paymentRow) []any {
		var soldBy, processorReference pgtype.Text
		if operation := &p.opening.Fact.(domain.MoneyFact).Common().Operation; recordedSale(operation) {
			soldBy, processorReference = pgtype.Text{String: string(p.opening.Actor), Valid: true}, textOrNull(operation.ProcessorReference)
		}
		return changingValues(&p.Payment,
			database.UUID(p.ID), database.UUID(p.opening.Tenant), int64(p.opening.position), int64(p.Amount), p.CreatedAt, p.Remote,
			string(p.Currency), string(p.Processor), string(p.Account), string(p.Capture), textOrNull(p.Reference),
			textOrNull(p.Customer), textOrNull(p.ReturnURL), textOrNull(p.Description), listOrNull(p.Splits), mapOrNull(p.Metadata),
			soldBy, processorReference)
	})
}

func updatePayments(ctx context.Context, tx pgx.Tx, changed map[domain.PaymentID]*domain.Payment) error {
	return execSet(ctx, tx, `
		UPDATE payments p SET (`+changingColumns+`) = (c.`+strings.ReplaceAll(changingColumns, ", ", ", c.")+`)
		FROM unnest($1::text[], $2::bigint[], $3::bigint[], $4::bigint[], $5::bigint[], $6::bigint[], $7::bigint[], $8::bigint[],
			$9::timestamptz[], $10::boolean[], $11::boolean[], $12::boolean[], $13::uuid[]) AS c (`+changingColumns+`, id)
		WHERE p.id = c.id`,
		changed, func(id domain.PaymentID, p *domain.Payment) []any { return changingValues(p, database.UUID(id)) })
}
