package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"daybook/eventstore"
	"daybook/eventstore/batch"
	"daybook/eventstore/database"
)

// maxCommitBytes bounds how long one transaction holds the append lock.
const maxCommitBytes = 4 << 20

type appendCall = batch.Call[eventstore.Append, struct{}]

// Append implements eventstore.Store.
func (s *Store) Append(ctx context.Context, a eventstore.Append) error {
	if err := a.Validate(); err != nil {
		return err
	}
	_, err := s.appends.Do(ctx, a)
	if errors.Is(err, batch.ErrUnanswered) {
		return outcomeUnknown(err)
	}
	return err
}

func outcomeUnknown(cause error) error {
	return fmt.Errorf("%w: %w", eventstore.ErrOutcomeUnknown, cause)
}

func (s *Store) commitAll(ctx context.Context, calls []*appendCall) error {
	for len(calls) > 0 {
		var group []*appendCall
		group, calls = independent(calls)
		if err := s.commit(ctx, group); err != nil {
			if !outOfRoom(err) {
				err = outcomeUnknown(err)
			}
			for _, c := range group {
				c.Err = err
			}
		}
	}
	return nil
}

// outOfRoom reports that a table could not grow. The statement is rolled back then, and sending it again at once is of no use.
func outOfRoom(err error) bool {
	reported, ok := errors.AsType[*pgconn.PgError](err)
	return ok && reported.SeverityUnlocalized == "ERROR" && database.StateOf(err) == database.DiskFull
}

// independent picks appends that share no stream and no ID, and so can be judged
// against the table alone. The rest must wait to see what became of those.
func independent(calls []*appendCall) (group, rest []*appendCall) {
	taken := make(map[eventstore.ID]bool, 2*len(calls))
	size := 0
	for _, c := range calls {
		a := c.Request
		if size >= maxCommitBytes || taken[a.Stream] ||
			slices.ContainsFunc(a.Events, func(e eventstore.Event) bool { return taken[e.ID] }) {
			rest = append(rest, c)
			continue
		}
		taken[a.Stream] = true
		for _, event := range a.Events {
			taken[event.ID] = true
		}
		size += a.Size()
		group = append(group, c)
	}
	return group, rest
}

// commit stores a group of independent appends, and sets the error of each that was left out.
func (s *Store) commit(ctx context.Context, group []*appendCall) error {
	events := columnsOf(group)
	var (
		head    eventstore.Record
		faulty  []int
		reasons []string
	)
	err := s.writer.QueryRow(ctx, "SELECT * FROM daybook.append($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
		int64(database.AppendLock), database.Patience.String(), eventstore.MaxDelay, eventstore.MaxClockLead,
		events.appends, events.ids, events.streams, events.revisions, events.decided, events.data).Scan((*int64)(&head.Position), database.ID{Into: (*[16]byte)(&head.ID)}, &faulty, &reasons)
	if err != nil {
		return database.EvictIfBlocked(ctx, s.writer, database.AppendLock, err)
	}
	for i, number := range faulty {
		c := group[events.appends[number-1]-1]
		if _, settled := errors.AsType[*eventstore.DuplicateError](c.Err); !settled {
			c.Err = rejection(reasons[i], events.ids[number-1].Bytes)
		}
	}
	s.recent.add(head, group)
	return nil
}

func rejection(fault string, id eventstore.ID) error {
	switch fault {
	case "duplicate":
		return &eventstore.DuplicateError{ID: id}
	case "untimely":
		return eventstore.ErrUntimely
	default:
		return eventstore.ErrConflict
	}
}

// eventColumns holds the arguments of daybook.append.
type eventColumns struct {
	appends      []int32
	ids, streams pgtype.FlatArray[pgtype.UUID]
	revisions    []int64
	decided      pgtype.FlatArray[pgtype.Timestamptz]
	data         pgtype.FlatArray[[]byte]
}

func columnsOf(group []*appendCall) eventColumns {
	n := len(group)
	columns := eventColumns{
		appends: make([]int32, 0, n), ids: make([]pgtype.UUID, 0, n), streams: make([]pgtype.UUID, 0, n),
		revisions: make([]int64, 0, n), decided: make([]pgtype.Timestamptz, 0, n), data: make([][]byte, 0, n),
	}
	for number, c := range group {
		a := c.Request
		for i, event := range a.Events {
			columns.appends = append(columns.appends, int32(number+1))
			columns.ids = append(columns.ids, database.UUID(event.ID))
			columns.streams = append(columns.streams, database.UUID(a.Stream))
			columns.revisions = append(columns.revisions, int64(a.Expected)+1+int64(i))
			columns.decided = append(columns.decided, pgtype.Timestamptz{Time: a.Decided, Valid: !a.Decided.IsZero()})
			columns.data = append(columns.data, event.Data)
		}
	}
	return columns
}
