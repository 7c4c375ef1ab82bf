package projections

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"daybook/domain"
)

// payments repeats the domain's invariants as constraints, as a second opinion on every event.
var payments = projection{
	name: Payments, version: 1, apply: applyPayments,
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
			created_at  timestamptz NOT NULL,
			expires_at  timestamptz,
			revision    int  NOT NULL,
			status      text NOT NULL,
			currency    text NOT NULL,
			processor   text NOT NULL,
			account     text NOT NULL,
			capture     text NOT NULL,
			reference   text,
			description text,
			metadata    jsonb,
			CONSTRAINT captured_within_authorized CHECK (captured >= 0 AND capturable >= 0 AND captured + capturable <= amount),
			CONSTRAINT refunded_within_captured CHECK (refunded >= 0 AND refundable >= 0 AND refunded + refundable <= captured)
		);
		CREATE INDEX ON payments (tenant, position);
		CREATE INDEX ON payments (tenant, reference, position) WHERE reference IS NOT NULL;
		CREATE INDEX ON payments (expires_at) WHERE capturable > 0`,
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
		if !known || (event.Revision > 0 && payment.Revision != event.Revision-1) {
			return fmt.Errorf("event %s does not follow the stored state of %s", event.ID, id)
		}
		*payment = payment.Evolve(event.Header, fact)
	}
	if err := insertPayments(ctx, tx, created); err != nil {
		return err
	}
	return updatePayments(ctx, tx, slices.Collect(maps.Values(older)))
}

// loadPayments reads as much as Evolve needs of the payments that the batch changes but does not create.
func loadPayments(ctx context.Context, tx pgx.Tx, batch []logged) (map[domain.PaymentID]*domain.Payment, error) {
	var ids []pgtype.UUID
	for event := range paymentFacts(batch) {
		if event.Revision > 0 {
			ids = append(ids, asUUID(event.Subject.Stream))
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	rows, _ := tx.Query(ctx, `
		SELECT id, status, amount, captured, capturable, refunded, refundable, revision FROM payments WHERE id = ANY($1)`, ids)
	loaded := make(map[domain.PaymentID]*domain.Payment, len(ids))
	var p domain.Payment
	_, err := pgx.ForEachRow(rows,
		[]any{(*[16]byte)(&p.ID), &p.Status, &p.Amount, &p.Captured, &p.Capturable, &p.Refunded, &p.Refundable, &p.Revision},
		func() error { loaded[p.ID] = new(p); return nil })
	return loaded, err
}

func insertPayments(ctx context.Context, tx pgx.Tx, rows []paymentRow) error {
	columns := []string{
		"id", "tenant", "position", "amount", "captured", "capturable", "refunded", "refundable", "created_at", "expires_at",
		"revision", "status", "currency", "processor", "account", "capture", "reference", "description", "metadata",
	}
	return copyInto(ctx, tx, Payments, columns, rows, func(p *paymentRow) []any {
		return []any{
			asUUID(p.ID), asUUID(p.opening.Tenant), int64(p.opening.position), int64(p.Amount),
			int64(p.Captured), int64(p.Capturable), int64(p.Refunded), int64(p.Refundable),
			p.CreatedAt,
			pgtype.Timestamptz{Time: p.ExpiresAt, Valid: !p.ExpiresAt.IsZero()},
			int64(p.Revision), string(p.Status), string(p.Currency), string(p.Processor), string(p.Account), string(p.Capture),
			textOrNull(p.Reference), textOrNull(p.Description), map[string]string(p.Metadata),
		}
	})
}

func updatePayments(ctx context.Context, tx pgx.Tx, changed []*domain.Payment) error {
	if len(changed) == 0 {
		return nil
	}
	var (
		ids                                                  []pgtype.UUID
		status                                               []string
		captured, capturable, refunded, refundable, revision []int64
	)
	for _, p := range changed {
		ids, status, revision = append(ids, asUUID(p.ID)), append(status, string(p.Status)), append(revision, int64(p.Revision))
		captured, capturable = append(captured, int64(p.Captured)), append(capturable, int64(p.Capturable))
		refunded, refundable = append(refunded, int64(p.Refunded)), append(refundable, int64(p.Refundable))
	}
	_, err := tx.Exec(ctx, `
		UPDATE payments p SET (status, captured, capturable, refunded, refundable, revision) =
			(c.status, c.captured, c.capturable, c.refunded, c.refundable, c.revision)
		FROM unnest($1::uuid[], $2::text[], $3::bigint[], $4::bigint[], $5::bigint[], $6::bigint[], $7::bigint[])
			AS c (id, status, captured, capturable, refunded, refundable, revision)
		WHERE p.id = c.id`, ids, status, captured, capturable, refunded, refundable, revision)
	return err
}
