package inbox

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"daybook/domain"
	"daybook/eventstore/database"
)

// Admit is Handle for many events at once, in the caller's transaction. It records
// them, and returns those that are new. The caller has their effects before it commits.
func (i *Inbox) Admit(ctx context.Context, tx pgx.Tx, events []domain.EventID) (map[domain.EventID]bool, error) {
	// The order keeps two workers with the same events from deadlocking.
	rows, _ := tx.Query(ctx, `
		INSERT INTO daybook.inbox SELECT $1, event FROM unnest($2::uuid[]) AS event ORDER BY event
		ON CONFLICT DO NOTHING RETURNING event`, i.consumer, database.UUIDs(events))
	var id pgtype.UUID
	admitted := make(map[domain.EventID]bool, len(events))
	if _, err := pgx.ForEachRow(rows, []any{&id}, func() error { admitted[id.Bytes] = true; return nil }); err != nil {
		return nil, fmt.Errorf("record events in the inbox: %w", err)
	}
	return admitted, nil
}

// Prune forgets up to limit events that were handled longer ago than age, and returns how many. They would be
// handled again, and a refilled stream brings every event back, so the consumer must have its own way to pass them over.
func (i *Inbox) Prune(ctx context.Context, age time.Duration, limit int) (int64, error) {
	result, err := i.pool.Exec(ctx, `
		DELETE FROM daybook.inbox WHERE ctid = ANY(ARRAY(
			SELECT ctid FROM daybook.inbox WHERE consumer = $1 AND handled_at < now() - $2::interval LIMIT $3))`,
		database.OneMessage, i.consumer, age, limit)
	if err != nil {
		return 0, fmt.Errorf("prune the inbox: %w", err)
	}
	return result.RowsAffected(), nil
}
