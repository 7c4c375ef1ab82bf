package commands

import (
	"context"
	"sync"

	"daybook/eventstore"
)

const (
	// maxQueued bounds the commands that wait on one stream, on one node.
	maxQueued = 4096
	// maxRound bounds the commands that are decided and appended together.
	maxRound = 128
)

// queues lines up the commands on each stream, first come first served. Left to race for
// the stream's next revision, they would make each other reload, and the unlucky would starve.
type queues struct {
	mu sync.Mutex
	// waiting has an entry, perhaps empty, for each stream that has a round in progress.
	waiting map[target][]*job
}

// worker settles every job of a round. It is given the stream that it returned from the round before.
type worker func(ctx context.Context, past stream, round []*job) stream

// serve returns nil once the job is settled. Whoever finds a stream idle does its own
// work, so the common case starts no goroutine.
func (q *queues) serve(ctx context.Context, j *job, work worker) error {
	on := j.target
	j.abandoned, j.done = ctx.Done(), make(chan struct{})
	idle, err := q.join(on, j)
	if err != nil {
		return err
	}
	if idle {
		// The rounds that follow are other callers', and must outlive this one's interest.
		ctx, past := context.WithoutCancel(ctx), j.known
		if past == nil {
			past = newStream(on)
		}
		past = work(ctx, past, []*job{j})
		if round := q.next(on); round != nil {
			go q.drain(ctx, on, past, round, work)
		}
		return nil
	}
	select {
	case <-j.done:
		return nil
	case <-ctx.Done():
		return unavailable(ctx.Err())
	}
}

func (q *queues) drain(ctx context.Context, on target, past stream, round []*job, work worker) {
	for ; round != nil; round = q.next(on) {
		past = work(ctx, past, round)
		for _, j := range round {
			close(j.done)
		}
	}
}

func (q *queues) join(on target, j *job) (idle bool, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	queue, busy := q.waiting[on]
	switch {
	case len(queue) >= maxQueued:
		return false, unavailable(eventstore.ErrOverloaded)
	case busy:
		queue = append(queue, j)
	case q.waiting == nil:
		q.waiting = make(map[target][]*job)
	}
	q.waiting[on] = queue
	return !busy, nil
}

// next takes the longest-waiting jobs whose callers are still there.
// If there are none it returns nil, and the stream is idle again.
func (q *queues) next(on target) []*job {
	q.mu.Lock()
	defer q.mu.Unlock()
	var round []*job
	queue := q.waiting[on]
	for ; len(queue) > 0 && len(round) < maxRound; queue = queue[1:] {
		select {
		case <-queue[0].abandoned:
		default:
			round = append(round, queue[0])
		}
	}
	if round == nil {
		delete(q.waiting, on)
	} else {
		q.waiting[on] = queue
	}
	return round
}
