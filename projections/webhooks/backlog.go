package webhooks

import (
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/database"
)

// maxAttempts is how many of a delivery's latest attempts are kept. Only replays can make it more.
const maxAttempts = 100

// backlog is the pending deliveries. Each change to it commits by itself, so a frozen node holds no lock.
type backlog struct{ pool *pgxpool.Pool }

// claim is a due delivery as the sender read it. A result counts only if the delivery is still so.
type claim struct {
	Position eventstore.Position `json:"position"`
	DueAt    time.Time           `json:"due_at"`

	event eventstore.ID
	tries int
}

// result is what an attempt made of a delivery.
type result struct {
	claim
	Attempt Attempt `json:"attempt"`
	Status  Status  `json:"status"`
	// Pause is in seconds, and set if the delivery is still pending.
	Pause *float64 `json:"pause"`
}

// waiting returns the endpoints that have a delivery due. It reads one index entry for each, however long its backlog.
func (b backlog) waiting(ctx context.Context) ([]domain.EndpointID, error) {
	rows, _ := b.pool.Query(ctx, `
		WITH RECURSIVE first AS (
			(SELECT endpoint, due_at FROM daybook.webhook_deliveries WHERE due_at IS NOT NULL ORDER BY endpoint, due_at LIMIT 1)
			UNION ALL
			SELECT next.* FROM first, LATERAL (
				SELECT endpoint, due_at FROM daybook.webhook_deliveries
				WHERE due_at IS NOT NULL AND endpoint > first.endpoint ORDER BY endpoint, due_at LIMIT 1) next)
		SELECT endpoint FROM first WHERE due_at <= now() ORDER BY due_at`)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (id domain.EndpointID, err error) {
		err = row.Scan((*[16]byte)(&id))
		return id, err
	})
}

func (b backlog) due(ctx context.Context, endpoint domain.EndpointID, limit int) ([]claim, error) {
	rows, _ := b.pool.Query(ctx, `
		SELECT position, due_at, event, tries FROM daybook.webhook_deliveries
		WHERE endpoint = $1 AND due_at <= now() ORDER BY due_at, position LIMIT $2`, database.UUID(endpoint), limit)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (c claim, err error) {
		err = row.Scan(&c.Position, &c.DueAt, (*[16]byte)(&c.event), &c.tries)
		return c, err
	})
}

func (b backlog) record(ctx context.Context, endpoint domain.EndpointID, results []result) error {
	encoded, err := json.Marshal(results)
	if err != nil {
		return err
	}
	_, err = b.pool.Exec(ctx, `
		UPDATE daybook.webhook_deliveries d SET
			status = r.status, tries = d.tries + 1,
			due_at = now() + make_interval(secs => r.pause), finished_at = CASE WHEN r.pause IS NULL THEN now() END,
			attempts = CASE WHEN jsonb_array_length(d.attempts) < $3 THEN d.attempts ELSE d.attempts - 0 END || r.attempt
		FROM jsonb_to_recordset($2::jsonb) AS r (position bigint, due_at timestamptz, attempt jsonb, status text, pause float8),
		LATERAL (
			SELECT ctid FROM daybook.webhook_deliveries WHERE endpoint = $1 AND due_at = r.due_at AND position = r.position LIMIT 1
		) claimed
		WHERE d.ctid = claimed.ctid`, database.OneMessage, database.UUID(endpoint), string(encoded), maxAttempts)
	if err != nil {
		return fmt.Errorf("record webhook attempts: %w", err)
	}
	return nil
}

// abandon finishes, without a call, some of the deliveries that have been due for longer than age. That may be negative.
func (b backlog) abandon(ctx context.Context, endpoint domain.EndpointID, age time.Duration, status Status) error {
	_, err := b.pool.Exec(ctx, `
		UPDATE daybook.webhook_deliveries SET status = $3, due_at = NULL, finished_at = now() WHERE ctid = ANY(ARRAY(
			SELECT ctid FROM daybook.webhook_deliveries WHERE endpoint = $1 AND due_at < now() - make_interval(secs => $2)
			ORDER BY due_at LIMIT $4 FOR UPDATE SKIP LOCKED))`,
		database.OneMessage, database.UUID(endpoint), age.Seconds(), string(status), maxRows)
	return err
}
