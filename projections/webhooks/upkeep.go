package webhooks

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/database"
)

const (
	// maxRows bounds a statement that could touch any number of deliveries.
	maxRows    = 10_000
	pruneEvery = 10 * time.Second
)

type replayRequest struct {
	envelope
	domain.Replay
}

// replay makes deliveries due, with their whole schedule before them. It marks those that
// it has done, so a large replay can take several transactions and touch each only once.
func (in *Intake) replay(ctx context.Context, tx pgx.Tx, r replayRequest) (finished bool, err error) {
	chosen, args := "status = 'failed' AND occurred_at >= $5 AND occurred_at < $6", []any{r.From, r.To}
	if r.Event != (domain.EventID{}) {
		record, err := in.store.Get(ctx, eventstore.ID(r.Event))
		if err != nil {
			return false, err
		}
		chosen, args = "position = $5", []any{record.Position}
	}
	result, err := tx.Exec(ctx, `
		UPDATE daybook.webhook_deliveries SET status = 'pending', due_at = now(), finished_at = NULL, tries = 0, replay = $3
		WHERE ctid = ANY(ARRAY(
			SELECT ctid FROM daybook.webhook_deliveries
			WHERE tenant = $1 AND endpoint = $2 AND replay < $3 AND `+chosen+` LIMIT $4 FOR UPDATE))`,
		append([]any{database.UUID(r.Tenant), database.UUID(r.Endpoint), r.position, maxRows}, args...)...)
	if err != nil {
		return false, fmt.Errorf("replay webhook deliveries: %w", err)
	}
	return result.RowsAffected() < maxRows, nil
}

// Pruning returns a chore that deletes the deliveries that finished longer ago
// than the retention, and the inbox's rows, which are all behind the cursor.
func (in *Intake) Pruning(retention time.Duration) func(context.Context) (more bool, err error) {
	var finished time.Time
	every := min(retention, pruneEvery)
	return func(ctx context.Context) (more bool, err error) {
		if time.Since(finished) < every {
			return false, nil
		}
		deliveries, err := in.pool.Exec(ctx, `
			DELETE FROM daybook.webhook_deliveries WHERE ctid = ANY(ARRAY(
				SELECT ctid FROM daybook.webhook_deliveries WHERE finished_at < now() - $1::interval
				ORDER BY finished_at LIMIT $2 FOR UPDATE SKIP LOCKED))`, database.OneMessage, retention, maxRows)
		if err != nil {
			return false, fmt.Errorf("prune webhook deliveries: %w", err)
		}
		events, err := in.inbox.Prune(ctx, every, maxRows)
		if more = max(deliveries.RowsAffected(), events) == maxRows; !more {
			finished = time.Now()
		}
		return more, err
	}
}
