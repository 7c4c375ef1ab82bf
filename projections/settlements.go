package projections

import (
	"cmp"
	"context"
	"math/big"
	"time"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore/database"
)

// lines holds the lines of settlement files. An operation is settled if it is the target
// of one, so a payment that no file has shown costs nothing here.
var lines = projection{
	name: Lines, version: 4, apply: applyLines,
	create: `
		CREATE TABLE settlement_lines (
			id         uuid   NOT NULL,
			tenant     uuid   NOT NULL,
			position   bigint NOT NULL,
			created_at timestamptz NOT NULL,
			target     uuid,
			payment    uuid,
			processor  text NOT NULL,
			kind       text NOT NULL,
			result     text NOT NULL,
			batch      text,
			reference  text,
			likeness   bigint,
			line       json NOT NULL,
			PRIMARY KEY (tenant, position)
		);
		CREATE INDEX ON settlement_lines (target) WHERE target IS NOT NULL;
		CREATE INDEX ON settlement_lines (tenant, batch, position) WHERE batch IS NOT NULL;
		CREATE INDEX ON settlement_lines (reference) WHERE reference IS NOT NULL;
		-- A payment's line that matched at once and has its batch enters none of these.
		CREATE INDEX ON settlement_lines (id) WHERE batch IS NULL OR result = 'discrepant';
		CREATE INDEX ON settlement_lines (tenant, likeness, position) WHERE likeness IS NOT NULL;
		CREATE INDEX ON settlement_lines (payment) WHERE kind = 'dispute';
		CREATE INDEX ON settlement_lines (tenant, processor, ((line->>'net')::bigint)) WHERE kind = 'fee' AND payment IS NULL`,
}

func applyLines(ctx context.Context, tx pgx.Tx, batch []logged) error {
	var imported []*logged
	assigned, found := make(map[domain.OperationID]string), make(map[domain.OperationID]*logged)
	for event, fact := range moneyFacts(batch) {
		switch fact := fact.(type) {
		case *domain.LineImported:
			imported = append(imported, event)
		case *domain.LineAssigned:
			if fact.Found {
				found[fact.Of] = event
			} else {
				assigned[fact.Of] = fact.Line.Batch
			}
		}
	}
	if err := insertLines(ctx, tx, imported); err != nil {
		return err
	}
	if err := updateFoundLines(ctx, tx, found); err != nil {
		return err
	}
	return execSet(ctx, tx, `
		UPDATE settlement_lines l SET batch = a.batch FROM unnest($1::uuid[], $2::text[]) AS a (id, batch) WHERE l.id = a.id AND l.batch IS NULL`,
		assigned, func(id domain.OperationID, batch string) []any { return []any{database.UUID(id), batch} })
}

func insertLines(ctx context.Context, tx pgx.Tx, imported []*logged) error {
	columns := []string{"id", "tenant", "position", "created_at", "target", "payment", "processor", "kind", "result", "batch", "reference", "likeness", "line"}
	return copyInto(ctx, tx, Lines, columns, imported, func(row **logged) []any {
		e := *row
		fact := e.Fact.(*domain.LineImported)
		line := &fact.Line
		var likeness *int64
		if line.Repeatable(fact.Operation.Target) {
			likeness = new(int64(line.Likeness()))
		}
		return []any{
			database.UUID(e.ID), database.UUID(e.Tenant), int64(e.position), e.Time, idOrNull(fact.Operation.Target), idOrNull(e.Subject.Payment()),
			string(line.Processor), string(line.Kind), string(line.Result), textOrNull(line.Batch),
			textOrNull(cmp.Or(line.Reference, line.Parent)), likeness, line,
		}
	})
}

