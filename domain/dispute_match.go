package domain

import (
	"cmp"
	"slices"
)

// MovementMatch says that a movement which a client has recorded is one that a settlement line had booked.
type MovementMatch struct {
	// Reference and ID are the client's, for the dispute and for the movement.
	Reference string `json:"reference"`
	ID        string `json:"id"`
	Line      string `json:"line_id"`
}

// disputeMovement is a movement with its dispute's reference and currency.
type disputeMovement struct {
	Movement
	dispute  string
	currency Currency
}

func (m disputeMovement) side() Side { return Side{"", m.Amount, m.currency, m.ID} }

func (m disputeMovement) feeSide() Side { return Side{"fee", m.Fee, m.currency, m.ID} }

func (l Line) feeSide() Side {
	if l.Kind == LineFee {
		l.Fee = -l.Net
	}
	return Side{"fee", l.Fee, l.Currency, l.ID}
}

func (m disputeMovement) goesLike(other disputeMovement) bool {
	return cmp.Compare(m.Amount, 0) == cmp.Compare(other.Amount, 0)
}

// noteDispute keeps the movements that lines have booked, and the client's names for them.
func (r *reconciliation) noteDispute(change *DisputeChange) {
	r.matches = append(slices.Clip(r.matches), change.Matches...)
	for _, movement := range change.Movements {
		i := slices.IndexFunc(r.lines, func(l keptLine) bool { return l.ID == movement.ID && l.Movement == movement.ID })
		if i < 0 {
			continue
		} else if line := r.lines[i]; line.Currency == change.Dispute.Currency {
			movement.Fee = line.Fee // a stray line has booked it apart from the movement
		}
		r.filed = append(slices.Clip(r.filed), disputeMovement{movement, change.Dispute.Reference, change.Dispute.Currency})
	}
}

func (r *reconciliation) filedBy(line string) disputeMovement {
	if i := slices.IndexFunc(r.filed, func(m disputeMovement) bool { return m.ID == line }); i >= 0 {
		return r.filed[i]
	}
	return disputeMovement{}
}

// unclaimed returns the movements that lines have booked, and that none of the matches is for.
func (r *reconciliation) unclaimed(matches []MovementMatch) []disputeMovement {
	return slices.DeleteFunc(slices.Clone(r.filed), func(m disputeMovement) bool {
		return slices.ContainsFunc(matches, func(match MovementMatch) bool { return match.Line == m.ID })
	})
}

// disputeOf finds a client's dispute by its reference, or else by a movement that a line booked under another.
func (h *History) disputeOf(reference string, matches []MovementMatch) bookedDispute {
	booked, index := h.dispute(reference)
	if i := slices.IndexFunc(matches, func(m MovementMatch) bool { return m.Reference == reference }); index < 0 && i >= 0 {
		booked, _ = h.dispute(h.filedBy(matches[i].Line).dispute)
	}
	return booked
}

func lineOf(matches []MovementMatch, reference, id string) string {
	if i := slices.IndexFunc(matches, func(m MovementMatch) bool { return m.Reference == reference && m.ID == id }); i >= 0 {
		return matches[i].Line
	}
	return ""
}

func (d bookedDispute) has(id string) bool {
	return slices.ContainsFunc(d.movements, func(m Movement) bool { return m.ID == id })
}

// match returns the earlier matches and then a report's. The surest go first: by ID, by amount in the same dispute, by amount.
func (h *History) match(r DisputeReport, own bookedDispute, currency Currency) []MovementMatch {
	matches := slices.Clip(h.matches)
	alike := func(m Movement, filed disputeMovement) bool {
		return !own.has(m.ID) && m.Amount == filed.Amount && currency == filed.currency
	}
	for _, same := range []func(Movement, disputeMovement) bool{
		func(m Movement, filed disputeMovement) bool { return m.ID == filed.ID },
		func(m Movement, filed disputeMovement) bool { return alike(m, filed) && filed.dispute == own.Reference },
		alike,
	} {
		free := h.unclaimed(matches)
		for _, m := range r.Movements {
			i := slices.IndexFunc(free, func(filed disputeMovement) bool { return same(m, filed) })
			if i >= 0 && lineOf(matches, r.Reference, m.ID) == "" {
				matches = append(matches, MovementMatch{r.Reference, m.ID, free[i].ID})
				free = slices.Delete(free, i, i+1)
			}
		}
	}
	return matches
}

