package queries

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore/database"
	"daybook/projections"
)

// maxYoungEvents is the longest history that YoungActivity reads.
const maxYoungEvents = 2500

// Activity is what the daily report counts, in one currency, at a moment or in a period that starts then.
type Activity struct {
	At                                 time.Time
	Currency                           domain.Currency
	Captured, Refunded, Disputed, Fees Total
}

// Activity sums the periods between ascending edges, which are on the quarter hour. It leaves out those in which nothing happened.
func (r *Reader) Activity(ctx context.Context, view View, edges []time.Time) ([]Activity, error) {
	if err := r.await(ctx, view, projections.Summaries); err != nil {
		return nil, err
	}
	rows, _ := r.pool.Query(ctx, `
		SELECT ($2::timestamptz[])[period], currency, captured, refunded, disputed, fees FROM (
			SELECT width_bucket(posted, $2) AS period, currency,
				sum(captured) AS captured, sum(refunded) AS refunded, sum(disputed) AS disputed, sum(fees) AS fees
			FROM daybook_read.activity WHERE tenant = $1 AND posted >= $3 AND posted < $4 GROUP BY 1, 2) periods
		ORDER BY 1, 2`, database.UUID(view.Tenant), edges, edges[0], edges[len(edges)-1])
	activity, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Activity])
	if err != nil {
		return nil, unavailable(err)
	}
	return activity, nil
}

// YoungActivity returns each event's activity at its exact time, or nothing if the tenant's history is too long to read whole.
func (r *Reader) YoungActivity(ctx context.Context, tenant domain.TenantID) (activity []Activity, err error) {
	tree, err := r.Tree(ctx, tenant)
	if err != nil || tree.N > maxYoungEvents {
		return nil, err
	}
	for stored, err := range r.History(ctx, tenant, tree.N) {
		if err != nil {
			return nil, err
		}
		event, err := domain.Decode(stored)
		if err != nil {
			return nil, err
		}
		for currency, f := range projections.FiguresOf(event) {
			activity = append(activity, Activity{event.Time, currency, Total{*f.Captured}, Total{*f.Refunded}, Total{*f.Disputed}, Total{*f.Fees}})
		}
	}
	return activity, nil
}
