package commands

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"daybook/domain"
	"daybook/eventstore"
)

const (
	roundTimeout = 10 * time.Second
	// maxTries allows for each job of a round to turn out a duplicate, and for as many conflicts.
	maxTries         = 2 * maxRound
	maxConflictPause = 10 * time.Millisecond
)

var errContended = errors.New("other nodes kept changing the payment")

// work decides a round's commands in order and appends their events together,
// deciding again whenever the store says that it knew too little.
func (l *Ledger) work(ctx context.Context, past *history, round []*job) {
	ctx, cancel := context.WithTimeout(ctx, roundTimeout)
	defer cancel()

	// A new payment is the common case and has nothing to load. If it is a repeat after all, the store says so.
	_, blind := round[0].command.(domain.CreatePayment)
	blind = blind && len(round) == 1 && !past.payment.Exists()

	err := unavailable(errContended)
	for try := range maxTries {
		again, failure := l.try(ctx, past, round, blind && try == 0)
		if !again {
			err = failure
			break
		}
	}
	for _, j := range round {
		if !j.settled {
			j.settle(Result{}, err)
		}
	}
}

// try reports whether another try can settle the jobs that this one has not.
func (l *Ledger) try(ctx context.Context, past *history, round []*job, blind bool) (again bool, err error) {
	if !blind {
		if err := past.catchUp(ctx, l.journal); err != nil {
			return false, err
		}
	}
	events, writers := l.decide(past, round)
	if len(events) == 0 {
		return false, nil
	}
	err = l.journal.append(ctx, events)
	duplicate, isDuplicate := errors.AsType[*eventstore.DuplicateError](err)
	switch {
	case err == nil:
		past.accept(events, writers, round)
		return false, nil
	case isDuplicate && blind:
		return true, nil
	case isDuplicate:
		for _, j := range round {
			if j.id == domain.OperationID(duplicate.ID) {
				j.doubt(&KeyReusedError{ID: j.id})
			}
		}
		return true, nil
	case errors.Is(err, eventstore.ErrConflict):
		// Two nodes that retry in step would keep meeting.
		time.Sleep(rand.N(maxConflictPause))
		return true, nil
	default:
		return false, err
	}
}

// decide settles the jobs that need no append, and returns the events of the others.
// Of several jobs with one key only the first writes; the rest become its repeats.
func (l *Ledger) decide(past *history, round []*job) (events []domain.Event, writers []*job) {
	payment, revision, now := past.payment, past.length, domain.Instant(l.now())
	for _, j := range round {
		if j.settled || past.replay(j) || slices.ContainsFunc(writers, func(w *job) bool { return w.id == j.id }) {
			continue
		}
		facts, err := payment.Decide(j.command, j.id, now)
		if err != nil {
			j.doubt(err)
			continue
		}
		recorded := domain.Record(domain.Header{
			ID: domain.EventID(j.id), Tenant: past.tenant, Subject: past.target.payment.Subject(),
			Revision: revision, Time: now, Actor: j.actor, Fingerprint: j.fingerprint,
		}, facts...)
		for i, event := range recorded {
			payment = payment.Evolve(event.Header, facts[i])
		}
		revision += domain.Revision(len(recorded))
		events, writers = append(events, recorded...), append(writers, j)
	}
	return events, writers
}
