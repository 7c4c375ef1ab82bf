package postgres

import (
	"context"
	"errors"
	"time"

	"daybook/eventstore"
)

const (
	maxWaiting   = 8192
	maxBatch     = 512
	batchTimeout = 10 * time.Second
)

var errClosed = errors.New("the store is closed")

// call is one request on its way through a batcher.
type call[Request, Answer any] struct {
	request Request
	// abandoned is closed once the caller has stopped waiting.
	abandoned <-chan struct{}
	answer    Answer
	err       error
	done      chan struct{}
}

// batcher serves together all the calls that arrived while it served the last ones.
// There is no timer: a call to an idle batcher is served at once, alone.
type batcher[Request, Answer any] struct {
	waiting chan *call[Request, Answer]
	cancel  context.CancelFunc
	stopped chan struct{}
}

// startBatcher runs serve, one batch at a time. Serve fills in each call's answer or error.
func startBatcher[Request, Answer any](serve func(context.Context, []*call[Request, Answer])) *batcher[Request, Answer] {
	ctx, cancel := context.WithCancel(context.Background())
	b := &batcher[Request, Answer]{
		waiting: make(chan *call[Request, Answer], maxWaiting),
		cancel:  cancel,
		stopped: make(chan struct{}),
	}
	go func() {
		defer close(b.stopped)
		for batch := b.gather(ctx); batch != nil; batch = b.gather(ctx) {
			limited, cancel := context.WithTimeout(ctx, batchTimeout)
			serve(limited, batch)
			cancel()
			for _, c := range batch {
				close(c.done)
			}
		}
	}()
	return b
}

// gather waits for a call and returns it with those queued behind it, or nil once ctx ends.
func (b *batcher[Request, Answer]) gather(ctx context.Context) []*call[Request, Answer] {
	var batch []*call[Request, Answer]
	for len(batch) == 0 || (len(batch) < maxBatch && len(b.waiting) > 0) {
		select {
		case <-ctx.Done():
			return nil
		case c := <-b.waiting:
			select {
			case <-c.abandoned:
			default:
				batch = append(batch, c)
			}
		}
	}
	return batch
}

// submit queues a request, or refuses at once if the queue is full.
func (b *batcher[Request, Answer]) submit(ctx context.Context, request Request) (*call[Request, Answer], error) {
	c := &call[Request, Answer]{request: request, abandoned: ctx.Done(), done: make(chan struct{})}
	select {
	case b.waiting <- c:
		return c, nil
	default:
		return nil, eventstore.ErrOverloaded
	}
}

// await fails if the wait ended first, in which case the call may still be served.
func (b *batcher[Request, Answer]) await(ctx context.Context, c *call[Request, Answer]) error {
	select {
	case <-c.done:
		return nil
	case <-b.stopped:
		return errClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (b *batcher[Request, Answer]) stop() {
	b.cancel()
	<-b.stopped
}
