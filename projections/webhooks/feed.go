package webhooks

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go/jetstream"

	"daybook/eventstore"
	"daybook/projections/fanout"
)

// ConsumerName is the intake's, in JetStream and in the inbox.
const ConsumerName = "daybook-webhooks"

const (
	fetchMessages = 4000
	natsTimeout   = time.Second
	ackWait       = 5 * time.Second
	// overdueAfter is how long an event may go without its message.
	overdueAfter = 2 * time.Second
)

// feed says how far the intake may go: as far as the events that JetStream has brought. A message counts only
// as the name of an event in the log, and stands for all before it too, so a forged or a lost one does no harm.
type feed struct {
	js    jetstream.JetStream
	store eventstore.Store
	log   *slog.Logger

	consumer jetstream.Consumer
	// last is the newest message, until it is acknowledged with all before it.
	last    jetstream.Msg
	reached eventstore.Position
	// awaited is a position that the log had at the time awaitedSince.
	awaited      eventstore.Position
	awaitedSince time.Time
}

// reach returns how far to go on from done, in a log that is known to reach head.
func (f *feed) reach(ctx context.Context, done, head eventstore.Position) eventstore.Position {
	if done < f.reached {
		return f.reached
	}
	if err := f.fetch(ctx); err != nil {
		f.log.Debug("webhooks are not coming from NATS", "error", err) // the relay raises the alarm
		f.consumer = nil
	}
	if f.awaited <= max(done, f.reached) {
		f.awaited, f.awaitedSince = head, time.Now()
	} else if time.Since(f.awaitedSince) > overdueAfter {
		// NATS is down or refilling, or has lost the messages or the consumer.
		f.reached, f.consumer = max(head, f.awaited), nil
	}
	return f.reached
}

// fetch acknowledges the messages before, whose deliveries are stored by now, and takes the next.
func (f *feed) fetch(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, natsTimeout)
	defer cancel()
	if f.last != nil {
		_ = f.last.Ack() // if this is lost they come again, and are behind the cursor
		f.last = nil
	}
	if err := f.subscribe(ctx); err != nil {
		return err
	}
	batch, err := f.consumer.FetchNoWait(fetchMessages)
	if err != nil {
		return err
	}
	for message := range batch.Messages() {
		f.last = message
	}
	return errors.Join(batch.Error(), f.locateLast(ctx))
}

func (f *feed) subscribe(ctx context.Context) (err error) {
	if f.consumer == nil {
		f.consumer, err = f.js.CreateOrUpdateConsumer(ctx, fanout.StreamName, jetstream.ConsumerConfig{
			Durable: ConsumerName, DeliverPolicy: jetstream.DeliverLastPolicy, HeadersOnly: true,
			AckPolicy: jetstream.AckAllPolicy, MaxAckPending: 4 * fetchMessages, AckWait: ackWait, InactiveThreshold: time.Minute,
		})
	}
	return err
}

func (f *feed) locateLast(ctx context.Context) error {
	if f.last == nil {
		return nil
	}
	id, err := uuid.Parse(f.last.Headers().Get(jetstream.MsgIDHeader))
	if err != nil {
		return fmt.Errorf("a message names no event: %w", err)
	}
	record, err := f.store.Get(ctx, eventstore.ID(id))
	f.reached = max(f.reached, record.Position)
	return err
}
