package commands

import (
	"context"
	"log/slog"
	"time"

	"golang.org/x/sync/errgroup"

	"daybook/eventstore/routine"
)

const (
	choreInterval = 250 * time.Millisecond
	choreTimeout  = 30 * time.Second
	choreWorkers  = 64
)

// Chore does some background work that is safe to do twice, and reports whether more is ready.
type Chore func(ctx context.Context) (more bool, err error)

// Lease tells a node whether the named work is its to do.
type Lease interface {
	Hold(ctx context.Context, name string) (bool, error)
	Release(ctx context.Context)
}

// Repeat does the chore over and over while this node has its lease, until ctx ends.
func (chore Chore) Repeat(ctx context.Context, name string, lease Lease, log *slog.Logger) {
	defer lease.Release(ctx)
	routine.Routine{
		Timeout: choreTimeout, Pause: choreInterval,
		Step: func(ctx context.Context) (more bool, err error) {
			if held, err := lease.Hold(ctx, name); !held {
				return false, err
			}
			return chore(ctx)
		},
		Failed: func(err error) { log.Error("background work failed", "work", name, "error", err) },
	}.Run(ctx)
}

// forEach works on many items at once. A failure stops none of the others, and the first is returned.
func forEach[Item any](items []Item, work func(Item) error) error {
	var workers errgroup.Group
	workers.SetLimit(choreWorkers)
	for _, item := range items {
		workers.Go(func() error { return work(item) })
	}
	return workers.Wait()
}
