package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgtype"

	"daybook/eventstore"
	"daybook/eventstore/batch"
	"daybook/eventstore/database"
)

// streamRange asks for the events of a stream from one revision up to, but without, another.
type streamRange struct {
	stream   eventstore.ID
	from, to eventstore.Revision
}

type readCall = batch.Call[streamRange, []eventstore.Record]

// Read implements eventstore.Store. Like appends, reads that are waiting share a round trip.
func (s *Store) Read(ctx context.Context, stream eventstore.ID, from eventstore.Revision, limit int) ([]eventstore.Record, error) {
	records, err := s.reads.Do(ctx, streamRange{stream, from, from + eventstore.Revision(limit)})
	if err != nil {
		return nil, fmt.Errorf("read stream %s: %w", stream, err)
	}
	return records, nil
}

func (s *Store) readAll(ctx context.Context, calls []*readCall) error {
	streams := make(pgtype.FlatArray[pgtype.UUID], len(calls))
	from, to := make([]int64, len(calls)), make([]int64, len(calls))
	for i, c := range calls {
		streams[i], from[i], to[i] = database.UUID(c.Request.stream), int64(c.Request.from), int64(c.Request.to)
	}
	rows, _ := s.pool.Query(ctx, "SELECT * FROM daybook.read($1, $2, $3)", streams, from, to)
	defer rows.Close()

	for rows.Next() {
		var number int
		record, err := scanRecord(rows, &number)
		if err != nil {
			return err
		}
		calls[number-1].Answer = append(calls[number-1].Answer, record)
	}
	return rows.Err()
}
