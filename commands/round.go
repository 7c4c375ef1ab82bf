package commands

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/google/uuid"

	"daybook/domain"
	"daybook/eventstore"
)

const (
	roundTimeout = 10 * time.Second
	// maxTries allows for each job of a round to turn out a duplicate, and for as many conflicts.
	maxTries         = 2 * maxRound
	maxConflictPause = 10 * time.Millisecond
	// roundEvents ends a draft early, so that one more command still fits in the append.
	roundEvents = eventstore.MaxAppendEvents / 4
)

var errContended = errors.New("other nodes kept changing the stream")

// work decides a round's commands in order and appends their events together,
// deciding again whenever the store says that it knew too little.
func (l *Ledger) work(ctx context.Context, past *domain.History, round []*job) {
	ctx, cancel := context.WithTimeout(ctx, roundTimeout)
	defer cancel()

	// A new payment is the common case and has nothing to load. If it is a repeat after all, the store says so.
	_, blind := round[0].command.(domain.CreatePayment)
	blind = blind && len(round) == 1 && past.Length == 0

	var err error
	for try := 0; err == nil && unsettled(round); try++ {
		if err = unavailable(errContended); try < maxTries {
			err = l.try(ctx, past, round, blind && try == 0)
		}
	}
	for _, j := range round {
		if !j.settled {
			j.settle(Result{}, err)
		}
		l.dispatch(past, j)
	}
}

func unsettled(round []*job) bool {
	for _, j := range round {
		if !j.settled {
			return true
		}
	}
	return false
}

// try settles what jobs it can. It fails only if another try is of no use.
func (l *Ledger) try(ctx context.Context, past *domain.History, round []*job, blind bool) error {
	if !blind {
		if err := l.journal.catchUp(ctx, round[0].target, past); err != nil {
			return err
		}
	}
	d := l.draft(past, round)
	var err error
	if len(d.events) > 0 {
		err = l.journal.append(ctx, d.events)
	}
	duplicate, isDuplicate := errors.AsType[*eventstore.DuplicateError](err)
	switch {
	case err == nil:
		*past = d.history
		for _, decided := range d.decided {
			decided.job.settle(decided.result, decided.err)
			decided.job.doubtful, decided.job.opened = decided.doubtful, decided.opened
		}
	case isDuplicate:
		for _, j := range round {
			if !blind && j.id == domain.OperationID(duplicate.ID) {
				j.doubt(&KeyReusedError{ID: j.id})
			}
		}
	case errors.Is(err, eventstore.ErrConflict):
		// Two nodes that retry in step would keep meeting.
		time.Sleep(rand.N(maxConflictPause))
	default:
		return err
	}
	return nil
}

// draft is what a round's jobs come to if its events get stored.
type draft struct {
	history domain.History
	events  []domain.Event
	decided []decision
}

type decision struct {
	job      *job
	result   Result
	err      error
	doubtful bool
	opened   *domain.OperationID
}

// draft decides each job on the history that those before it leave. So of several
// jobs with one key only the first writes, and the rest are its repeats.
func (l *Ledger) draft(past *domain.History, round []*job) *draft {
	d, now := &draft{history: past.Clone()}, domain.Instant(l.config.Now())
	for _, j := range round {
		if j.settled || j.replay(past) {
			continue
		}
		if twin := (job{id: j.id, fingerprint: j.fingerprint}); twin.replay(&d.history) {
			d.decided = append(d.decided, decision{job: j, result: twin.result, err: twin.err})
		} else if len(d.events) < roundEvents {
			d.decide(j, domain.Occasion{
				ID: j.id, Now: now, Processor: j.processor, Attempt: l.offerAttempt(&d.history, j), Policy: l.config.Policy,
			})
		}
	}
	return d
}

func (d *draft) decide(j *job, at domain.Occasion) {
	facts, err := d.history.Decide(j.command, at)
	if err != nil {
		d.decided = append(d.decided, decision{job: j, err: err, doubtful: true})
		return
	}
	decided := decision{job: j}
	for i, event := range domain.Record(d.header(j, facts, at.Now), facts...) {
		d.history.Evolve(event.Header, facts[i])
		d.events = append(d.events, event)
		if operation := &facts[i].Common().Operation; operation.Recovery != nil && operation.Type.Opens() && !operation.Status.Open() {
			decided.opened = &operation.ID
		}
	}
	decided.result = resultOf(&d.history, j.about)
	d.decided = append(d.decided, decided)
}

// header gives the first event the job's own ID if it starts the job's operation, and a random one otherwise.
func (d *draft) header(j *job, facts []domain.MoneyFact, now time.Time) domain.Header {
	header := domain.Header{
		ID: domain.EventID(j.id), Tenant: j.tenant, Subject: j.subject,
		Revision: d.history.Length, Time: now, Actor: j.actor, Fingerprint: j.fingerprint,
	}
	if len(facts) > 0 && (j.id == domain.OperationID{} || facts[0].Common().Operation.ID != j.id) {
		header.ID = domain.EventID(uuid.New())
	}
	return header
}
