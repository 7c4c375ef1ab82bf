package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"daybook/eventstore"
	"daybook/eventstore/database"
)

const recordColumns = "e.position, e.revision, e.id, e.stream, e.data"

// scanRecord reads recordColumns, and any further columns into more.
func scanRecord(row pgx.CollectableRow, more ...any) (eventstore.Record, error) {
	var (
		r          eventstore.Record
		id, stream pgtype.UUID
	)
	err := row.Scan(append([]any{(*int64)(&r.Position), (*int64)(&r.Revision), &id, &stream, &r.Data}, more...)...)
	r.ID, r.Stream = id.Bytes, stream.Bytes
	return r, err
}

func (s *Store) collect(ctx context.Context, sql string, args ...any) ([]eventstore.Record, error) {
	rows, _ := s.pool.Query(ctx, sql, args...)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (eventstore.Record, error) { return scanRecord(row) })
}

// Get implements eventstore.Store.
func (s *Store) Get(ctx context.Context, id eventstore.ID) (eventstore.Record, error) {
	records, err := s.collect(ctx, `
		SELECT `+recordColumns+` FROM daybook.events e WHERE id = $1 AND id <> stream
		UNION ALL
		SELECT `+recordColumns+` FROM daybook.events e WHERE stream = $1 AND revision = 0 AND id = stream`, database.UUID(id))
	switch {
	case err != nil:
		return eventstore.Record{}, fmt.Errorf("get event %s: %w", id, err)
	case len(records) == 0:
		return eventstore.Record{}, eventstore.ErrNotFound
	}
	return records[0], nil
}

// At implements eventstore.Store.
func (s *Store) At(ctx context.Context, positions []eventstore.Position) ([]eventstore.Record, error) {
	records, err := s.collect(ctx, `
		SELECT `+recordColumns+` FROM unnest($1::bigint[]) WITH ORDINALITY AS wanted (position, n),
		LATERAL (SELECT * FROM daybook.events WHERE position = wanted.position LIMIT 1) e ORDER BY n`, positions)
	switch {
	case err != nil:
		return nil, fmt.Errorf("read events by position: %w", err)
	case len(records) < len(positions):
		return nil, eventstore.ErrNotFound
	}
	return records, nil
}

// Head implements eventstore.Store.
func (s *Store) Head(ctx context.Context) (eventstore.Position, error) {
	var head eventstore.Position
	if err := s.pool.QueryRow(ctx, "SELECT daybook.head()").Scan(&head); err != nil {
		return 0, fmt.Errorf("read the log's head: %w", err)
	}
	return head, nil
}
