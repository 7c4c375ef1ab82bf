package queries

import (
	"context"
	"errors"
	"iter"

	"github.com/jackc/pgx/v5"
	"golang.org/x/mod/sumdb/tlog"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/database"
	"daybook/projections"
)

const historyPage = 500

var errTreeAhead = errors.New("the tree has events that the list of events lacks")

// Tenants lists every tenant, for background work.
func (r *Reader) Tenants(ctx context.Context) ([]domain.TenantID, error) {
	rows, _ := r.pool.Query(ctx, "SELECT tenant FROM daybook_read.tree WHERE block = 0")
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (tenant domain.TenantID, err error) {
		err = row.Scan((*[16]byte)(&tenant))
		return tenant, err
	})
}

// Tree returns the size and root of a tenant's tree. It is fresh, and ends with a whole command.
func (r *Reader) Tree(ctx context.Context, tenant domain.TenantID) (tlog.Tree, error) {
	view := View{Tenant: tenant}
	if err := r.await(ctx, view, projections.Tree); err != nil {
		return tlog.Tree{}, err
	}
	var (
		size  int64
		peaks []byte
	)
	err := r.pool.QueryRow(ctx, "SELECT size, peaks FROM daybook_read.tree WHERE tenant = $1 ORDER BY block DESC LIMIT 1",
		database.UUID(tenant)).Scan(&size, &peaks)
	if err != nil {
		return tlog.Tree{}, unavailable(err)
	}
	edge, err := projections.EdgeOf(size, peaks)
	if err != nil {
		return tlog.Tree{}, err
	}
	// Proofs and exports find the leaves through the list of events, which must therefore have them all.
	return edge.Tree(), r.await(ctx, view, projections.Events)
}

// History yields the stored bytes of the events in a tree that Tree has returned. An error is the last thing yielded.
func (r *Reader) History(ctx context.Context, tenant domain.TenantID, size int64) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for after, left := eventstore.Position(0), size; left > 0; left -= historyPage {
			for record, err := range r.recordsAfter(ctx, tenant, after, min(left, historyPage)) {
				if after = record.Position; !yield(record.Data, err) || err != nil {
					return
				}
			}
		}
	}
}

// recordsAfter yields exactly count of the tenant's events.
func (r *Reader) recordsAfter(ctx context.Context, tenant domain.TenantID, after eventstore.Position, count int64) records {
	return func(yield func(eventstore.Record, error) bool) {
		switch positions, err := r.positions(ctx, tenant, EventFilter{}, after, endOfLog, int(count)); {
		case err != nil:
			yield(eventstore.Record{}, err)
		case int64(len(positions)) < count:
			yield(eventstore.Record{}, unavailable(errTreeAhead))
		default:
			r.recordsAt(ctx, positions)(yield)
		}
	}
}
