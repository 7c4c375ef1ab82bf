package domain

import (
	"cmp"
	"time"
)

// Report brings evidence about an operation. Evidence that adds nothing yields no facts,
// so a report can come any number of times and in any order.
type Report struct {
	Operation OperationID
	Evidence  Evidence
	// ResendWindow is how long after its first attempt the processor still knows a repeat for one. Zero means for ever.
	ResendWindow time.Duration
	// ProvesAbsence is set if the processor's NotFound is certain.
	ProvesAbsence bool
}

func (c Report) decide(h *History, at Occasion) ([]MoneyFact, error) {
	operation := h.Operation(c.Operation)
	if operation == nil || operation.Recovery == nil {
		return nil, ErrNotFound
	}
	facts := h.report(*operation, c.Evidence, at)
	if len(facts) > 0 && c.allowsResend(operation, facts[len(facts)-1].Common().Operation, at) {
		facts = append(facts, attempt(facts[len(facts)-1].Common().Operation, at)...)
	}
	return append(facts, h.raiseAbsence(operation, c.Evidence.Outcome, c.ProvesAbsence)...), nil
}

// allowsResend holds the rules for sending an operation that may have been sent before.
func (c Report) allowsResend(operation *Tracked, reported Progress, at Occasion) bool {
	inWindow := c.ResendWindow == 0 || at.Now.Add(at.Policy.CallTimeout).Before(operation.firstAttemptAt.Add(c.ResendWindow))
	return c.Evidence.Verdict == NotFound && !operation.acknowledged && !operation.sending(at.Now) && inWindow &&
		reported.Status.Open() && reported.TriesLeft > 0 && !reported.NeedsOperator
}

// Send asks for an attempt at an operation that its processor has never seen.
type Send struct{ Operation OperationID }

func (c Send) decide(h *History, at Occasion) ([]MoneyFact, error) {
	switch operation := h.Operation(c.Operation); {
	case operation == nil:
		return nil, ErrNotFound
	case operation.Unsent():
		return attempt(operation.Progress, at), nil
	}
	return nil, nil
}

func (h *History) report(operation Tracked, evidence Evidence, at Occasion) []MoneyFact {
	evidence.Outcome = evidence.Storable()
	switch {
	case !operation.Status.Open():
		return h.reportOnFinal(operation, evidence, at)
	case evidence.Verdict == Declined || evidence.Verdict == Undone:
		return []MoneyFact{h.fail(operation.Progress, &evidence)}
	case evidence.Verdict == Done && operation.matches(evidence.Outcome):
		return h.complete(operation.Progress, &evidence, at)
	case evidence.Verdict == Done:
		return append(h.stayOpen(operation, evidence, at), h.raiseMismatch(operation.Progress, evidence.Outcome)...)
	default:
		return h.stayOpen(operation, evidence, at)
	}
}

func (p Progress) matches(outcome Outcome) bool {
	return p.Type.releases() || (outcome.Amount == p.Amount && outcome.Currency == p.Currency)
}

// complete also ends the opening of a payment that was cancelled while it awaited the
// customer. That is inferred and not observed, so the processor is asked to confirm it.
func (h *History) complete(operation Progress, evidence *Evidence, at Occasion) []MoneyFact {
	var facts []MoneyFact
	if opening := h.Opening(); operation.Type.releases() && opening.Status.Open() {
		step := ended(opening.Progress, Failed, nil)
		step.Operation.Failure, step.Operation.NextAttemptAt = "the payment was cancelled", at.Now
		facts = append(facts, &OperationFailed{step})
	}
	return append(facts, h.succeed(operation, evidence))
}

// stayOpen records evidence that does not settle an open operation, and schedules the next question.
func (h *History) stayOpen(before Tracked, evidence Evidence, at Occasion) []MoneyFact {
	after := before
	after.weigh(evidence, at.Now)
	if after.Unsent() && after.tries >= at.Policy.Budget {
		return []MoneyFact{h.fail(before.Progress, &evidence)}
	}
	after.Status, after.ProcessorReference = after.openStatus(evidence.Verdict, at.Now), cmp.Or(evidence.Reference, before.ProcessorReference)
	after.Progress = after.with(func(r *Recovery) {
		if evidence.scheduled() {
			r.TriesLeft, r.NextAttemptAt = max(0, at.Policy.Budget-after.tries), after.nextLook(at)
		}
		r.NeedsOperator = evidence.Verdict == Done || r.NextAttemptAt.IsZero() ||
			(after.Status == Unknown && (r.TriesLeft == 0 || r.NeedsOperator))
	})
	if !evidence.scheduled() && after.Status == before.Status && after.NeedsOperator == before.NeedsOperator {
		return nil
	}

	step := Step{Operation: after.Progress, Evidence: &evidence}
	facts := []MoneyFact{&OperationObserved{step}}
	if after.Status == Unknown && before.Status != Unknown {
		facts[0] = &OperationUnknown{step}
	}
	if after.NeedsOperator && !before.NeedsOperator {
		facts = append(facts, &OperationNeedsOperator{Step{Operation: after.Progress}})
	}
	return facts
}

