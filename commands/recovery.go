package commands

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"daybook/domain"
)

// Agenda is the read model that knows what processors have to be asked.
type Agenda interface {
	// Due returns the tasks whose time has come, the oldest limit of each processor.
	Due(ctx context.Context, now time.Time, limit int) ([]domain.Task, error)
}

// Recovery takes up whatever is accepted and not final, and the webhooks that wait to be looked into.
// It only starts the work, each piece in its processor's own room, and so never waits for a processor.
// The next pass fails for the pieces that did, so an outage slows the passes and costs one line of log for each.
func (l *Ledger) Recovery(agenda Agenda) Chore {
	var failure atomic.Pointer[error]
	return func(ctx context.Context) (more bool, err error) {
		// Half of a processor's room stays free for new commands.
		tasks, err := agenda.Due(ctx, l.config.Now(), MaxCalls/2)
		for _, task := range tasks {
			l.takeUp(task, &failure)
		}
		if last := failure.Swap(nil); last != nil && err == nil {
			err = *last
		}
		return false, err
	}
}

func (l *Ledger) takeUp(task domain.Task, failure *atomic.Pointer[error]) {
	f := l.flights.start(lane{task.Tenant, task.Processor}, task.Topic())
	if f == nil {
		return
	}
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), 3*l.config.Policy.CallTimeout+roundTimeout)
		defer cancel()
		on, work := target{tenant: task.Tenant, subject: task.Subject}, l.recover
		if task.Webhook() {
			work = l.lookInto
		}
		if err := work(ctx, f, on); err != nil {
			failure.Store(new(fmt.Errorf("recover %s: %w", task.Subject, err)))
		}
	}()
}

// recover observes an operation, and sends it again if the domain allows. It lands the flight, or hands it to the attempt.
func (l *Ledger) recover(ctx context.Context, f *flight, on target) error {
	j, outcome, err := l.prepareRecovery(ctx, f, on)
	if err == nil && j != nil {
		err = l.keepNextAction(ctx, j.about, outcome)
	}
	if err != nil || j == nil {
		l.flights.land(f)
		return err
	}
	j.flight, j.attempt = f, newAttemptID()
	if _, err = l.run(context.WithoutCancel(ctx), j); !j.settled {
		l.flights.land(f) // the queue had no room, so no round has taken the flight over
	}
	return err
}

// prepareRecovery returns no job if the agenda was out of date.
func (l *Ledger) prepareRecovery(ctx context.Context, f *flight, on target) (*job, domain.Outcome, error) {
	history, err := l.journal.history(ctx, on)
	if err != nil {
		return nil, domain.Outcome{}, err
	}
	id := domain.OperationID(f.about)
	operation := history.Operation(id)
	switch {
	case operation == nil || !operation.Due(l.config.Now()):
		return nil, domain.Outcome{}, nil
	case operation.Unsent():
		return systemJob(on, id, domain.Send{Operation: id}), domain.Outcome{}, nil
	}
	outcome, traits, err := l.observe(ctx, f.lane, newCall(history, operation))
	if err != nil {
		// This uses up a try, so that a processor that cannot be set up ends in the operator's queue.
		l.config.Log.Error("a processor cannot be asked", "processor", f.lane.processor, "error", err)
		outcome = domain.Outcome{Verdict: domain.Unsure, Reason: "Daybook could not prepare the call"}
	}
	evidence := domain.Evidence{Source: domain.FromRecovery, Outcome: outcome}
	report := domain.Report{Operation: id, Evidence: evidence, ResendWindow: traits.ResendWindow, ProvesAbsence: traits.ProvesAbsence}
	return systemJob(on, id, report), outcome, nil
}
