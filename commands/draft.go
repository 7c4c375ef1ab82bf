package commands

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"daybook/domain"
	"daybook/eventstore"
)

// A draft takes no more jobs past these sizes, so that the largest command still fits in its append.
const (
	draftEvents = eventstore.MaxAppendEvents / 2
	draftBytes  = eventstore.MaxAppendBytes / 3
)

// draft is what a round's jobs come to if its events get stored.
type draft struct {
	stream    stream
	append    eventstore.Append
	decisions []decision
}

// decision is how a job ends if the draft gets stored. Its result waits in the job.
type decision struct {
	job    *job
	err    error
	opened *domain.OperationID
}

// draft decides each job on the state that those before it leave. Of several
// jobs with one key it takes only the first; the next try finds the rest to be repeats.
func (l *Ledger) draft(past stream, round []*job) *draft {
	now := domain.Instant(l.config.Now())
	d := &draft{stream: past.fork(), append: newAppend(round[0].subject, past.length(), now)}
	for _, j := range round {
		if !j.unsettled() || past.replay(j) || d.has(j) {
			continue
		}
		if len(d.append.Events) >= draftEvents || d.append.Size() >= draftBytes {
			break
		}
		decided := decision{job: j}
		facts, err := d.stream.decide(l, j, domain.Occasion{ID: j.id, Now: now, Processor: j.processor, Policy: l.config.Policy})
		if decided.err = err; err == nil {
			j.result, decided.err = d.add(j, facts, now)
			decided.opened = opened(facts)
		}
		d.decisions = append(d.decisions, decided)
	}
	return d
}

func (d *draft) has(j *job) bool {
	return j.keyed() && slices.ContainsFunc(d.decisions, func(earlier decision) bool { return earlier.job.id == j.id })
}

// add gives the first event the job's own ID if it starts the job's operation, and a random one otherwise.
func (d *draft) add(j *job, facts []domain.MoneyFact, now time.Time) (Result, error) {
	header := domain.Header{
		ID: domain.EventID(j.id), Tenant: j.tenant, Subject: j.subject,
		Revision: d.stream.length(), Time: now, Actor: j.actor, Fingerprint: j.fingerprint,
	}
	if len(facts) > 0 && (!j.keyed() || facts[0].Common().Operation.ID != j.id) {
		header.ID = domain.EventID(uuid.New())
	}
	events := domain.Record(header, facts...)
	encoded, err := encode(events)
	if err != nil {
		return Result{}, err
	}
	d.append.Events = append(d.append.Events, encoded...)
	return d.stream.evolve(j, events), nil
}

// opened returns a payment's opening operation if the facts end it, after which its token is not needed.
func opened(facts []domain.MoneyFact) *domain.OperationID {
	for _, fact := range facts {
		if operation := &fact.Common().Operation; operation.Recovery != nil && operation.Type.Opens() && !operation.Status.Open() {
			return &operation.ID
		}
	}
	return nil
}

func (d *draft) settle() {
	for _, decided := range d.decisions {
		if decided.err != nil {
			decided.job.doubt(decided.err)
		} else {
			decided.job.settle(decided.job.result, nil)
			decided.job.opened = decided.opened
		}
	}
}
