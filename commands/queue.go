package commands

import (
	"context"
	"sync"

	"daybook/domain"
	"daybook/eventstore"
)

const (
	// maxQueued bounds the commands that wait on one payment, on one node.
	maxQueued = 4096
	// maxRound bounds the commands that are decided and appended together.
	maxRound = 64
)

// target is a payment as one tenant sees it.
type target struct {
	tenant  domain.TenantID
	payment domain.PaymentID
}

// job is one request on its way through a payment's queue.
type job struct {
	id          domain.OperationID
	actor       domain.Actor
	command     domain.PaymentCommand
	fingerprint domain.Fingerprint
	abandoned   <-chan struct{}

	result Result
	err    error
	// doubtful means that err holds only if the key has not been used on another stream or earlier.
	doubtful bool
	settled  bool
	done     chan struct{}
}

func newJob(ctx context.Context, id domain.OperationID, actor domain.Actor, command domain.PaymentCommand, fingerprint domain.Fingerprint) *job {
	return &job{id: id, actor: actor, command: command, fingerprint: fingerprint, abandoned: ctx.Done(), done: make(chan struct{})}
}

func (j *job) settle(result Result, err error) { j.result, j.err, j.settled = result, err, true }

func (j *job) doubt(err error) { j.err, j.doubtful, j.settled = err, true, true }

// queues lines up the commands on each payment, first come first served. Left to race for
// the stream's next revision, they would make each other reload, and the unlucky would starve.
type queues struct {
	mu sync.Mutex
	// waiting has an entry, perhaps empty, for each payment that has a round in progress.
	waiting map[target][]*job
}

// worker settles every job of a round. The history is the one that it left after the round before.
type worker func(ctx context.Context, past *history, round []*job)

// serve returns nil once the job is settled. Whoever finds a payment idle does its own
// work, so the common case starts no goroutine.
func (q *queues) serve(ctx context.Context, on target, j *job, work worker) error {
	idle, err := q.join(on, j)
	if err != nil {
		return err
	}
	if idle {
		// The rounds that follow are other callers', and must outlive this one's interest.
		ctx, past := context.WithoutCancel(ctx), &history{target: on}
		work(ctx, past, []*job{j})
		if round := q.next(on); round != nil {
			go q.drain(ctx, past, round, work)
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

func (q *queues) drain(ctx context.Context, past *history, round []*job, work worker) {
	for ; round != nil; round = q.next(past.target) {
		work(ctx, past, round)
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
// If there are none it returns nil, and the payment is idle again.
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
