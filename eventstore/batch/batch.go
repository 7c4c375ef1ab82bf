// Package batch serves together the calls that arrive while earlier ones are being served,
// so that they share a round trip and a flush. There is no timer: a call to an idle
// queue is served at once, alone.
package batch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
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

var errStopped = fmt.Errorf("%w: the queue has stopped", ErrUnanswered)

// Call is one request. Whoever serves it sets Answer or Err.
type Call[Request, Answer any] struct {
	Request Request
	Answer  Answer
	Err     error

	abandoned <-chan struct{}
	done      chan struct{}
}

func (c *Call[Request, Answer]) isAbandoned() bool {
	select {
	case <-c.abandoned:
		return true
	default:
		return false
	}
}

// Queue runs one batch at a time. It has a goroutine only while calls keep coming.
type Queue[Request, Answer any] struct {
	serve func(context.Context, []*Call[Request, Answer]) error
	// life ends when the queue is stopped.
	life    context.Context
	stop    context.CancelFunc
	crew    Crew
	serving sync.WaitGroup

	mu      sync.Mutex
	waiting []*Call[Request, Answer]
	busy    bool
}

// Start returns a running queue. If serve fails, that is every call's error.
func Start[Request, Answer any](serve func(context.Context, []*Call[Request, Answer]) error) *Queue[Request, Answer] {
	life, stop := context.WithCancel(context.Background())
	return &Queue[Request, Answer]{serve: serve, life: life, stop: stop, crew: NewCrew(life.Done())}
}

func (q *Queue[Request, Answer]) join(c *Call[Request, Answer]) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.life.Err() != nil:
		return errStopped
	case len(q.waiting) == maxWaiting:
		return eventstore.ErrOverloaded
	case !q.busy:
		q.busy = true
		q.serving.Add(1)
		q.crew.Go(q.drain)
	}
	q.waiting = append(q.waiting, c)
	return nil
}

func (q *Queue[Request, Answer]) drain() {
	defer q.serving.Done()
	for calls := q.take(); calls != nil; calls = q.take() {
		err := q.run(calls)
		for _, c := range calls {
			if err != nil {
				c.Err = err
			}
			close(c.done)
		}
	}
}

func (q *Queue[Request, Answer]) run(calls []*Call[Request, Answer]) error {
	if q.life.Err() != nil {
		return errStopped
	}
	ctx, cancel := context.WithTimeout(q.life, batchTimeout)
	defer cancel()
	return q.serve(ctx, calls)
}

// take returns the longest-waiting calls whose callers are still there. If there are none, the queue is idle again.
func (q *Queue[Request, Answer]) take() []*Call[Request, Answer] {
	q.mu.Lock()
	defer q.mu.Unlock()
	waiting := slices.DeleteFunc(q.waiting, (*Call[Request, Answer]).isAbandoned)
	if q.busy = len(waiting) > 0; !q.busy {
		q.waiting = nil
		return nil
	}
	n := min(len(waiting), maxBatch)
	q.waiting = append(make([]*Call[Request, Answer], 0, len(waiting)), waiting[n:]...)
	return waiting[:n]
}

// Do waits for a request to be served. If the queue is full it fails at once with eventstore.ErrOverloaded.
func (q *Queue[Request, Answer]) Do(ctx context.Context, request Request) (none Answer, err error) {
	c := &Call[Request, Answer]{Request: request, abandoned: ctx.Done(), done: make(chan struct{})}
	if err := q.join(c); err != nil {
		return none, err
	}
	select {
	case <-c.done:
		return c.Answer, c.Err
	case <-c.abandoned:
		return none, fmt.Errorf("%w: %w", ErrUnanswered, ctx.Err())
	}
}

// Stop interrupts the batch in progress, fails the calls that are waiting, and returns when they have ended.
// A queue that is merely dropped leaks nothing.
func (q *Queue[Request, Answer]) Stop() {
	q.mu.Lock()
	q.stop()
	q.mu.Unlock()
	q.serving.Wait()
}
