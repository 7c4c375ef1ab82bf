package queries

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
)

// These queries feed monitoring. They read across all tenants, and take the read models as they are.

// maxCounted bounds the rows that a count reads, so that monitoring stays cheap when much is wrong.
const maxCounted = 10_000

// Waiting sums up the open operations of one status.
type Waiting struct {
	Open, Stuck, NeedOperator int
	// Oldest is when the one that has waited longest was accepted.
	Oldest time.Time
}

// Waiting counts the oldest open operations of each tenant and status. Those accepted before stuckBefore are stuck.
// It steps through the index from one tenant to the next, so finished operations cost nothing.
func (r *Reader) Waiting(ctx context.Context, stuckBefore time.Time) (map[domain.OperationStatus]Waiting, error) {
	rows, _ := r.pool.Query(ctx, `
		WITH RECURSIVE tenants AS (
			(SELECT tenant FROM daybook_read.operations WHERE status <> 'succeeded' ORDER BY tenant LIMIT 1)
			UNION ALL
			SELECT next.* FROM tenants, LATERAL (
				SELECT tenant FROM daybook_read.operations WHERE status <> 'succeeded' AND tenant > tenants.tenant ORDER BY tenant LIMIT 1) next
		)
		SELECT open.status, count(*), count(*) FILTER (WHERE created_at < $1),
			count(*) FILTER (WHERE recovery @> '{"needs_operator": true}'), min(created_at)
		FROM tenants, unnest(ARRAY['pending', 'requires_action', 'unknown']) AS open (status), LATERAL (
			SELECT created_at, recovery FROM daybook_read.operations
			WHERE status <> 'succeeded' AND tenant = tenants.tenant AND status = open.status ORDER BY position LIMIT $2) oldest
		GROUP BY open.status`, stuckBefore, maxCounted)
	var (
		status  domain.OperationStatus
		waiting Waiting
	)
	all := make(map[domain.OperationStatus]Waiting)
	_, err := pgx.ForEachRow(rows, []any{&status, &waiting.Open, &waiting.Stuck, &waiting.NeedOperator, &waiting.Oldest}, func() error {
		all[status] = waiting
		return nil
	})
	return all, err
}

// Unresolved counts the open discrepancies, up to a bound.
func (r *Reader) Unresolved(ctx context.Context) (open int, err error) {
	err = r.pool.QueryRow(ctx, `
		SELECT count(*) FROM (
			SELECT FROM daybook_read.discrepancies WHERE resolved_at IS NULL ORDER BY tenant, position LIMIT $1) open`, maxCounted).Scan(&open)
	return open, err
}
