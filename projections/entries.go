package projections

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore/database"
)

// entries is the journal: a row for each posting.
var entries = projection{
	name: Entries, version: 2, apply: applyEntries,
	create: `
		CREATE TABLE entries (
			tenant              uuid   NOT NULL,
			position            bigint NOT NULL,
			amount              bigint NOT NULL CHECK (amount > 0),
			occurred_at         timestamptz, -- only if it differs from posted_at
			posted_at           timestamptz NOT NULL,
			effective_at        timestamptz,
			event               uuid NOT NULL,
			payment             uuid,
			operation           uuid,
			leg                 smallint NOT NULL,
			debit               text NOT NULL,
			credit              text NOT NULL,
			currency            text NOT NULL,
			processor_reference text,
			debit_id            text,
			PRIMARY KEY (tenant, position, leg)
		);
		CREATE INDEX ON entries (tenant, effective_at) WHERE effective_at IS NOT NULL`,
}

type entryRow struct {
	event    *logged
	step     *domain.Step
	leg      int
	postedAt time.Time
}

// applyEntries posts each entry at its event's time or, if later, at that of the tenant's previous
// entry. Nodes' clocks differ a little; this way the journal's order is also its order in time.
func applyEntries(ctx context.Context, tx pgx.Tx, batch []logged) error {
	latest, err := lastPosted(ctx, tx, batch)
	if err != nil {
		return err
	}
	rows := make([]entryRow, 0, len(batch))
	for event, fact := range moneyFacts(batch) {
		for leg := range fact.Common().Postings {
			latest[event.Tenant] = later(latest[event.Tenant], event.Time)
			rows = append(rows, entryRow{event, fact.Common(), leg, latest[event.Tenant]})
		}
	}

	columns := []string{
		"tenant", "position", "amount", "occurred_at", "posted_at", "event", "payment", "operation", "leg",
		"debit", "credit", "currency", "processor_reference", "debit_id", "effective_at",
	}
	return copyInto(ctx, tx, Entries, columns, rows, func(e *entryRow) []any {
		posting, operation := e.step.Postings[e.leg], &e.step.Operation
		var (
			occurred time.Time
			debit    domain.Subject
		)
		if !e.event.Time.Equal(e.postedAt) {
			occurred = e.event.Time
		}
		if stated := e.step.Debit(); stated != nil {
			debit = stated.ID
		}
		return []any{
			database.UUID(e.event.Tenant), int64(e.event.position), int64(posting.Amount), timeOrNull(occurred), e.postedAt,
			database.UUID(e.event.ID), idOrNull(e.event.Subject.Payment()), idOrNull(operation.ID), int64(e.leg),
			string(posting.Debit), string(posting.Credit), string(posting.Currency), textOrNull(operation.ProcessorReference),
			subjectOrNull(debit), timeOrNull(e.step.EffectiveAt),
		}
	})
}

func lastPosted(ctx context.Context, tx pgx.Tx, batch []logged) (map[domain.TenantID]time.Time, error) {
	latest := make(map[domain.TenantID]time.Time)
	rows := latestRows(ctx, tx, batch, Entries, "position", "tenant, posted_at")
	var (
		tenant [16]byte
		posted time.Time
	)
	_, err := pgx.ForEachRow(rows, []any{&tenant, &posted}, func() error { latest[tenant] = posted; return nil })
	return latest, err
}
