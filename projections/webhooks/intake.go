package webhooks

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/database"
	"daybook/projections"
	"daybook/projections/inbox"
)

const pageEvents = 2000

// Imports knows which events came from another installation, which has delivered them already.
type Imports interface {
	// Ends returns, for each imported tenant, the position up to which its events are such history.
	Ends(ctx context.Context) (map[domain.TenantID]eventstore.Position, error)
}

// Intake makes the deliveries. It takes events in the log's order, and moves a cursor in the same transaction,
// so it knows that an event is done long after its deliveries and its inbox row have been pruned.
type Intake struct {
	pool    *pgxpool.Pool
	store   eventstore.Store
	inbox   *inbox.Inbox
	feed    feed
	imports Imports
	// failed is the latest step that did.
	failed atomic.Pointer[failure]
}

// NewIntake returns an intake. The connection may be down.
func NewIntake(ctx context.Context, conn *nats.Conn, store eventstore.Store, pool *pgxpool.Pool, imports Imports, log *slog.Logger) (*Intake, error) {
	if err := migrate(ctx, pool); err != nil {
		return nil, err
	}
	box, err := inbox.Open(ctx, pool, ConsumerName)
	if err != nil {
		return nil, err
	}
	js, err := jetstream.New(conn)
	if err != nil {
		return nil, fmt.Errorf("use JetStream: %w", err)
	}
	return &Intake{pool: pool, store: store, inbox: box, imports: imports, feed: feed{js: js, store: store, log: log}}, nil
}

// Step takes in a page of events, and reports whether more may be ready. Any number of nodes
// may do so at once. While there is no endpoint it reads neither NATS nor the log, and writes nothing.
func (in *Intake) Step(ctx context.Context) (more bool, err error) {
	if more, err = in.step(ctx); err != nil {
		in.failed.Store(&failure{err, time.Now()})
	}
	return more, err
}

func (in *Intake) step(ctx context.Context) (more bool, err error) {
	cursor, err := in.cursor(ctx)
	if err != nil {
		return false, err
	}
	routes, known, err := projections.ReadRoutes(ctx, in.pool, cursor)
	if err != nil || len(routes) == 0 {
		return false, err
	}
	after := max(cursor, earliest(routes))
	// Stopping where the routes are known to be complete is what rules out a race with their read model.
	limit := min(in.feed.reach(ctx, after, known), known)
	if limit <= after {
		return false, nil
	}
	page, err := in.store.Scan(ctx, after, pageEvents)
	if err != nil {
		return false, err
	}
	imported, err := in.imports.Ends(ctx)
	if err != nil {
		return false, err
	}
	sorted, err := sortOut(page, limit, routes, imported)
	if err != nil {
		return false, err
	}
	err = database.Locked(ctx, in.pool, database.WebhookLock, func(tx pgx.Tx) error { return in.keep(ctx, tx, cursor, sorted) })
	return len(page.Records) >= pageEvents || sorted.through < limit || len(sorted.replays) > 0, err
}

func (in *Intake) cursor(ctx context.Context) (cursor eventstore.Position, err error) {
	if err := in.pool.QueryRow(ctx, "SELECT position FROM daybook.webhook_cursor").Scan(&cursor); err != nil {
		return 0, fmt.Errorf("read the webhooks' cursor: %w", err)
	}
	return cursor, nil
}

// keep does nothing if another node has moved the cursor.
func (in *Intake) keep(ctx context.Context, tx pgx.Tx, cursor eventstore.Position, sorted sorting) error {
	var unmoved bool
	if err := tx.QueryRow(ctx, "SELECT position = $1 FROM daybook.webhook_cursor", cursor).Scan(&unmoved); err != nil || !unmoved {
		return err
	}
	for _, r := range sorted.replays {
		if finished, err := in.replay(ctx, tx, r); err != nil || !finished {
			return err
		}
	}
	if err := in.add(ctx, tx, sorted.deliveries); err != nil {
		return fmt.Errorf("add webhook deliveries: %w", err)
	}
	_, err := tx.Exec(ctx, "UPDATE daybook.webhook_cursor SET position = $1", sorted.through)
	return err
}

func (in *Intake) add(ctx context.Context, tx pgx.Tx, deliveries []newDelivery) error {
	if len(deliveries) == 0 {
		return nil
	}
	events := make([]domain.EventID, len(deliveries))
	for i, d := range deliveries {
		events[i] = d.ID
	}
	admitted, err := in.inbox.Admit(ctx, tx, slices.Compact(events))
	if err != nil {
		return err
	}
	deliveries = slices.DeleteFunc(deliveries, func(d newDelivery) bool { return !admitted[d.ID] })
	_, err = tx.CopyFrom(ctx, pgx.Identifier{"daybook", "webhook_deliveries"},
		[]string{"tenant", "endpoint", "event", "position", "occurred_at", "type"},
		pgx.CopyFromSlice(len(deliveries), func(i int) ([]any, error) {
			d := &deliveries[i]
			return []any{database.UUID(d.Tenant), database.UUID(d.endpoint), database.UUID(d.ID), int64(d.position), d.Time, string(d.Type)}, nil
		}))
	return err
}
