// Package inbox gives a consumer one effect for each event, however often NATS delivers it.
// It records the event's ID in the same PostgreSQL transaction as the consumer's own writes.
package inbox

import (
	"context"
	"embed"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"daybook/domain"
	"daybook/eventstore/database"
)

//go:embed migrations
var migrations embed.FS

// ErrNotAnEvent means that a message is not one of Daybook's, and no redelivery will change that.
var ErrNotAnEvent = errors.New("the message is not an event")

// Message is an event of any type, even one that is newer than the consumer.
type Message struct {
	ID   domain.EventID   `json:"id"`
	Type domain.EventType `json:"type"`
	// Body is the whole CloudEvent, which domain.Decode reads.
	Body []byte `json:"-"`
}

// Handler has an event's effect, through tx. If it fails, nothing is kept and the event comes again.
type Handler func(ctx context.Context, tx pgx.Tx, message Message) error

// Inbox is one consumer's record of the events that it has handled.
type Inbox struct {
	pool     *pgxpool.Pool
	consumer string
}

// Open creates the table daybook.inbox in the consumer's database if it is missing.
// Workers that give the same consumer name share one effect for each event.
func Open(ctx context.Context, pool *pgxpool.Pool, consumer string) (*Inbox, error) {
	if err := database.Migrate(ctx, pool, "inbox", migrations); err != nil {
		return nil, err
	}
	return &Inbox{pool: pool, consumer: consumer}, nil
}

// Handle calls handler unless the event has been handled. If another worker is
// at it just now, Handle waits to see whether that one commits.
func (i *Inbox) Handle(ctx context.Context, body []byte, handler Handler) error {
	message := Message{Body: body}
	if err := json.Unmarshal(body, &message); err != nil || message.ID == (domain.EventID{}) || message.Type == "" {
		return errors.Join(ErrNotAnEvent, err)
	}
	err := pgx.BeginFunc(ctx, i.pool, func(tx pgx.Tx) error {
		if admitted, err := i.Admit(ctx, tx, []domain.EventID{message.ID}); !admitted[message.ID] {
			return err
		}
		return handler(ctx, tx, message)
	})
	if err != nil {
		return fmt.Errorf("handle event %s: %w", message.ID, err)
	}
	return nil
}
