package inbox

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	prefetch      = 64
	maxRetryDelay = time.Minute
)

// Consume handles a JetStream consumer's messages one at a time, and acknowledges each after its
// transaction has committed. A message whose handler fails comes again later, after others.
// It outlasts outages of NATS, returns nil when ctx ends, and an error if the JetStream consumer is gone.
func (i *Inbox) Consume(ctx context.Context, from jetstream.Consumer, handler Handler, log *slog.Logger) error {
	messages, err := from.Messages(jetstream.PullMaxMessages(prefetch))
	if err != nil {
		return fmt.Errorf("consume: %w", err)
	}
	defer messages.Stop()
	for {
		message, err := messages.Next(jetstream.NextContext(ctx))
		switch {
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, jetstream.ErrNoHeartbeat):
			// NATS is as silent about a consumer that it has lost as it is during an outage.
			if _, err := from.Info(ctx); errors.Is(err, jetstream.ErrConsumerNotFound) || errors.Is(err, jetstream.ErrStreamNotFound) {
				return fmt.Errorf("consume: %w", err)
			}
			log.Warn("NATS has gone quiet; asking again")
			continue
		case err != nil:
			return fmt.Errorf("consume: %w", err)
		}
		if err := i.settle(ctx, message, handler); err != nil && ctx.Err() == nil {
			log.Error("a message was not handled", "subject", message.Subject(), "error", err)
		}
	}
}

// settle tells JetStream what became of a message. If that gets lost the message comes again, which is harmless.
func (i *Inbox) settle(ctx context.Context, message jetstream.Msg, handler Handler) error {
	switch err := i.Handle(ctx, message.Data(), handler); {
	case err == nil:
		return message.Ack()
	case errors.Is(err, ErrNotAnEvent):
		return errors.Join(err, message.Term())
	default:
		return errors.Join(err, message.NakWithDelay(retryDelay(message)))
	}
}

// retryDelay doubles from 200 ms with each delivery.
func retryDelay(message jetstream.Msg) time.Duration {
	delivery, err := message.Metadata()
	if err != nil {
		return maxRetryDelay
	}
	return min(100*time.Millisecond<<min(delivery.NumDelivered, 10), maxRetryDelay)
}
