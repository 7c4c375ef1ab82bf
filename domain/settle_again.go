package domain

import "slices"

// Stray is a line that was found missing in the ledger, and whose discrepancy is open.
// As a command it matches the line with what has been recorded since, or fails with ErrNotFound.
// The line's fee and conversion were booked when it was imported, so it posts only to take back a fee that has been booked since.
type Stray struct {
	// Of is the operation that imported the line.
	Of   OperationID
	Line ImportedLine
}

// Stray returns the line that an operation imported, if it is one.
func (h *History) Stray(id OperationID) (Stray, bool) {
	if line := h.Line(id); line != nil {
		stray := Stray{id, *line}
		return stray, len(stray.missing(h)) > 0
	}
	return Stray{}, false
}

func (c Stray) decide(h *History, at Occasion) ([]MoneyFact, error) {
	kept := slices.IndexFunc(h.lines, func(l keptLine) bool { return l.own == c.Of })
	switch {
	case kept >= 0 && (h.lines[kept].target != OperationID{} || h.lines[kept].Movement != ""):
		return nil, nil // it has been matched, and only its discrepancy is left to close
	case h.Route().Processor != c.Line.Processor || len(h.lines) >= maxLines:
		return nil, ErrNotFound
	}
	again := &LineImported{Step: Step{Operation: Progress{ID: c.Of}}, Line: c.Line}
	again.Line.Result = LineMatched
	rebooked := h.rebookedFee(c.Line)
	following, err := h.settleAgain(again, rebooked, at)
	if err != nil {
		return nil, ErrNotFound
	}
	for _, consequence := range following {
		consequence.Common().EffectiveAt = c.Line.EffectiveAt
	}
	found := &LineAssigned{Of: c.Of, Line: again.Line, Found: true, Settles: again.Operation.Target}
	if rebooked != 0 {
		found.Postings, found.EffectiveAt = c.Line.Processor.charge(-rebooked, c.Line.Currency), c.Line.EffectiveAt
	}
	return append([]MoneyFact{found}, following...), nil
}

// rebookedFee is a line's fee if its dispute's movement, or a copy of the line, has since brought the same one, and otherwise 0.
func (h *History) rebookedFee(l ImportedLine) Amount {
	var rebooked bool
	if operation := h.operationOf(l.Line); operation != nil {
		rebooked = h.settled(operation.ID, l.Kind.reverses()) && h.hasCopyOf(l)
	} else if l.Kind == LineDispute && l.OriginalCurrency == "" {
		dispute, ours, booked := h.movementOf(l.Line)
		rebooked = booked && dispute.Currency == l.Currency && ours.Fee == l.Fee
	}
	if !rebooked {
		return 0
	}
	return l.Fee
}

func (h *History) settleAgain(fact *LineImported, rebookedFee Amount, at Occasion) ([]MoneyFact, error) {
	if fact.Line.Kind == LineDispute && h.Payment.Exists() {
		return h.settleDispute(fact, rebookedFee, at)
	} else if operation := h.operationOf(fact.Line.Line); operation != nil {
		fact.Postings = fact.Line.Processor.charge(rebookedFee, fact.Line.Currency) // to be proposed, in case the line is no copy
		return h.matchLine(fact, operation, at), nil
	}
	return nil, ErrNotFound
}

// CloseStray closes the discrepancy of a line that has been matched, in the stream into which the line was imported.
// It fails with ErrNotFound if that is closed already.
type CloseStray struct {
	Stray
	// In is the payment or payout in which it was.
	In Subject
}

func (c CloseStray) decide(h *History, _ Occasion) (facts []MoneyFact, _ error) {
	for _, id := range c.missing(h) {
		facts = append(facts, &DiscrepancyResolved{Resolution: Resolution{id, "explained by what has since been recorded in " + c.In.String(), c.Of}})
	}
	if len(facts) == 0 {
		return nil, ErrNotFound
	}
	return facts, nil
}

// missing returns the open discrepancies that say that the line is missing in the ledger.
func (c Stray) missing(h *History) (ids []DiscrepancyID) {
	for _, d := range h.open {
		if d.Kind == MissingInLedger && (h.Subject == c.Of.Subject() || d.AtProcessor.Reference == c.Line.ID) {
			ids = append(ids, d.ID)
		}
	}
	return ids
}
