package fanout

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"daybook/eventstore"
	"daybook/eventstore/database"
)

var errOvertaken = errors.New("another node has moved the relay's cursor")

// cursor says that a stream whose last sequence is this one holds the log through this position.
type cursor struct {
	sequence uint64
	position eventstore.Position
}

func loadCursor(ctx context.Context, pool *pgxpool.Pool, stream string) (cursor, error) {
	var c cursor
	err := pool.QueryRow(ctx, "SELECT sequence, position FROM daybook.relay_cursors WHERE stream = $1", stream).Scan(&c.sequence, &c.position)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return cursor{}, fmt.Errorf("load the relay's cursor: %w", err)
	}
	return c, nil
}

// moveCursor is a compare-and-set, so that an ex-owner that wakes up cannot put an old cursor back.
func moveCursor(ctx context.Context, pool *pgxpool.Pool, stream string, from, to cursor) error {
	result, err := pool.Exec(ctx, `
		INSERT INTO daybook.relay_cursors AS saved VALUES ($1, $2, $3)
		ON CONFLICT (stream) DO UPDATE SET sequence = excluded.sequence, position = excluded.position
		WHERE saved.sequence = $4 AND saved.position = $5`,
		database.OneMessage, stream, to.sequence, int64(to.position), from.sequence, int64(from.position))
	switch {
	case err != nil:
		return fmt.Errorf("save the relay's cursor: %w", err)
	case result.RowsAffected() == 0:
		return errOvertaken
	}
	return nil
}
