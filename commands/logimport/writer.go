package logimport

import (
	"bytes"
	"context"
	"fmt"

	"daybook/domain"
	"daybook/eventstore"
)

const (
	flushAppends = 500
	// An append takes no further command past these sizes, so that the largest still fits.
	joinEvents = eventstore.MaxAppendEvents / 2
	joinBytes  = eventstore.MaxAppendBytes / 3
)

// orderedAppender is a store that can take many streams at once and keep their order.
type orderedAppender interface {
	AppendInOrder(ctx context.Context, appends []eventstore.Append) error
}

// writer gathers events into appends of whole commands. Neighbours in one stream share an append.
type writer struct {
	store      eventstore.Store
	appends    []eventstore.Append
	size       int
	midCommand bool
}

func (w *writer) add(ctx context.Context, header domain.Header, data []byte) error {
	if !w.joins(header) {
		if len(w.appends) >= flushAppends || w.size >= eventstore.PageBytes {
			if err := w.flush(ctx); err != nil {
				return err
			}
		}
		w.appends = append(w.appends, eventstore.Append{Stream: header.Subject.Stream, Expected: eventstore.Revision(header.Revision) - 1})
	}
	last := &w.appends[len(w.appends)-1]
	last.Events = append(last.Events, eventstore.Event{ID: eventstore.ID(header.ID), Data: bytes.Clone(data)})
	w.size, w.midCommand = w.size+len(data), !header.Last
	return nil
}

func (w *writer) joins(header domain.Header) bool {
	if len(w.appends) == 0 {
		return false
	}
	last := w.appends[len(w.appends)-1]
	return w.midCommand || (last.Stream == header.Subject.Stream && len(last.Events) < joinEvents && last.Size() < joinBytes)
}

func (w *writer) flush(ctx context.Context) (err error) {
	if store, ok := w.store.(orderedAppender); ok {
		err = store.AppendInOrder(ctx, w.appends)
	} else {
		for i := 0; i < len(w.appends) && err == nil; i++ {
			err = w.store.Append(ctx, w.appends[i])
		}
	}
	if w.appends, w.size = nil, 0; err != nil {
		return fmt.Errorf("append: %w; the same command resumes the import", err)
	}
	return nil
}