func updateFoundLines(ctx context.Context, tx pgx.Tx, found map[domain.OperationID]*logged) error {
	return execSet(ctx, tx, `
		UPDATE settlement_lines l SET (target, payment, result, line) = (f.target, f.payment, f.line->>'result', f.line)
		FROM unnest($1::uuid[], $2::uuid[], $3::uuid[], $4::json[]) AS f (id, target, payment, line) WHERE l.id = f.id AND l.result = 'discrepant'`,
		found, func(id domain.OperationID, e *logged) []any {
			fact := e.Fact.(*domain.LineAssigned)
			return []any{database.UUID(id), idOrNull(fact.Settles), idOrNull(e.Subject.Payment()), fact.Line}
		})
}

// settlements sums the lines of each bank payout, in each currency. Those that were imported
// without one share the empty batch, which only shows how far a processor's files reach.
var settlements = projection{
	name: Settlements, version: 1, apply: applySettlements,
	create: `
		CREATE TABLE settlements (
			tenant      uuid NOT NULL,
			processor   text NOT NULL,
			batch       text NOT NULL,
			currency    text NOT NULL,
			event       uuid NOT NULL,
			position    bigint  NOT NULL,
			lines       bigint  NOT NULL,
			net         numeric NOT NULL,
			paid_out    numeric NOT NULL,
			first_at    timestamptz NOT NULL,
			last_at     timestamptz NOT NULL,
			imported_at timestamptz NOT NULL,
			PRIMARY KEY (tenant, processor, batch, currency)
		);
		CREATE INDEX ON settlements (tenant, position)`,
}

type settlementKey struct {
	tenant    domain.TenantID
	processor domain.Processor
	batch     string
	currency  domain.Currency
}

type settlementRow struct {
	opening, latest *logged
	lines           int64
	net, paidOut    big.Int
	first, last     time.Time
}

func (s *settlementRow) add(event *logged, line *domain.ImportedLine) {
	s.lines, s.latest = s.lines+1, event
	if net := big.NewInt(int64(line.Net)); line.Kind.Banks() && line.Result == domain.LineBooked {
		s.paidOut.Sub(&s.paidOut, net)
	} else {
		s.net.Add(&s.net, net)
	}
	if line.EffectiveAt.Before(s.first) {
		s.first = line.EffectiveAt
	}
	if line.EffectiveAt.After(s.last) {
		s.last = line.EffectiveAt
	}
}

func applySettlements(ctx context.Context, tx pgx.Tx, batch []logged) error {
	rows := make(map[settlementKey]*settlementRow)
	for event, fact := range moneyFacts(batch) {
		var line *domain.ImportedLine
		switch fact := fact.(type) {
		case *domain.LineImported:
			line = &fact.Line
		case *domain.LineAssigned:
			if fact.Found {
				continue
			}
			line = &fact.Line
		default:
			continue
		}
		key := settlementKey{event.Tenant, line.Processor, line.Batch, line.Currency}
		if rows[key] == nil {
			rows[key] = &settlementRow{opening: event, first: line.EffectiveAt}
		}
		rows[key].add(event, line)
	}
	return execSet(ctx, tx, `
		INSERT INTO settlements AS s SELECT * FROM unnest($1::uuid[], $2::text[], $3::text[], $4::text[], $5::uuid[], $6::bigint[],
			$7::bigint[], $8::text[]::numeric[], $9::text[]::numeric[], $10::timestamptz[], $11::timestamptz[], $12::timestamptz[])
		ON CONFLICT (tenant, processor, batch, currency) DO UPDATE SET
			lines = s.lines + excluded.lines, net = s.net + excluded.net, paid_out = s.paid_out + excluded.paid_out,
			first_at = least(s.first_at, excluded.first_at), last_at = greatest(s.last_at, excluded.last_at), imported_at = excluded.imported_at`,
		rows, func(k settlementKey, s *settlementRow) []any {
			return []any{
				database.UUID(k.tenant), string(k.processor), k.batch, string(k.currency), database.UUID(s.opening.ID), int64(s.opening.position),
				s.lines, s.net.String(), s.paidOut.String(), s.first, s.last, s.latest.Time,
			}
		})
}
