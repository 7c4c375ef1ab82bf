package fanout

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/nats-io/nats.go/jetstream"

	"daybook/eventstore"
	"daybook/eventstore/database"
)

// maxStrangers bounds the search past messages that someone else has published.
const maxStrangers = 1000

var errOtherLog = errors.New("the stream " + StreamName + " ends with an event that this log does not hold; delete the stream to have it refilled")

// cursor says that a stream whose last sequence is this one holds the log through this position.
type cursor struct {
	sequence uint64
	position eventstore.Position
}

func loadCursor(ctx context.Context, pool *pgxpool.Pool, stream string) (cursor, error) {
	var c cursor
	err := pool.QueryRow(ctx, "SELECT sequence, position FROM daybook.relay_cursors WHERE stream = $1", stream).Scan(&c.sequence, &c.position)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return cursor{}, fmt.Errorf("load the relay's cursor: %w", err)
	}
	return c, nil
}

func (c cursor) save(ctx context.Context, pool *pgxpool.Pool, stream string) error {
	_, err := pool.Exec(ctx, `
		INSERT INTO daybook.relay_cursors VALUES ($1, $2, $3)
		ON CONFLICT (stream) DO UPDATE SET sequence = excluded.sequence, position = excluded.position`,
		database.OneMessage, stream, c.sequence, int64(c.position))
	if err != nil {
		return fmt.Errorf("save the relay's cursor: %w", err)
	}
	return nil
}

// resume finds where the stream really ends: at the last message that a relay published,
// or, if that has aged out, at the saved cursor.
func (r *Relay) resume(ctx context.Context) (*cursor, error) {
	s, err := r.inspect(ctx)
	if err != nil {
		return nil, err
	}
	r.stream.Store(s)
	saved, err := loadCursor(ctx, r.pool, s.name)
	if err != nil {
		return nil, err
	}
	last := s.state.LastSeq
	if saved.sequence > last {
		r.log.Warn("the NATS stream has lost its tail; refilling it", "had", saved.sequence, "has", last)
		saved = cursor{}
	}
	for sequence := last; sequence > saved.sequence && sequence >= s.state.FirstSeq && last-sequence < maxStrangers; sequence-- {
		position, err := r.positionOf(ctx, s, sequence)
		if err != nil {
			return nil, err
		}
		if position > 0 {
			saved.position = position
			break
		}
	}
	saved.sequence = last
	return &saved, saved.save(ctx, r.pool, s.name)
}

// positionOf returns where a message's event is in the log, or 0 unless a relay put the message there.
func (r *Relay) positionOf(ctx context.Context, s *stream, sequence uint64) (eventstore.Position, error) {
	message, err := s.handle.GetMsg(ctx, sequence)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return 0, nil
	} else if err != nil {
		return 0, fmt.Errorf("read message %d: %w", sequence, err)
	}
	if message.Header.Get(sequenceHeader) != strconv.FormatUint(sequence, 10) {
		return 0, nil
	}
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
