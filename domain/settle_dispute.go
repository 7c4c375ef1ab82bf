package domain

import (
	"cmp"
	"slices"
)

// settleDispute is settleMovement, and flags a fee that the client may have recorded apart from its movement.
func (h *History) settleDispute(fact *LineImported, unbookedFee Amount, at Occasion) ([]MoneyFact, error) {
	facts, err := h.settleMovement(fact, unbookedFee, at)
	if err != nil {
		return nil, err
	}
	line, waiting := fact.Line.Line, h.awaitingLines()
	if i := slices.IndexFunc(waiting, func(m disputeMovement) bool { return m.mayBeFeeOf(line) }); i >= 0 {
		fact.Line.Result, facts = LineDiscrepant, append(facts, h.raiseDoubleFee(waiting[i], line)...)
	}
	return facts, nil
}

// settleFee books a fee with the payment that it names, where a client may record the same fee with a dispute.
func (h *History) settleFee(fact *LineImported) ([]MoneyFact, error) {
	if !h.Payment.Exists() || h.Payment.Remote {
		return nil, ErrStandsAlone
	}
	line := fact.Line.Line
	fact.Line.Result, fact.Postings = LineBooked, fact.Line.Processor.charge(-line.Net, line.Currency)
	recorded := h.unshownFees()
	i := slices.IndexFunc(recorded, func(m disputeMovement) bool { return m.hasFee(line) })
	if i < 0 {
		i = slices.IndexFunc(recorded, func(m disputeMovement) bool {
			return m.mayBeFeeOf(line) && !slices.ContainsFunc(h.lines, func(l keptLine) bool { return m.hasFee(l.Line) })
		})
	}
	if i < 0 {
		return nil, nil
	}
	fact.Line.Result = LineDiscrepant
	return h.raiseDoubleFee(recorded[i], line), nil
}

// unshownFees returns the movements that have a fee which their own line has not.
func (h *History) unshownFees() (recorded []disputeMovement) {
	for _, d := range h.disputes {
		for _, movement := range d.movements {
			if movement.Fee != 0 && !slices.ContainsFunc(h.lines, func(l keptLine) bool { return l.Movement == movement.ID && l.Fee != 0 }) {
				recorded = append(recorded, disputeMovement{movement, d.Reference, d.Currency})
			}
		}
	}
	return recorded
}

// hasFee reports a fee line for exactly the movement's fee.
func (m disputeMovement) hasFee(l Line) bool {
	return l.Kind == LineFee && m.Fee == -l.Net && m.currency == l.Currency
}

// mayBeFeeOf reports whether one of the payment's lines may hold the movement's fee. A fee line for less than
// half of it is taken for one of the small fees that any payment has, unless it names the dispute.
func (m disputeMovement) mayBeFeeOf(l Line) bool {
	if l.Kind != LineFee {
		return m.Amount == 0 && l.Kind == LineDispute && l.Gross != 0 && l.Fee > 0
	}
	named := m.dispute == l.Reference || m.dispute == l.Parent
	return m.Fee != 0 && l.Net < 0 && (named || m.currency != l.Currency || -2*l.Net >= m.Fee)
}

// DoubledFee is a read model's finding that a fee line which names nothing has the amount of a dispute's fees.
type DoubledFee struct {
	Subject Subject
	Dispute string
	Line    Line
}

func (c DoubledFee) decide(h *History, _ Occasion) ([]MoneyFact, error) {
	d, _ := h.dispute(c.Dispute)
	recorded := disputeMovement{Movement{ID: d.Reference, Fee: d.Fees}, d.Reference, d.Currency}
	if recorded.hasFee(c.Line) && len(h.unshownFees()) > 0 {
		if facts := h.raiseDoubleFee(recorded, c.Line); len(facts) > 0 {
			return facts, nil
		}
	}
	return nil, ErrNotFound
}

// settleMovement matches a line with the dispute's movement that is booked already, or books it under the
// line's ID, which is what the processor will call it when it is asked.
func (h *History) settleMovement(fact *LineImported, unbookedFee Amount, at Occasion) ([]MoneyFact, error) {
	line, processor := fact.Line.Line, fact.Line.Processor
	if h.Payment.Remote {
		line.OriginalCurrency = "" // its answers give movements in the currency of settlement
	}
	amount, currency := line.moved()
	theirs := Movement{ID: line.ID, Amount: amount}
	if currency == line.Currency {
		theirs.Fee = unbookedFee
	}
	fact.Postings = append(processor.convert(line), processor.charge(unbookedFee-theirs.Fee, line.Currency)...)

	dispute, ours, booked := h.movementOf(theirs, currency)
	if !booked {
		fact.Line.Movement = theirs.ID
		facts, err := h.disputeReport(line, theirs, currency).decide(h, at)
		if err != nil {
			return nil, ErrStandsAlone
		}
		filed, waiting := disputeMovement{Movement: theirs, currency: currency}, h.awaitingLines()
		if i := slices.IndexFunc(waiting, filed.goesLike); i >= 0 {
			fact.Line.Result, facts = LineDiscrepant, append(facts, h.raiseDouble(waiting[i], filed)...)
		}
		return facts, nil
	}
	fact.Line.Movement, theirs.ID = ours.ID, ours.ID
	if ours.Fee == 0 {
		fact.Postings, theirs.Fee = append(fact.Postings, processor.charge(theirs.Fee, currency)...), 0
	}
	if dispute.Currency != currency {
		return h.flag(fact, CurrencyDiffers, "a dispute's movement was booked in another currency", Side{"", ours.Amount, dispute.Currency, ours.ID}), nil
	} else if ours != theirs {
		fact.Line.Result = LineDiscrepant
	}
	_, discrepancies := h.sift(dispute, DisputeReport{Movements: []Movement{theirs}}, currency)
	return discrepancies, nil
}

// movementOf finds a movement by its ID. Where a client records the disputes the IDs are
// the client's, so one of the same amount that no line has settled will do.
func (h *History) movementOf(theirs Movement, currency Currency) (dispute bookedDispute, ours Movement, booked bool) {
	for _, d := range h.disputes {
		for _, movement := range d.movements {
			if movement.ID == theirs.ID {
				return d, movement, true
			}
		}
	}
	for _, waiting := range h.awaitingLines() {
		if waiting.Amount == theirs.Amount && waiting.currency == currency {
			dispute, _ = h.dispute(waiting.dispute)
			return dispute, waiting.Movement, true
		}
	}
	return dispute, ours, false
}

// disputeReport is the least that a movement shows of its dispute. Where nobody can
// be asked, money that comes back under a new reference wins the latest dispute.
func (h *History) disputeReport(line Line, movement Movement, currency Currency) DisputeReport {
	known, index := h.dispute(cmp.Or(line.Reference, line.ID))
	wins := movement.Amount > 0 && !h.Payment.Remote
	if index < 0 && wins && len(h.disputes) > 0 {
		known = h.disputes[len(h.disputes)-1]
	}
	report := DisputeReport{cmp.Or(known.Reference, line.Reference, line.ID), known.Status, currency, []Movement{movement}}
	if wins {
		report.Status = DisputeWon
	} else if known.Status.rank() < DisputeOpen.rank() {
		report.Status = DisputeOpen
	}
	return report
}
