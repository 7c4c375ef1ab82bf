package projections

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"daybook/eventstore"
	"daybook/eventstore/database"
)

const rebuildPrefix = "daybook_rebuild_"

// ErrRebuilding means that another rebuild has not finished.
var ErrRebuilding = errors.New("another rebuild is running")

// Rebuild fills new tables for the named read models from the log, and swaps them in at once.
// Commands and queries go on meanwhile, and if it is interrupted nothing has changed.
// After each batch it reports how far it is.
func Rebuild(
	ctx context.Context, pool *pgxpool.Pool, store eventstore.Store, names []Name, report func(done, head eventstore.Position),
) error {
	projections, err := named(names)
	if err != nil {
		return err
	}
	r := &rebuild{
		pool: pool, store: store, projections: projections, report: report,
		schema: schema(rebuildPrefix + strings.ToLower(rand.Text())),
	}
	err = database.Alone(ctx, pool, database.RebuildLock, database.Patience, func() error { return r.run(ctx) })
	if errors.Is(err, database.ErrTaken) {
		return ErrRebuilding
	}
	return err
}

type rebuild struct {
	pool        *pgxpool.Pool
	store       eventstore.Store
	projections []projection
	report      func(done, head eventstore.Position)
	// schema is this run's alone, so that even a run that has lost its lock cannot write into another's tables.
	schema schema
	done   eventstore.Position
}

func (r *rebuild) run(ctx context.Context) error {
	if err := r.dropLeftovers(ctx); err != nil {
		return fmt.Errorf("drop an interrupted rebuild's tables: %w", err)
	}
	if _, err := r.pool.Exec(ctx, "CREATE SCHEMA "+string(r.schema)); err != nil {
		return err
	}
	if err := r.forEach(ctx, func(p projection) string { return p.create }); err != nil {
		return fmt.Errorf("create new tables: %w", err)
	}
	if err := r.fill(ctx); err != nil {
		return err
	}
	if err := r.forEach(ctx, func(p projection) string { return p.onTables("ANALYZE %s") }); err != nil {
		return err
	}
	// A second pass takes what arrived during the first, and leaves little for the swap, during which queries wait.
	if err := r.fill(ctx); err != nil {
		return err
	}
	if err := database.Insist(ctx, r.pool, database.ReadModelLock, func(tx pgx.Tx) error { return r.swap(ctx, tx) }); err != nil {
		return fmt.Errorf("swap in the new tables: %w", err)
	}
	return nil
}

func (r *rebuild) dropLeftovers(ctx context.Context) error {
	rows, _ := r.pool.Query(ctx, "SELECT quote_ident(nspname) FROM pg_namespace WHERE starts_with(nspname, $1)", rebuildPrefix)
	leftovers, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err == nil && len(leftovers) > 0 {
		_, err = r.pool.Exec(ctx, "DROP SCHEMA "+strings.Join(leftovers, ", ")+" CASCADE")
	}
	return err
}

// forEach runs a statement for each projection, on the new tables.
func (r *rebuild) forEach(ctx context.Context, statement func(projection) string) error {
	return r.write(ctx, func(tx pgx.Tx) error {
		for _, p := range r.projections {
			if _, err := tx.Exec(ctx, statement(p)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *rebuild) write(ctx context.Context, work func(pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, r.pool, func(tx pgx.Tx) error {
		if err := r.schema.use(ctx, tx); err != nil {
			return err
		}
		return work(tx)
	})
}

// fill brings the new tables to the log's present head, a transaction for each batch.
func (r *rebuild) fill(ctx context.Context) error {
	return r.toHead(ctx, func(b batch, head eventstore.Position) error {
		if err := r.write(ctx, func(tx pgx.Tx) error { return b.applyTo(ctx, tx, r.projections) }); err != nil {
			return err
		}
		r.done = b.through
		r.report(r.done, max(head, r.done))
		return nil
	})
}

// toHead hands over the batches from done to the log's present head, and decodes the next while one is applied.
func (r *rebuild) toHead(ctx context.Context, apply func(b batch, head eventstore.Position) error) error {
	head, err := r.store.Head(ctx)
	if err != nil {
		return err
	}
	batches, after := make(chan batch), r.done
	stages, ctx := errgroup.WithContext(ctx)
	stages.Go(func() error {
		defer close(batches)
		for after < head {
			b, err := readBatch(ctx, r.store, after, endOfLog)
			if err != nil {
				return err
			}
			select {
			case batches <- b:
				after = b.through
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	stages.Go(func() error {
		for b := range batches {
			if err := apply(b, head); err != nil {
				return err
			}
		}
		return nil
	})
	return stages.Wait()
}

// swap runs while no follower can. The new tables reach the head first, so
// that no query that has finished waiting finds less than it waited for.
func (r *rebuild) swap(ctx context.Context, tx pgx.Tx) error {
	if err := r.schema.use(ctx, tx); err != nil {
		return err
	}
	position := r.done
	err := r.toHead(ctx, func(b batch, _ eventstore.Position) error {
		position = b.through
		return b.applyTo(ctx, tx, r.projections)
	})
	if err != nil {
		return err
	}
	// A query may lock the tables in another order. Giving way before PostgreSQL looks for a deadlock spares the query.
	if _, err := tx.Exec(ctx, "SET LOCAL lock_timeout = '500ms'"); err != nil {
		return err
	}
	move := func(p projection) string { return p.onTables("ALTER TABLE %s SET SCHEMA " + string(liveSchema)) }
	if err := replaceTables(ctx, tx, r.projections, move); err != nil {
		return err
	}
	for _, p := range r.projections {
		if err := setCheckpoint(ctx, tx, p, position); err != nil {
			return err
		}
	}
	_, err = tx.Exec(ctx, "DROP SCHEMA "+string(r.schema))
	return err
}