// scheduled reports evidence that recovery was waiting for, and that so sets its next step.
func (e Evidence) scheduled() bool { return e.Source == FromAttempt || e.Source == FromRecovery }

// openStatus is the status after a verdict that is not final, or that names another amount.
func (t *Tracked) openStatus(verdict Verdict, now time.Time) OperationStatus {
	switch {
	case verdict == InProgress:
		return Pending
	case verdict == AwaitsCustomer:
		return RequiresAction
	case verdict == Done:
		return Unknown
	case t.Unsent():
		return Pending
	case t.sending(now), t.acknowledged && verdict != NotFound:
		return t.Status // an answer is still to come, or the last one stands
	default:
		return Unknown
	}
}

func (t *Tracked) nextLook(at Occasion) time.Time {
	if t.sending(at.Now) {
		return t.Attempt.SendBy
	}
	return at.Policy.Next(at.Now, t.tries, t.ID)
}

// reportOnFinal books a refund or a payout that has come back. Any other contrary fact is kept
// as a discrepancy, because people have acted on the operation's status by now.
func (h *History) reportOnFinal(operation Tracked, evidence Evidence, at Occasion) []MoneyFact {
	verdict, succeeded := evidence.Verdict, operation.Status == Succeeded
	if succeeded && operation.Type.paysOut() && (verdict == Undone || (verdict == Declined && !operation.byOperator)) {
		return []MoneyFact{h.reverse(operation.Progress, &evidence)}
	}

	var facts []MoneyFact
	if evidence.Source == FromRecovery && !operation.NextAttemptAt.IsZero() {
		operation.weigh(evidence, at.Now)
		watched := operation.with(func(r *Recovery) {
			if r.NextAttemptAt = operation.nextLook(at); verdict.final() {
				r.NextAttemptAt = time.Time{}
			}
		})
		facts = append(facts, &OperationObserved{Step{Operation: watched, Evidence: &evidence}})
	}
	switch {
	case succeeded && verdict == Done && !operation.matches(evidence.Outcome):
		return append(facts, h.raiseMismatch(operation.Progress, evidence.Outcome)...)
	case operation.Type.releases() && verdict == Done && !operation.byOperator:
		// The rest has been released since, by whichever void.
	case verdict == Done && (operation.undone || (operation.Type == OperationAuthorize && h.Payment.released())):
		// It was carried out, and has been taken back since.
	case succeeded && verdict.final() && verdict != Done, operation.Status == Failed && verdict == Done:
		return append(facts, h.raiseContradiction(operation.Progress, evidence.Outcome)...)
	}
	return facts
}

func (v Verdict) final() bool { return v == Done || v == Declined || v == Undone }

// AdoptRefund books a refund that was made at the processor, under the ID that Processor.OutsideRefund gives it.
type AdoptRefund struct {
	Origin   string
	Evidence Evidence
}

func (c AdoptRefund) decide(h *History, at Occasion) ([]MoneyFact, error) {
	outcome := c.Evidence.Storable()
	if err := cmp.Or(validateReference("the refund's ID", c.Origin), outcome.Amount.validate("the refund's amount")); err != nil {
		return nil, err
	}
	operation := h.pending(h.operation(at, OperationRefund, outcome.Amount, cmp.Or(outcome.Reference, c.Origin)), at)
	switch {
	case outcome.Verdict == Declined || outcome.Verdict == Undone:
		return nil, nil // it came and went before the ledger heard of it
	case h.raised(h.unbookedRefund(operation, outcome)):
		return nil, nil // whoever judges the discrepancy books it
	case outcome.Amount > h.Payment.Refundable && (h.incoming() > 0 || outcome.Amount <= h.Payment.Refundable+h.Payment.Refunding):
		return nil, ErrInProgress
	case outcome.Amount > h.Payment.Refundable || outcome.Currency != operation.Currency || h.full():
		return h.raise(h.unbookedRefund(operation, outcome)), nil
	}
	operation.Splits = h.refundable().share(operation.Amount)
	accepted := &OperationAccepted{Step: *h.accept(operation).Common(), Origin: c.Origin}
	tracked := Tracked{Operation: Operation{Progress: operation}, acknowledged: true}
	return append([]MoneyFact{accepted}, h.report(tracked, c.Evidence, at)...), nil
}
