package queries

import (
	"context"
	"iter"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"daybook/eventstore"
)

// recordsAtOnce bounds one reading of the log, since an event's size is not known until it has been read.
const recordsAtOnce = 64

// records yields events as they are wanted. An error is the last thing yielded.
type records = iter.Seq2[eventstore.Record, error]

func (r *Reader) recordsAt(ctx context.Context, positions []eventstore.Position) records {
	return func(yield func(eventstore.Record, error) bool) {
		for some := range slices.Chunk(positions, recordsAtOnce) {
			if found, err := r.store.At(ctx, some); !yieldAll(yield, found, err) {
				return
			}
		}
	}
}

// recordsFrom yields the opening events, and then a stream's from a revision.
func (r *Reader) recordsFrom(ctx context.Context, stream eventstore.ID, from eventstore.Revision, opening ...eventstore.Record) records {
	return func(yield func(eventstore.Record, error) bool) {
		for next, more := from, yieldAll(yield, opening, nil); more; next += recordsAtOnce {
			found, err := r.store.Read(ctx, stream, next, recordsAtOnce)
			more = yieldAll(yield, found, err) && len(found) == recordsAtOnce
		}
	}
}

func yieldAll(yield func(eventstore.Record, error) bool, found []eventstore.Record, err error) (more bool) {
	if err != nil {
		yield(eventstore.Record{}, unavailable(err))
		return false
	}
	for _, record := range found {
		if !yield(record, nil) {
			return false
		}
	}
	return true
}

// eventList takes one event more than the page holds, which shows that there is a next page.
func eventList(all records, page Page) (list List[jsontext.Value], _ error) {
	last, bytes := eventstore.ID{}, 0
	for record, err := range all {
		if err != nil {
			return List[jsontext.Value]{}, err
		}
		if page.full(len(list.Data), bytes) {
			list.Next = new(eventCursor(last))
			break
		}
		list.Data, last, bytes = append(list.Data, record.Data), record.ID, bytes+len(record.Data)
	}
	return list, nil
}
