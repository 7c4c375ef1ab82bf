package commands

import (
	"context"
	"log/slog"
	"time"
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
	for ctx.Err() == nil {
		more, err := chore.once(ctx, name, lease)
		pause := choreInterval
		if err != nil && ctx.Err() == nil {
			log.Error("background work failed", "work", name, "error", err)
			more, pause = false, time.Second
		}
		if !more {
			select {
			case <-ctx.Done():
			case <-time.After(pause):
			}
		}
	}
}

func (chore Chore) once(ctx context.Context, name string, lease Lease) (more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, choreTimeout)
	defer cancel()
	if held, err := lease.Hold(ctx, name); !held {
		return false, err
	}
	return chore(ctx)
}
