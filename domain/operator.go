package domain

import "cmp"

// These requests are about another operation, their target. Each is an
// operation too, so that it has a key, an actor and a place in the timeline.

func recorded(operation Progress, evidence *Evidence) MoneyFact {
	operation.Status = Succeeded
	return &OperationRecorded{Step{Operation: operation, Evidence: evidence}}
}

// about returns a request's own operation and its target.
func (h *History) about(id OperationID, kind OperationType, reason string, at Occasion) (Progress, *Tracked, error) {
	target := h.Operation(id)
	if target == nil {
		return Progress{}, nil, ErrNotFound
	}
	operation := h.operation(at, kind, target.Amount, "")
	operation.Target, operation.Reason = id, reason
	return operation, target, nil
}

// Sighting is what a processor said when it was asked on an operator's behalf.
type Sighting struct {
	Outcome Outcome
	// ProvesAbsence is set if the processor's NotFound is certain.
	ProvesAbsence bool
	// Attempts is how many the target had had by then.
	Attempts int
}

func (s Sighting) evidence() Evidence {
	return Evidence{Source: FromObservation, Outcome: s.Outcome.Storable()}
}

// Observe asks the processor about an operation again, now.
type Observe struct {
	Reason string `json:"reason,omitzero"`

	Target   OperationID `json:"-"`
	Sighting Sighting    `json:"-"`
}

// Scope implements Keyed.
func (Observe) Scope() Scope { return ScopeObservation }

// Validate implements Keyed.
func (c Observe) Validate() error { return validateProse("reason", c.Reason, MaxProseCharacters) }

func (c Observe) fields(f fields) fields {
	return f.text("target", string(c.Target[:])).text("reason", c.Reason)
}

func (c Observe) decide(h *History, at Occasion) ([]MoneyFact, error) {
	operation, target, err := h.about(c.Target, OperationObservation, c.Reason, at)
	switch {
	case err != nil:
		return nil, err
	case h.full():
		return refuseAsTooMany(operation)
	case target.Recovery == nil:
		return refuse(operation, InvalidState, "the operation did not go to a processor")
	}
	evidence := c.Sighting.evidence()
	facts := append([]MoneyFact{recorded(operation, &evidence)}, h.report(*target, evidence, at)...)
	return append(facts, h.raiseAbsence(target, evidence.Outcome, c.Sighting.ProvesAbsence)...), nil
}

// Resolve settles an open operation on a named person's word.
type Resolve struct {
	Outcome            OperationStatus `json:"outcome"`
	Reason             string          `json:"reason"`
	ProcessorReference string          `json:"processor_reference,omitzero"`

	Target   OperationID `json:"-"`
	Sighting Sighting    `json:"-"`
}

// Scope implements Keyed.
func (Resolve) Scope() Scope { return ScopeResolution }

// Validate implements Keyed.
func (c Resolve) Validate() error {
	if c.Outcome != Succeeded && c.Outcome != Failed {
		return Invalid("outcome", "must be %s or %s", Succeeded, Failed)
	}
	return cmp.Or(validateReason(c.Reason), validateReference("processor_reference", c.ProcessorReference))
}

func (c Resolve) fields(f fields) fields {
	return f.text("target", string(c.Target[:])).text("outcome", string(c.Outcome)).
		text("reason", c.Reason).text("processor_reference", c.ProcessorReference)
}

func (c Resolve) decide(h *History, at Occasion) ([]MoneyFact, error) {
	operation, target, err := h.about(c.Target, OperationResolution, c.Reason, at)
	switch {
	case err != nil:
		return nil, err
	case !target.Status.Open():
		return refuse(operation, InvalidState, "the operation is already %s", target.Status)
	case target.sending(at.Now) || target.Attempts != c.Sighting.Attempts:
		return nil, ErrInProgress
	}

	seen := c.Sighting.evidence()
	if c.contradicts(target) {
		refused := refusal(operation, ContradictsProcessor, "the processor's answer for the operation is %s", seen.Verdict)
		return append([]MoneyFact{refused}, h.report(*target, seen, at)...), nil
	}
	facts := []MoneyFact{recorded(operation, &seen)}
	if seen.Verdict.final() && (seen.Verdict != Done || target.matches(seen.Outcome)) {
		return append(facts, h.report(*target, seen, at)...), nil
	}
	return append(facts, c.impose(h, target, at)...), nil
}

func (c Resolve) contradicts(target *Tracked) bool {
	switch verdict := c.Sighting.Outcome.Verdict; {
	case verdict == InProgress || verdict == AwaitsCustomer:
		return true
	case c.Outcome == Failed:
		return verdict == Done
	default:
		return verdict == Declined || verdict == Undone || target.Unsent() || (verdict == NotFound && c.Sighting.ProvesAbsence)
	}
}

// impose ends the target as the operator says. The processor goes on being asked, in case it knows better.
func (c Resolve) impose(h *History, target *Tracked, at Occasion) []MoneyFact {
	word := &Evidence{Source: FromOperator, Outcome: Outcome{Verdict: Done, Reference: c.ProcessorReference, Reason: c.Reason}}
	var facts []MoneyFact
	if c.Outcome == Succeeded {
		facts = h.complete(target.Progress, word, at)
	} else {
		word.Verdict = Declined
		facts = []MoneyFact{h.fail(target.Progress, word)}
	}
	if !target.Unsent() {
		facts[len(facts)-1].Common().Operation.NextAttemptAt = at.Policy.Next(at.Now, 1, target.ID)
	}
	return facts
}

// Reverse is a client's report that a refund or a payout on an external processor has come back.
type Reverse struct {
	Reason             string `json:"reason,omitzero"`
	ProcessorReference string `json:"processor_reference,omitzero"`

	Target OperationID `json:"-"`
}

// Scope implements Keyed.
func (Reverse) Scope() Scope { return ScopeReversal }

// Validate implements Keyed.
func (c Reverse) Validate() error {
	return cmp.Or(validateProse("reason", c.Reason, MaxProseCharacters), validateReference("processor_reference", c.ProcessorReference))
}

func (c Reverse) fields(f fields) fields {
	return f.text("target", string(c.Target[:])).text("reason", c.Reason).text("processor_reference", c.ProcessorReference)
}

func (c Reverse) decide(h *History, at Occasion) ([]MoneyFact, error) {
	operation, target, err := h.about(c.Target, OperationReversal, c.Reason, at)
	operation.ProcessorReference = c.ProcessorReference
	switch {
	case err != nil:
		return nil, err
	case target.Recovery != nil:
		return refuse(operation, InvalidState, "the processor %s reports its own reversals", target.Processor)
	case !target.Type.paysOut() || target.Status != Succeeded:
		return refuse(operation, InvalidState, "only a refund or a payout that succeeded can be reversed, and this %s is %s", target.Type, target.Status)
	}
	word := &Evidence{Source: FromOperator, Outcome: Outcome{Verdict: Undone, Reason: c.Reason}}
	return []MoneyFact{recorded(operation, nil), h.reverse(target.Progress, word)}, nil
}
