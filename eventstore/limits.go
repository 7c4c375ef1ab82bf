package eventstore

import (
	"fmt"
	"time"
)

const (
	// MaxAppendEvents bounds the events of one append.
	MaxAppendEvents = 256
	// MaxAppendBytes bounds the data of one append, below EventStoreDB's limit of 1 MiB.
	MaxAppendBytes = 900 << 10
	// PageBytes is the amount of data after which a scan ends early.
	PageBytes = 4 << 20
	// MaxDelay is how long after it was decided an append may still be stored.
	MaxDelay = 30 * time.Second
	// MaxClockLead is how far a writer's clock may run ahead of the store's.
	MaxClockLead = 5 * time.Second
)

// Size is the number of data bytes in the append.
func (a Append) Size() int {
	size := 0
	for _, event := range a.Events {
		size += len(event.Data)
	}
	return size
}

// Validate reports an append that no store accepts, whatever the log holds.
func (a Append) Validate() error {
	switch {
	case a.Expected < NoStream:
		return fmt.Errorf("%w: expected revision %d", ErrInvalidAppend, a.Expected)
	case len(a.Events) == 0 || len(a.Events) > MaxAppendEvents:
		return fmt.Errorf("%w: %d events", ErrInvalidAppend, len(a.Events))
	case a.Size() > MaxAppendBytes:
		return fmt.Errorf("%w: %d bytes", ErrInvalidAppend, a.Size())
	}
	for i, event := range a.Events {
		if len(event.Data) == 0 || event.ID == (ID{}) {
			return fmt.Errorf("%w: event %s lacks data or an ID", ErrInvalidAppend, event.ID)
		}
		if event.ID == a.Stream && (i > 0 || a.Expected != NoStream) {
			return fmt.Errorf("%w: only a stream's first event may share its ID", ErrInvalidAppend)
		}
		for _, earlier := range a.Events[:i] {
			if earlier.ID == event.ID {
				return fmt.Errorf("%w: event %s occurs twice", ErrInvalidAppend, event.ID)
			}
		}
	}
	return nil
}
