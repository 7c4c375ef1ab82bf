package domain

import (
	"cmp"
	"slices"
)

// settleOperation holds a line against the operation that it is about. The fee and the
// conversion are the processor's own doing, so they are booked whatever else is in doubt.
func (h *History) settleOperation(fact *LineImported, adopted bool, at Occasion) ([]MoneyFact, error) {
	line, processor := fact.Line.Line, fact.Line.Processor
	fact.Postings = append(processor.convert(line), processor.charge(line.Fee, line.Currency)...)
	operation := h.operationOf(line)
	switch {
	case operation != nil:
	case !h.Payment.Exists() || (line.Kind != LinePayment && !line.Kind.settles(OperationRefund)):
		return nil, ErrStandsAlone
	case line.Kind == LineRefund && line.Reference != "" && h.Payment.Remote && !adopted:
		return nil, ErrOutsideRefund
	default:
		return h.flag(fact, MissingInLedger, "the payment has no such "+string(line.Kind), Side{}), nil
	}
	return h.matchLine(fact, operation, at), nil
}

func (h *History) matchLine(fact *LineImported, operation *Tracked, at Occasion) []MoneyFact {
	fact.Operation.Target = operation.ID
	if h.settled(operation.ID, fact.Line.Kind.reverses()) {
		return h.flagSecond(fact, operation)
	}
	facts, agrees := h.weighLine(*operation, fact.Line.Line, at)
	if !agrees {
		fact.Line.Result = LineDiscrepant
	}
	return append(facts, h.explain(fact, agrees)...)
}

// flagSecond flags a second line for an operation. If it may be the first one again, its fee and conversion are only proposed.
func (h *History) flagSecond(fact *LineImported, operation *Tracked) []MoneyFact {
	facts := h.flag(fact, SettledTwice, "an earlier line has settled this "+string(operation.Type), operation.side())
	if h.hasCopyOf(fact.Line) && len(facts) > 0 {
		d := &facts[0].(*DiscrepancyRaised).Discrepancy
		d.Proposed, fact.Postings = append(d.Proposed, fact.Postings...), nil
	}
	return facts
}

// hasCopyOf reports whether another of the history's lines may be this one, as another download has it.
func (h *History) hasCopyOf(line ImportedLine) bool {
	return slices.ContainsFunc(h.lines, func(l keptLine) bool {
		return l.ID != line.ID && slices.Contains(line.Likenesses(), l.Likeness()) && !line.NamesAnother(l.Line)
	})
}

// weighLine takes a line as evidence, and reports whether the operation then agrees with it.
func (h *History) weighLine(operation Tracked, line Line, at Occasion) (facts []MoneyFact, agrees bool) {
	evidence := Evidence{Source: FromSettlement, Outcome: line.outcome()}
	evidence.Reference = cmp.Or(operation.ProcessorReference, line.Reference)
	if line.Kind == LinePayment {
		evidence.Reference = cmp.Or(operation.ProcessorReference, line.Parent, line.Reference)
	}
	switch agrees = operation.matches(evidence.Outcome); {
	case !agrees && evidence.Verdict == Undone:
		return h.raiseReturn(operation.Progress, evidence.Outcome), false
	case !agrees && operation.Status == Reversed:
		return h.raiseMismatch(operation.Progress, evidence.Outcome), false
	case operation.Status == Failed && evidence.Verdict == Done && !operation.undone && !h.settled(operation.ID, true):
		return h.raiseContradiction(operation.Progress, evidence.Outcome), false
	case operation.Status == Failed:
		return nil, agrees // the money went and came back
	}
	return h.report(operation, evidence, at), agrees
}

// raiseReturn flags money that came back in another amount than it went.
func (h *History) raiseReturn(operation Progress, outcome Outcome) []MoneyFact {
	d := disagreement(AmountDiffers, "the %s came back for another amount or in another currency", operation, outcome)
	if operation.Status == Succeeded {
		route := h.Route()
		d.Proposed = move(route.Processor.Account(), route.Account, outcome.Amount, outcome.Currency)
	}
	return h.raise(d)
}

// flag raises a discrepancy for a line none of whose amount is booked.
func (h *History) flag(fact *LineImported, kind DiscrepancyKind, detail string, inLedger Side) []MoneyFact {
	fact.Line.Result = LineDiscrepant
	line, route := fact.Line.Line, h.Route()
	amount, currency := line.moved()
	d := Discrepancy{
		Kind: kind, Detail: detail, Operation: fact.Operation.Target, InLedger: inLedger, AtProcessor: line.side(),
		Proposed: move(route.Processor.Account(), route.Account, amount, currency),
	}
	// A refund that could not be adopted has been flagged under its reference. Any other line is a movement of its own.
	if kind != MissingInLedger || line.Kind != LineRefund || !route.Remote || line.Reference == "" {
		d.AtProcessor.Reference = line.ID
	}
	return h.raise(d)
}

func (p Progress) side() Side {
	return Side{string(p.Status), p.Amount, p.Currency, p.ProcessorReference}
}

// operationOf returns the operation that fits a line best, the oldest of equals, or nil.
func (h *History) operationOf(line Line) (best *Tracked) {
	bestFit := 0
	for i := range h.operations {
		if fit := h.fit(&h.operations[i], line); fit > bestFit {
			best, bestFit = &h.operations[i], fit
		}
	}
	return best
}

// fit ranks an operation for a line, most telling point first. It is 0 if the line cannot be about it.
// Captures often share their payment's reference, so any of them will do. A refund that the
// line does not name must have its amount, and must not be known under another reference.
func (h *History) fit(operation *Tracked, line Line) int {
	if !line.Kind.settles(operation.Type) || operation.Status == Refused {
		return 0
	}
	var (
		ours       = line.Operation == operation.ID
		theirs     = line.Reference != "" && (line.Reference == operation.ProcessorReference || line.Reference == operation.Origin)
		free       = !h.settled(operation.ID, line.Kind.reverses())
		sameAmount = operation.matches(line.outcome())
		live       = operation.Status != Failed
		anonymous  = line.Reference == "" || operation.ProcessorReference == "" || line.Kind.reverses() && !h.Payment.Remote
		plausible  = anonymous && sameAmount && free && live
	)
	if operation.Type == OperationRefund && !ours && !theirs && !plausible {
		return 0
	}
	rank := 1
	for _, holds := range []bool{ours, theirs, live, free && sameAmount, sameAmount, free} {
		if rank *= 2; holds {
			rank++
		}
	}
	return rank
}

// Adoption is the command that books the refund of a line that ended in ErrOutsideRefund.
func (c Settle) Adoption() AdoptRefund {
	outcome := c.Line.outcome()
	outcome.Reference = c.Line.Reference
	return AdoptRefund{Origin: c.Line.Reference, Evidence: Evidence{Source: FromSettlement, Outcome: outcome}}
}
