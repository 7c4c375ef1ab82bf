package commands

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"daybook/domain"
	"daybook/eventstore"
)

const (
	roundTimeout = 10 * time.Second
	// maxTries allows for each job of a round to need an append of its own, and for many conflicts.
	maxTries         = 4 * maxRound
	maxConflictPause = 10 * time.Millisecond
)

var errContended = errors.New("other nodes kept changing the stream")

// work decides a round's commands in order and appends their events together, deciding again
// whenever the store says that it knew too little. It returns the stream as the round left it.
func (l *Ledger) work(ctx context.Context, past stream, round []*job) stream {
	ctx, cancel := context.WithTimeout(ctx, roundTimeout)
	defer cancel()

	blind := len(round) == 1 && l.mayGoBlind(round[0], past)
	var err error
	for try := 0; err == nil && slices.ContainsFunc(round, (*job).unsettled); try++ {
		if try == maxTries {
			err = unavailable(errContended)
		} else {
			past, err = l.try(ctx, past, round, blind && try == 0)
		}
	}
	for _, j := range round {
		if j.unsettled() {
			j.settle(Result{}, err)
		}
		past.finish(l, j)
	}
	return past
}

// mayGoBlind reports whether a job's first try can do without loading. The common case is a new
// payment, which has nothing to load. If the job knew too little after all, the store says so.
func (l *Ledger) mayGoBlind(j *job, past stream) bool {
	return past == j.known || (domain.Starts(j.command) && past.length() == 0 && !l.used.likely(j.id))
}

// try settles what jobs it can. It fails only if another try is of no use.
func (l *Ledger) try(ctx context.Context, past stream, round []*job, blind bool) (stream, error) {
	if !blind {
		if err := past.load(ctx, l, round[0].target); err != nil {
			return past, err
		}
	}
	d := l.draft(past, round)
	var err error
	if len(d.append.Events) > 0 {
		err = l.journal.commit(ctx, d.append)
	}
	duplicate, isDuplicate := errors.AsType[*eventstore.DuplicateError](err)
	switch {
	case err == nil:
		d.settle()
		return d.stream, nil
	case isDuplicate && !blind:
		l.weedOut(ctx, round, domain.OperationID(duplicate.ID))
	case errors.Is(err, eventstore.ErrConflict):
		// Two nodes that retry in step would keep meeting.
		time.Sleep(rand.N(maxConflictPause))
	case !isDuplicate:
		return past, err
	}
	return past, nil
}

// weedOut takes the jobs whose keys are used out of the round. The store names one
// duplicate at a time, and a batch that is sent again is all duplicates.
func (l *Ledger) weedOut(ctx context.Context, round []*job, taken domain.OperationID) {
	var looking sync.WaitGroup
	for _, j := range round {
		if j.unsettled() && j.keyed() {
			looking.Go(func() {
				if j.id == taken || l.journal.has(ctx, j.id) {
					j.doubt(&KeyReusedError{ID: j.id})
				}
			})
		}
	}
	looking.Wait()
}
