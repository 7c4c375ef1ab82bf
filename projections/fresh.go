package projections

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"daybook/eventstore"
)

// MaxWait is how long a query waits for its read model.
const MaxWait = 5 * time.Second

// ErrBehind means that a read model did not catch up in time. An old answer is never given instead.
var ErrBehind = errors.New("the read model is too far behind the log")

// Await returns once the read models reflect every command acknowledged before the call.
func (f *Follower) Await(ctx context.Context, names ...Name) error {
	return f.await(ctx, f.wake, names)
}

// Patient is a follower as background work should use it: waiting does not cut its batches short.
type Patient struct{ *Follower }

// Await is Follower.Await at the follower's own pace.
func (p Patient) Await(ctx context.Context, names ...Name) error { return p.await(ctx, nil, names) }

func (f *Follower) await(ctx context.Context, wake chan<- struct{}, names []Name) error {
	ctx, cancel := context.WithTimeout(ctx, MaxWait)
	defer cancel()
	head, err := f.head.read(ctx)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := f.awaitPosition(ctx, wake, name, head); err != nil {
			return err
		}
	}
	return nil
}

func (f *Follower) awaitPosition(ctx context.Context, wake chan<- struct{}, name Name, head eventstore.Position) error {
	for {
		position, changed := f.progress.of(name)
		if position >= head {
			return nil
		}
		select {
		case wake <- struct{}{}:
		default:
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return fmt.Errorf("%w: %s", ErrBehind, name)
		}
	}
}

// Lag returns how many positions each read model is behind the log.
func (f *Follower) Lag(ctx context.Context) (map[Name]eventstore.Position, error) {
	at, head, err := f.measure(ctx)
	lag := make(map[Name]eventstore.Position, len(all))
	for _, p := range all {
		lag[p.name] = head - at[p.name]
	}
	return lag, err
}

// progress is the checkpoints as the follower last saw them committed.
type progress struct {
	mu      sync.Mutex
	at      checkpoints
	changed chan struct{}
}

func (p *progress) publish(at checkpoints) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !maps.Equal(p.at, at) && p.changed != nil {
		close(p.changed)
		p.changed = nil
	}
	p.at = at
}

// of returns a checkpoint, and a channel that closes when any has moved.
func (p *progress) of(name Name) (eventstore.Position, <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.changed == nil {
		p.changed = make(chan struct{})
	}
	return p.at[name], p.changed
}

// sharedHead lets queries share a read of the log's head. A query cannot use a read that is
// already under way, which might miss a command acknowledged just now, so it joins the next.
type sharedHead struct {
	store eventstore.Store

	mu      sync.Mutex
	next    *headRead
	reading bool
}

type headRead struct {
	position eventstore.Position
	err      error
	done     chan struct{}
}

func (s *sharedHead) read(ctx context.Context) (eventstore.Position, error) {
	s.mu.Lock()
	if s.next == nil {
		s.next = &headRead{done: make(chan struct{})}
	}
	joined := s.next
	if !s.reading {
		s.reading = true
		go s.serve(context.WithoutCancel(ctx))
	}
	s.mu.Unlock()

	select {
	case <-joined.done:
		return joined.position, joined.err
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func (s *sharedHead) serve(ctx context.Context) {
	for read := s.take(); read != nil; read = s.take() {
		limited, cancel := context.WithTimeout(ctx, MaxWait)
		read.position, read.err = s.store.Head(limited)
		cancel()
		close(read.done)
	}
}

func (s *sharedHead) take() *headRead {
	s.mu.Lock()
	defer s.mu.Unlock()
	read := s.next
	s.next, s.reading = nil, read != nil
	return read
}
