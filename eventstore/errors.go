package eventstore

import "errors"

var (
	// ErrConflict means that the stream is not at the expected revision: reload and decide again.
	ErrConflict = errors.New("the stream is not at the expected revision")
	// ErrOutcomeUnknown means that the store's answer to an append was lost.
	ErrOutcomeUnknown = errors.New("the append may or may not be stored")
	// ErrUntimely means that an append took too long, or that this node's clock is wrong.
	ErrUntimely = errors.New("the append's time is too far from the store's clock")
	// ErrOverloaded means that too many calls are already waiting.
	ErrOverloaded = errors.New("too many calls are waiting for the store")
	// ErrInvalidAppend is the writer's bug: see Append.Validate.
	ErrInvalidAppend = errors.New("invalid append")
	// ErrNotFound means that no such event is stored.
	ErrNotFound = errors.New("no such event")
)

// DuplicateError names the first event of an append whose ID is taken. Get returns
// the event that took it, or ErrNotFound if the ID is bound to another stream by an
// append that did not finish.
type DuplicateError struct{ ID ID }

func (e *DuplicateError) Error() string { return "event ID " + e.ID.String() + " is taken" }
