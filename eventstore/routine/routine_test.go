package routine_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"daybook/eventstore/routine"
)

func TestEachOutcomeHasItsPause(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		ctx, end := context.WithCancel(t.Context())
		var (
			started  = time.Now()
			begun    []time.Duration
			failures []error
		)
		wake := make(chan struct{}, 1)
		hang := func(ctx context.Context) (bool, error) { <-ctx.Done(); return true, ctx.Err() }
		steps := []func(context.Context) (bool, error){
			func(context.Context) (bool, error) { return true, nil },
			func(context.Context) (bool, error) { return false, nil },
			func(context.Context) (bool, error) { wake <- struct{}{}; return false, nil },
			hang,
			func(ctx context.Context) (bool, error) { end(); return hang(ctx) },
		}
		routine.Routine{
			Timeout: time.Minute, Pause: time.Hour, Wake: wake,
			Failed: func(err error) { failures = append(failures, err) },
			Step: func(ctx context.Context) (bool, error) {
				begun = append(begun, time.Since(started))
				return steps[len(begun)-1](ctx)
			},
		}.Run(ctx)

		assert.Equal(t, []time.Duration{0, 0, time.Hour, time.Hour, time.Hour + time.Minute + routine.FailurePause}, begun)
		assert.Equal(t, []error{context.DeadlineExceeded}, failures)
	})
}
