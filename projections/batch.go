package projections

import (
	"context"
	"fmt"
	"math"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore"
)

const (
	batchEvents = 4000
	endOfLog    = eventstore.Position(math.MaxInt64)
)

// schema is a PostgreSQL schema that holds read models.
type schema string

const liveSchema schema = "daybook_read"

// use points the rest of the transaction at the schema's tables. Every statement there finds its rows
// by key, so it is held to the indexes: the statistics of a table that is growing fast are always old.
func (s schema) use(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, "SET LOCAL search_path = "+string(s)+`;
		SET LOCAL enable_seqscan = off; SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off; SET LOCAL jit = off`)
	return err
}

// batch is a stretch of the log, decoded, that holds only whole commands.
type batch struct {
	after, through eventstore.Position
	atHead         bool
	events         []logged
}

// readBatch reads on from a position, but not past limit, which must be where some batch ended.
func readBatch(ctx context.Context, store eventstore.Store, after, limit eventstore.Position) (batch, error) {
	page, err := store.Scan(ctx, after, batchEvents)
	if err != nil {
		return batch{}, err
	}
	b := batch{after: after, through: min(page.Through, limit), atHead: page.AtHead && page.Through <= limit, events: make([]logged, 0, len(page.Records))}
	for _, record := range page.Records {
		if record.Position > limit {
			break
		}
		event, err := eventOf(record)
		if err != nil {
			return batch{}, fmt.Errorf("read event %s at position %d: %w", record.ID, record.Position, err)
		}
		b.events = append(b.events, logged{event, record.Position, record.Data})
	}
	return b, nil
}

// eventOf spares the commonest events their decoding, if their writer's own form is at hand. That form can
// differ from the stored one, as a nil list does from an empty one, so it is trusted only for these simple facts.
func eventOf(record eventstore.Record) (domain.Event, error) {
	if written, ok := record.Source.(*domain.Event); ok {
		switch written.Fact.(type) {
		case *domain.PaymentCreated, *domain.PaymentAuthorized, *domain.PaymentCaptured, *domain.PaymentRefunded,
			*domain.OperationAccepted, *domain.OperationAttempted, *domain.TransferPosted, *domain.LineImported:
			return *written, nil
		}
	}
	return domain.Decode(record.Data)
}

// applyError blames one projection, so that the others can go on without it.
type applyError struct {
	projection     Name
	after, through eventstore.Position
	cause          error
}

func (e *applyError) Error() string {
	return fmt.Sprintf("apply positions %d to %d to %s: %v", e.after+1, e.through, e.projection, e.cause)
}

func (e *applyError) Unwrap() error { return e.cause }

// applyTo feeds the batch to projections whose tables are in the transaction's schema.
func (b batch) applyTo(ctx context.Context, tx pgx.Tx, projections []projection) error {
	if len(b.events) == 0 {
		return nil
	}
	for _, p := range projections {
		if err := p.apply(ctx, tx, b.events); err != nil {
			return &applyError{projection: p.name, after: b.after, through: b.through, cause: err}
		}
	}
	return nil
}
