package projections

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"daybook/eventstore"
	queue "daybook/eventstore/batch"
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
	head, err := f.head.Do(ctx, struct{}{})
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

type headCall = queue.Call[struct{}, eventstore.Position]

// readHead lets queries share a read of the log's head. A query cannot use a read that is
// already under way, which might miss a command acknowledged just now, so it joins the next.
func (f *Follower) readHead(ctx context.Context, calls []*headCall) error {
	head, err := f.store.Head(ctx)
	for _, c := range calls {
		c.Answer = head
	}
	return err
}
