package fanout

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strconv"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go/jetstream"

	"daybook/eventstore"
)

// maxStrangers bounds a search past messages that someone else has published.
const maxStrangers = 250

var (
	errOtherLog = errors.New("the stream " + StreamName + " ends with an event that this log does not hold; delete the stream to have it refilled")
	errReplaced = errors.New("the stream " + StreamName + " has just been replaced")
)

// resume finds where the named stream really ends, and saves that.
func (r *Relay) resume(ctx context.Context, name string) (*cursor, error) {
	// The cursor is read before the stream, so that one beyond the stream's end is no race.
	saved, err := loadCursor(ctx, r.pool, name)
	if err != nil {
		return nil, err
	}
	s, err := r.inspect(ctx)
	if err != nil {
		return nil, err
	}
	if s.name != name {
		return nil, errReplaced
	}
	found, trusted := cursor{sequence: s.state.LastSeq}, saved
	if saved.sequence > found.sequence {
		r.log.Warn("the NATS stream has lost its tail; refilling it", "had", saved.sequence, "has", found.sequence)
		trusted = cursor{}
	}
	if found.position, err = r.lastRelayed(ctx, s, trusted); err != nil {
		return nil, err
	}
	return &found, moveCursor(ctx, r.pool, name, saved, found)
}

// lastRelayed returns the position of the last message that a relay published,
// or the saved one if that message may have been purged or have aged out.
func (r *Relay) lastRelayed(ctx context.Context, s *stream, saved cursor) (eventstore.Position, error) {
	for sequence := range candidates(s.state, saved.sequence) {
		message, err := s.handle.GetMsg(ctx, sequence)
		switch {
		case errors.Is(err, jetstream.ErrMsgNotFound):
			if sequence <= saved.sequence {
				return saved.position, nil
			}
		case err != nil:
			return 0, fmt.Errorf("read message %d: %w", sequence, err)
		case message.Header.Get(sequenceHeader) == strconv.FormatUint(sequence, 10):
			return r.positionOf(ctx, message)
		}
	}
	return saved.position, nil
}

// candidates yields, last first, the sequences at which a relay's last message can be: near the stream's
// end, in the one batch that can follow the saved cursor, or, if a tail was lost, shortly before that.
func candidates(state jetstream.StreamState, saved uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for sequence := state.LastSeq; sequence+maxStrangers > saved; sequence-- {
			if state.LastSeq-sequence == maxStrangers {
				sequence = min(sequence, saved+maxBatch)
			}
			if sequence < max(state.FirstSeq, 1) || !yield(sequence) {
				return
			}
		}
	}
}

func (r *Relay) positionOf(ctx context.Context, message *jetstream.RawStreamMsg) (eventstore.Position, error) {
	id, err := uuid.Parse(message.Header.Get(jetstream.MsgIDHeader))
	if err != nil {
		return 0, errOtherLog
	}
	record, err := r.store.Get(ctx, eventstore.ID(id))
	if errors.Is(err, eventstore.ErrNotFound) {
		return 0, errOtherLog
	}
	return record.Position, err
}
