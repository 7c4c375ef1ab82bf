// Package batch serves together the calls that arrive while earlier ones are being served,
// so that they share a round trip and a flush. There is no timer: a call to an idle
// queue is served at once, alone.
package batch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"daybook/eventstore"
)

const (
	maxWaiting   = 8192
	maxBatch     = 512
	batchTimeout = 10 * time.Second
)

// ErrUnanswered means that the caller stopped waiting, or the queue stopped. The call may be served all the same.
var ErrUnanswered = errors.New("the call was not answered")

// Call is one request. Whoever serves it sets Answer or Err.
type Call[Request, Answer any] struct {
	Request Request
	Answer  Answer
	Err     error

	abandoned <-chan struct{}
	done      chan struct{}
}

// Queue runs one batch at a time.
type Queue[Request, Answer any] struct {
	waiting chan *Call[Request, Answer]
	cancel  context.CancelFunc
	stopped chan struct{}
}

// Start returns a running queue. If serve fails, that is every call's error.
func Start[Request, Answer any](serve func(context.Context, []*Call[Request, Answer]) error) *Queue[Request, Answer] {
	ctx, cancel := context.WithCancel(context.Background())
	q := &Queue[Request, Answer]{
		waiting: make(chan *Call[Request, Answer], maxWaiting),
		cancel:  cancel,
		stopped: make(chan struct{}),
	}
	go func() {
		defer close(q.stopped)
		for calls := q.gather(ctx); calls != nil; calls = q.gather(ctx) {
			limited, cancel := context.WithTimeout(ctx, batchTimeout)
			err := serve(limited, calls)
			cancel()
			for _, c := range calls {
				if err != nil {
					c.Err = err
				}
				close(c.done)
			}
		}
	}()
	return q
}

// gather waits for a call and returns it with those queued behind it, or nil once ctx ends.
func (q *Queue[Request, Answer]) gather(ctx context.Context) []*Call[Request, Answer] {
	var calls []*Call[Request, Answer]
	for len(calls) == 0 || (len(calls) < maxBatch && len(q.waiting) > 0) {
		select {
		case <-ctx.Done():
			return nil
		case c := <-q.waiting:
			select {
			case <-c.abandoned:
			default:
				calls = append(calls, c)
			}
		}
	}
	return calls
}

// Do waits for a request to be served. If the queue is full it fails at once with eventstore.ErrOverloaded.
func (q *Queue[Request, Answer]) Do(ctx context.Context, request Request) (none Answer, err error) {
	c := &Call[Request, Answer]{Request: request, abandoned: ctx.Done(), done: make(chan struct{})}
	select {
	case q.waiting <- c:
	default:
		return none, eventstore.ErrOverloaded
	}
	select {
	case <-c.done:
		return c.Answer, c.Err
	case <-q.stopped:
		return none, fmt.Errorf("%w: the queue has stopped", ErrUnanswered)
	case <-ctx.Done():
		return none, fmt.Errorf("%w: %w", ErrUnanswered, ctx.Err())
	}
}

// Stop interrupts the batch in progress and waits for it.
func (q *Queue[Request, Answer]) Stop() {
	q.cancel()
	<-q.stopped
}
