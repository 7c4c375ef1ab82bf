package batch

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/eventstore"
)

var errNegative = errors.New("negative")

// doubler is a queue whose batches wait until the gate is closed.
type doubler struct {
	*Queue[int, int]
	gate  chan struct{}
	sizes []int
}

// withBusyQueue runs a test on a queue that is held up serving its first call.
func withBusyQueue(t *testing.T, test func(*testing.T, *doubler)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		d := &doubler{gate: make(chan struct{})}
		d.Queue = Start(d.serve)
		defer d.Stop()
		d.send(t.Context(), 0)
		test(t, d)
	})
}

func (d *doubler) serve(ctx context.Context, calls []*Call[int, int]) error {
	d.sizes = append(d.sizes, len(calls))
	select {
	case <-d.gate:
	case <-ctx.Done():
		return ctx.Err()
	}
	for _, c := range calls {
		if c.Answer = 2 * c.Request; c.Request < 0 {
			c.Err = errNegative
		}
	}
	return nil
}

// send returns once the call is queued. Its Answer and Err are set when Do returns.
func (d *doubler) send(ctx context.Context, n int) *Call[int, int] {
	c := new(Call[int, int])
	go func() { c.Answer, c.Err = d.Do(ctx, n) }()
	synctest.Wait()
	return c
}

func (d *doubler) release() { close(d.gate); synctest.Wait() }

func TestWaitingCallsShareABatchAndKeepTheirOwnAnswers(t *testing.T) {
	t.Parallel()
	withBusyQueue(t, func(t *testing.T, d *doubler) {
		good, bad := d.send(t.Context(), 21), d.send(t.Context(), -1)
		d.release()
		assert.Equal(t, []int{1, 2}, d.sizes)
		assert.Equal(t, 42, good.Answer)
		require.NoError(t, good.Err)
		require.ErrorIs(t, bad.Err, errNegative)
	})
}

func TestAnAbandonedCallIsNotServed(t *testing.T) {
	t.Parallel()
	withBusyQueue(t, func(t *testing.T, d *doubler) {
		ctx, leave := context.WithCancel(t.Context())
		abandoned := d.send(ctx, 1)
		leave()
		d.release()
		require.ErrorIs(t, abandoned.Err, ErrUnanswered)
		assert.Equal(t, []int{1}, d.sizes)
	})
}

func TestQueuesAndBatchesAreBounded(t *testing.T) {
	t.Parallel()
	withBusyQueue(t, func(t *testing.T, d *doubler) {
		for range maxWaiting {
			go func() { _, _ = d.Do(t.Context(), 1) }()
		}
		synctest.Wait()
		require.ErrorIs(t, d.send(t.Context(), 1).Err, eventstore.ErrOverloaded)
		d.release()
		assert.Len(t, d.sizes, 1+maxWaiting/maxBatch)
	})
}

func TestAHungBatchFailsItsCalls(t *testing.T) {
	t.Parallel()
	withBusyQueue(t, func(t *testing.T, d *doubler) {
		_, err := d.Do(t.Context(), 1)
		require.ErrorIs(t, err, context.DeadlineExceeded)
	})
}

func TestAStoppedQueueLeavesNobodyWaiting(t *testing.T) {
	t.Parallel()
	withBusyQueue(t, func(t *testing.T, d *doubler) {
		waiting := d.send(t.Context(), 1)
		d.Stop()
		require.ErrorIs(t, d.send(t.Context(), 1).Err, ErrUnanswered)
		require.Error(t, waiting.Err)
	})
}