// recordDispute books a client's report, less the movements that settlement lines have booked.
func (h *History) recordDispute(r DisputeReport, at Occasion) ([]MoneyFact, error) {
	own := h.disputeOf(r.Reference, h.matches)
	currency := cmp.Or(r.Currency.Canonical(), own.Currency, h.Payment.Currency)
	matches := h.match(r, own, currency)
	own = h.disputeOf(r.Reference, matches)

	rest, free := DisputeReport{Reference: cmp.Or(own.Reference, r.Reference), Status: r.Status, Currency: r.Currency}, h.unclaimed(matches)
	var doubts []MoneyFact
	for _, movement := range r.Movements {
		if line := lineOf(matches, r.Reference, movement.ID); line != "" {
			doubts = append(doubts, h.raiseUnlike(disputeMovement{movement, rest.Reference, currency}, h.filedBy(line))...)
			continue
		}
		rest.Movements = append(rest.Movements, movement)
		recorded := disputeMovement{movement, rest.Reference, currency}
		if own.has(movement.ID) {
			continue
		}
		if i := slices.IndexFunc(free, recorded.goesLike); i >= 0 {
			doubts = append(doubts, h.raiseDouble(recorded, free[i])...)
			free = slices.Delete(free, i, i+1)
		} else if i := slices.IndexFunc(h.lines, func(l keptLine) bool { return h.mayHoldFee(l.Line, recorded) }); i >= 0 {
			doubts = append(doubts, h.raiseDoubleFee(recorded, h.lines[i].Line)...)
		}
	}
	facts, err := rest.decide(h, at)
	if err != nil {
		return nil, err
	}
	return append(withMatches(facts, own.Dispute, matches[len(h.matches):]), doubts...), nil
}

// withMatches puts new matches on the fact that changes the dispute, or on one of their own.
func withMatches(facts []MoneyFact, dispute Dispute, matches []MovementMatch) []MoneyFact {
	if len(matches) == 0 {
		return facts
	}
	for _, fact := range facts {
		if changed, ok := fact.(DisputeFact); ok {
			changed.Change().Matches = matches
			return facts
		}
	}
	return append([]MoneyFact{&DisputeUpdated{DisputeChange{Dispute: dispute, Matches: matches}}}, facts...)
}

// raiseUnlike flags a client's figures for a movement that a line has booked with others. A client need not know the fee.
func (h *History) raiseUnlike(recorded, filed disputeMovement) []MoneyFact {
	if recorded.Fee = cmp.Or(recorded.Fee, filed.Fee); recorded.Amount == filed.Amount && recorded.Fee == filed.Fee {
		return nil
	}
	return h.raise(Discrepancy{
		Kind: AmountDiffers, Detail: "a dispute's movement is booked as its settlement line has it, and was then recorded with another amount or fee",
		InLedger:    Side{"recorded", recorded.Amount - recorded.Fee, recorded.currency, recorded.ID},
		AtProcessor: Side{"", filed.Amount - filed.Fee, filed.currency, filed.ID},
	})
}

// raiseDouble flags two movements that are both booked and may be one. If they are, the line is the better evidence.
func (h *History) raiseDouble(recorded, filed disputeMovement) []MoneyFact {
	return h.raise(Discrepancy{
		Kind: SettledTwice, Detail: "a dispute's recorded movement and a settlement line are both booked, and may be one in different amounts",
		InLedger: recorded.side(), AtProcessor: filed.side(),
		Proposed: h.movementPostings(Movement{Amount: -recorded.Amount, Fee: -recorded.Fee}, recorded.currency),
	})
}

// raiseDoubleFee flags a fee that the client and the file both have, one of them by itself.
func (h *History) raiseDoubleFee(recorded disputeMovement, l Line) []MoneyFact {
	return h.raise(Discrepancy{
		Kind: SettledTwice, Detail: "a dispute's recorded fee and a settlement line's are both booked, and may be one",
		InLedger: recorded.feeSide(), AtProcessor: l.feeSide(),
		Proposed: h.Payment.Processor.charge(-recorded.Fee, recorded.currency),
	})
}

// awaiting returns the movements that no line has settled, and that this one may be under another ID.
// A client's IDs may recur from one dispute to the next, so each line accounts for one movement only.
func (h *History) awaiting(line Line) (waiting []disputeMovement) {
	if h.sharesID(line) {
		return nil
	}
	for _, d := range h.disputes {
		for _, movement := range d.movements {
			waiting = append(waiting, disputeMovement{movement, d.Reference, d.Currency})
		}
	}
	for _, l := range h.lines {
		amount, _ := l.moved()
		i := slices.IndexFunc(waiting, func(m disputeMovement) bool { return m.ID == l.Movement && (m.ID == l.ID || m.Amount == amount) })
		if i >= 0 {
			waiting = slices.Delete(waiting, i, i+1)
		}
	}
	return waiting
}
