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
	line, waiting := fact.Line.Line, h.awaiting(fact.Line.Line)
	if i := slices.IndexFunc(waiting, func(m disputeMovement) bool { return h.mayHoldFee(line, m) }); i >= 0 {
		fact.Line.Result, facts = LineDiscrepant, append(facts, h.raiseDoubleFee(waiting[i], line)...)
	}
	return facts, nil
}

// settleFee books a fee with the payment that it names, unless it may be one that a dispute has booked.
func (h *History) settleFee(fact *LineImported) ([]MoneyFact, error) {
	line := fact.Line.Line
	if !h.Payment.Exists() || h.sharesID(line) {
		return nil, ErrStandsAlone
	}
	postings, recorded := fact.Line.Processor.charge(-line.Net, line.Currency), h.unshownFees()
	i := slices.IndexFunc(recorded, func(m disputeMovement) bool {
		return m.hasFee(line) || h.mayHoldFee(line, m) && !slices.ContainsFunc(h.lines, func(l keptLine) bool { return m.hasFee(l.Line) })
	})
	if i < 0 {
		fact.Line.Result, fact.Postings = LineBooked, postings
		return nil, nil
	}
	fact.Line.Result = LineDiscrepant
	return h.raise(Discrepancy{
		Kind: SettledTwice, Detail: "this line may be a dispute's fee that is booked already; if it is another fee, post it",
		InLedger: recorded[i].feeSide(), AtProcessor: line.feeSide(), Proposed: postings,
	}), nil
}

// sharesID reports a line whose ID is what its processor, when asked, calls the same movement.
func (h *History) sharesID(l Line) bool { return h.Payment.Remote && !l.knownByContent() }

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

// mayHoldFee reports whether one of the payment's lines may hold a movement's fee. Any charge
// may, whatever its amount, except one that came with the sale and shows no sign of the dispute.
func (h *History) mayHoldFee(l Line, m disputeMovement) bool {
	if l.Kind != LineFee {
		return m.Amount == 0 && l.Kind == LineDispute && l.Gross != 0 && l.Fee > 0
	}
	named := m.dispute == l.Reference || m.dispute == l.Parent
	withSale := slices.ContainsFunc(h.lines, func(sale keptLine) bool { return sale.Kind == LinePayment && sale.EffectiveAt.Equal(l.EffectiveAt) })
	return m.Fee != 0 && l.Net < 0 && (named || m.hasFee(l) || !withSale)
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
// line's ID. A processor that can be asked will report it under that ID, so its line without one must wait.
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

	dispute, ours, booked := h.movementOf(line)
	if !booked && h.Payment.Remote && line.knownByContent() {
		return nil, ErrStandsAlone
	} else if !booked {
		fact.Line.Movement = theirs.ID
		facts, err := h.disputeReport(line, theirs, currency).decide(h, at)
		if err != nil {
			return nil, ErrStandsAlone
		}
		filed, waiting := disputeMovement{Movement: theirs, currency: currency}, h.awaiting(line)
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

// movementOf finds a line's movement by its ID. If the two share none, one of the same amount that no line has settled will do.
func (h *History) movementOf(l Line) (dispute bookedDispute, ours Movement, booked bool) {
	for _, d := range h.disputes {
		for _, movement := range d.movements {
			if movement.ID == l.ID {
				return d, movement, true
			}
		}
	}
	amount, currency := l.moved()
	for _, waiting := range h.awaiting(l) {
		if waiting.Amount == amount && waiting.currency == currency {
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
