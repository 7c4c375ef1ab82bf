package domain

import "slices"

// Assign gives an imported line its bank payout, unless it has one.
type Assign struct {
	Line  OperationID
	Batch string
}

func (c Assign) decide(h *History, _ Occasion) ([]MoneyFact, error) {
	line := h.Line(c.Line)
	if line == nil {
		return nil, ErrNotFound
	} else if line.Batch != "" {
		return nil, nil
	}
	line.Batch = c.Batch
	return []MoneyFact{&LineAssigned{Of: c.Line, Line: *line}}, nil
}

// keptLine is a line with its own operation and the one that it settles.
type keptLine struct {
	ImportedLine
	own, target OperationID
}

// reconciliation is the part of a history that settlement files and discrepancies make.
// Clones share its slices, so they are never changed in place.
type reconciliation struct {
	lines []keptLine
	open  []Discrepancy
	// filed are the disputes' movements that lines have booked.
	filed   []disputeMovement
	matches []MovementMatch
}

func (r *reconciliation) note(fact MoneyFact) {
	switch fact := fact.(type) {
	case *LineImported:
		r.lines = append(slices.Clip(r.lines), keptLine{fact.Line, fact.Operation.ID, fact.Operation.Target})
	case *LineAssigned:
		r.noteAssigned(fact)
	case DisputeFact:
		r.noteDispute(fact.Change())
	case *DiscrepancyRaised:
		r.open = append(slices.Clip(r.open), fact.Discrepancy)
	case *DiscrepancyResolved:
		r.open = slices.DeleteFunc(slices.Clone(r.open), func(d Discrepancy) bool { return d.ID == fact.Resolution.Discrepancy })
	}
}

func (r *reconciliation) noteAssigned(fact *LineAssigned) {
	r.lines = slices.Clone(r.lines)
	i := slices.IndexFunc(r.lines, func(l keptLine) bool { return l.own == fact.Of })
	if i < 0 { // it was imported into a stream of its own
		i, r.lines = len(r.lines), append(r.lines, keptLine{own: fact.Of})
	}
	if r.lines[i].ImportedLine = fact.Line; fact.Found {
		r.lines[i].target = fact.Settles
	}
}

// Line returns a copy of the line that an operation imported, or nil.
func (r *reconciliation) Line(id OperationID) *ImportedLine {
	for _, line := range r.lines {
		if line.own == id {
			return &line.ImportedLine
		}
	}
	return nil
}

// settled reports whether a file has shown an operation's money going, or else its coming back.
func (r *reconciliation) settled(id OperationID, back bool) bool {
	return slices.ContainsFunc(r.lines, func(l keptLine) bool { return l.target == id && l.Kind.reverses() == back })
}
