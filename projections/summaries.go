package projections

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/database"
)

// spanEvents weighs the rows that a query reads in one span against the number of spans.
const spanEvents = 256

// summaries lets queries skip most of a long history, at the cost of a few rows for hundreds of
// events. It cuts each tenant's log into spans by counting, so batches leave no trace in it.
var summaries = projection{
	name: Summaries, version: 2, apply: applySummaries, annexes: []Name{"totals", "activity"},
	create: `
		CREATE TABLE summaries (
			tenant   uuid   NOT NULL,
			low      bigint NOT NULL,
			high     bigint NOT NULL,
			earliest timestamptz NOT NULL,
			latest   timestamptz NOT NULL,
			posted   timestamptz, -- of the tenant's last entry so far
			events   int    NOT NULL,
			marks    text[] NOT NULL,
			PRIMARY KEY (tenant, low)
		);` + createTotals + createActivity,
}

// span is a run of one tenant's events, from position low through high.
type span struct {
	tenant                   domain.TenantID
	low, high                eventstore.Position
	earliest, latest, posted time.Time
	events                   int
	marks                    marks
}

// with returns the span that takes in the event: this one or, if it is full or nil, the next.
func (s *span) with(event *logged) *span {
	if s == nil || s.events == spanEvents {
		next := &span{tenant: event.Tenant, low: event.position, earliest: event.Time}
		if s != nil {
			next.posted = s.posted
		}
		s = next
	}
	s.high, s.events, s.latest = event.position, s.events+1, later(s.latest, event.Time)
	if event.Time.Before(s.earliest) {
		s.earliest = event.Time
	}
	s.marks.note(event)
	return s
}

func applySummaries(ctx context.Context, tx pgx.Tx, batch []logged) error {
	open, err := lastSpans(ctx, tx, batch)
	if err != nil {
		return err
	}
	spans, totals, activity := make(map[eventstore.Position]*span), make(spanTotals), make(activity)
	for i := range batch {
		event := &batch[i]
		s := open[event.Tenant].with(event)
		open[event.Tenant], spans[s.low] = s, s
		if fact, ok := event.Fact.(domain.MoneyFact); ok && len(fact.Common().Postings) > 0 {
			s.posted = later(s.posted, event.Time)
			totals.add(s, fact.Common().Postings)
			activity.add(s, fact)
		}
	}
	if err := writeSpans(ctx, tx, spans); err != nil {
		return err
	}
	if err := totals.write(ctx, tx, batch[0].position); err != nil {
		return err
	}
	return activity.write(ctx, tx)
}

func lastSpans(ctx context.Context, tx pgx.Tx, batch []logged) (map[domain.TenantID]*span, error) {
	rows := latestRows(ctx, tx, batch, Summaries, "low", "*")
	var (
		last   = make(map[domain.TenantID]*span)
		s      span
		stored []string
	)
	_, err := pgx.ForEachRow(rows, []any{
		(*[16]byte)(&s.tenant), &s.low, &s.high, &s.earliest, &s.latest, database.Time{Into: &s.posted}, &s.events, &stored,
	}, func() error { s.marks = parseMarks(stored); last[s.tenant] = new(s); return nil })
	return last, err
}

func writeSpans(ctx context.Context, tx pgx.Tx, spans map[eventstore.Position]*span) error {
	return execSet(ctx, tx, `
		INSERT INTO summaries
		SELECT tenant, low, high, earliest, latest, posted, events, ARRAY(SELECT json_array_elements_text(marks))
		FROM unnest($1::uuid[], $2::bigint[], $3::bigint[], $4::timestamptz[], $5::timestamptz[], $6::timestamptz[], $7::int[], $8::json[])
			AS s (tenant, low, high, earliest, latest, posted, events, marks)
		ON CONFLICT (tenant, low) DO UPDATE SET (high, earliest, latest, posted, events, marks) =
			(excluded.high, excluded.earliest, excluded.latest, excluded.posted, excluded.events, excluded.marks)`,
		spans, func(_ eventstore.Position, s *span) []any {
			return []any{database.UUID(s.tenant), int64(s.low), int64(s.high), s.earliest, s.latest, timeOrNull(s.posted), s.events, s.marks}
		})
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
