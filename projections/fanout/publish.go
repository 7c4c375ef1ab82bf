package fanout

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"daybook/eventstore"
)

// sequenceHeader is where the relay meant a message to land. It tells the
// relay's own messages from copies that someone has published again.
const sequenceHeader = "Daybook-Sequence"

// publish adds records to the end of the stream. Only the last is acknowledged, which is
// enough, because JetStream is told to take none of them unless it took all before it.
func (r *Relay) publish(ctx context.Context, s *stream, records []eventstore.Record) error {
	guard := chained(r.cursor.sequence)
	if s.replicated {
		guard = batched(rand.Text())
	}
	message := &nats.Msg{Header: nats.Header{}}
	for i, record := range records {
		subject, err := r.subjects.of(ctx, record)
		if err != nil {
			return err
		}
		sequence := r.cursor.sequence + uint64(i) + 1
		message.Subject, message.Data = subject, record.Data
		clear(message.Header)
		message.Header.Set("Content-Type", "application/cloudevents+json")
		message.Header.Set(jetstream.MsgIDHeader, record.ID.String())
		message.Header.Set(sequenceHeader, strconv.FormatUint(sequence, 10))
		if i == 0 {
			message.Header.Set(jetstream.ExpectedLastSeqHeader, strconv.FormatUint(r.cursor.sequence, 10))
		}
		guard(message.Header, records, i)

		if i < len(records)-1 {
			err = r.js.Conn().PublishMsg(message)
		} else {
			err = r.confirm(ctx, message, sequence)
		}
		if err != nil {
			return fmt.Errorf("publish event %s: %w", record.ID, err)
		}
	}
	return nil
}

func (r *Relay) confirm(ctx context.Context, message *nats.Msg, sequence uint64) error {
	ack, err := r.js.PublishMsg(ctx, message, jetstream.WithRetryAttempts(0))
	if err == nil && ack.Sequence != sequence {
		return fmt.Errorf("it is at sequence %d, not %d", ack.Sequence, sequence)
	}
	return err
}

// chained makes each message depend on the one before, by ID and by sequence. Either alone would let
// a stranger's message stand in for a rejected one: any message by sequence, an early copy by ID.
func chained(start uint64) func(nats.Header, []eventstore.Record, int) {
	return func(header nats.Header, records []eventstore.Record, i int) {
		if i > 0 {
			header.Set(jetstream.ExpectedLastMsgIDHeader, records[i-1].ID.String())
			header.Set(jetstream.ExpectedLastSeqHeader, strconv.FormatUint(start+uint64(i), 10))
		}
	}
}

// batched makes the messages one atomic batch. Replicas would each judge
// a chain for themselves, and one that was catching up might judge otherwise.
func batched(id string) func(nats.Header, []eventstore.Record, int) {
	return func(header nats.Header, records []eventstore.Record, i int) {
		header.Set("Nats-Batch-Id", id)
		header.Set("Nats-Batch-Sequence", strconv.Itoa(i+1))
		if i == len(records)-1 {
			header.Set("Nats-Batch-Commit", "1")
		}
	}
}
