// Package routine repeats the steps of background work, such as following the log.
package routine

import (
	"context"
	"time"
)

// FailurePause is the wait after a step that failed.
const FailurePause = time.Second

// Routine is a step and its pace.
type Routine struct {
	// Step reports whether more is ready, in which case the next step follows at once.
	Step func(context.Context) (more bool, err error)
	// Timeout bounds a step, and Pause is the wait when nothing more is ready.
	Timeout, Pause time.Duration
	// Wake, if set, cuts that wait short.
	Wake <-chan struct{}
	// Failed is told of each error, unless the routine's end has caused it.
	Failed func(error)
}

// Run takes steps until ctx ends.
func (r Routine) Run(ctx context.Context) {
	for ctx.Err() == nil {
		switch more, err := r.once(ctx); {
		case ctx.Err() != nil:
		case err != nil:
			r.Failed(err)
			Rest(ctx, FailurePause)
		case !more:
			rest(ctx, r.Pause, r.Wake)
		}
	}
}

func (r Routine) once(ctx context.Context) (more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	return r.Step(ctx)
}

// Rest returns after a pause, or when ctx ends. It reports whether ctx is still live.
func Rest(ctx context.Context, pause time.Duration) bool {
	rest(ctx, pause, nil)
	return ctx.Err() == nil
}

func rest(ctx context.Context, pause time.Duration, wake <-chan struct{}) {
	select {
	case <-ctx.Done():
	case <-wake:
	case <-time.After(pause):
	}
}
