package domain

import (
	"cmp"
	"slices"
	"strconv"
)

// Limits on disputes. With MaxAmount they keep a payment's totals within 64 bits.
const (
	MaxDisputes  = 20
	MaxMovements = 100
)

type bookedDispute struct {
	Dispute
	movements []Movement
}

func (h *History) dispute(reference string) (booked bookedDispute, index int) {
	index = slices.IndexFunc(h.disputes, func(d bookedDispute) bool { return d.Reference == reference })
	if index >= 0 {
		booked = h.disputes[index]
	}
	return booked, index
}

func (h *History) book(change *DisputeChange) {
	booked, index := h.dispute(change.Dispute.Reference)
	booked = bookedDispute{change.Dispute, slices.Concat(booked.movements, change.Movements)}
	if index < 0 {
		h.disputes = append(h.disputes, booked)
	} else {
		h.disputes[index] = booked
	}
}

func (r DisputeReport) validate() error {
	if !slices.Contains(DisputeStatuses, r.Status) {
		return Invalid("status", "must be one of %v", DisputeStatuses)
	}
	if len(r.Movements) > MaxMovements {
		return Invalid("movements", "must be at most %d", MaxMovements)
	}
	for i, movement := range r.Movements {
		field := "movements." + strconv.Itoa(i)
		switch {
		case max(movement.Amount, movement.Fee) > MaxAmount || min(movement.Amount, movement.Fee) < -MaxAmount:
			return Invalid(field, "must have an amount and a fee within ±%d", MaxAmount)
		case slices.ContainsFunc(r.Movements[:i], func(m Movement) bool { return m.ID == movement.ID }):
			return Invalid(field+".id", "is given more than once")
		}
		if err := cmp.Or(required(field+".id", movement.ID), validateReference(field+".id", movement.ID)); err != nil {
			return err
		}
	}
	return cmp.Or(required("reference", r.Reference), validateReference("reference", r.Reference))
}

// A dispute is a processor's fact, so no balance or limit on refunds can refuse it.
func (r DisputeReport) decide(h *History, _ Occasion) ([]MoneyFact, error) {
	booked, index := h.dispute(r.Reference)
	currency := cmp.Or(r.Currency.Canonical(), booked.Currency, h.Payment.Currency)
	switch err := r.validate(); {
	case err != nil:
		return nil, err
	case len(booked.movements) > 0 && currency != booked.Currency:
		return nil, Invalid("currency", "must be %s, as in the dispute's earlier movements", booked.Currency)
	case currency != h.Payment.Currency && !currency.InUse():
		return nil, currency.checkInUse()
	}
	fresh, facts := h.sift(booked, r, currency)
	switch {
	case index < 0 && len(h.disputes) >= MaxDisputes:
		return nil, Invalid("reference", "would be more than %d disputes on one payment", MaxDisputes)
	case len(booked.movements)+len(fresh) > MaxMovements:
		return nil, Invalid("movements", "must be at most %d", MaxMovements)
	case len(fresh) == 0 && r.Status.rank() <= booked.Status.rank():
		return facts, nil // nothing new, or older news
	}

	change := h.disputeChange(booked.Dispute, r, currency, fresh)
	return slices.Concat([]MoneyFact{change.fact(booked.Status)}, facts, h.raiseExcess(change)), nil
}

// sift returns the movements that are not booked yet, and a discrepancy for each that is booked otherwise.
func (h *History) sift(booked bookedDispute, r DisputeReport, currency Currency) (fresh []Movement, discrepancies []MoneyFact) {
	for _, theirs := range r.Movements {
		i := slices.IndexFunc(booked.movements, func(m Movement) bool { return m.ID == theirs.ID })
		if i < 0 {
			fresh = append(fresh, theirs)
		} else if ours := booked.movements[i]; ours != theirs {
			discrepancies = append(discrepancies, h.raise(Discrepancy{
				Kind: AmountDiffers, Detail: "a dispute's movement, net of its fee, is no longer what was booked",
				InLedger:    Side{Amount: ours.Amount - ours.Fee, Currency: currency, Reference: ours.ID},
				AtProcessor: Side{Amount: theirs.Amount - theirs.Fee, Currency: currency, Reference: theirs.ID},
				Proposed:    h.movementPostings(Movement{Amount: theirs.Amount - ours.Amount, Fee: theirs.Fee - ours.Fee}, currency),
			})...)
		}
	}
	return fresh, discrepancies
}

func (h *History) disputeChange(dispute Dispute, r DisputeReport, currency Currency, fresh []Movement) DisputeChange {
	dispute.ID = deriveID(string(h.Payment.ID[:]), "dispute", r.Reference)
	dispute.Reference, dispute.Status, dispute.Currency = r.Reference, r.Status, currency
	change := DisputeChange{Dispute: dispute, Movements: fresh}
	for _, movement := range fresh {
		change.Dispute.Withdrawn -= movement.Amount
		change.Dispute.Fees += movement.Fee
		change.Postings = append(change.Postings, h.movementPostings(movement, currency)...)
	}
	return change
}

func (h *History) movementPostings(movement Movement, currency Currency) []Posting {
	processor := h.Payment.Processor
	return append(move(processor.Account(), h.Payment.Account, movement.Amount, currency),
		move(processor.Fees(), processor.Account(), movement.Fee, currency)...)
}

func (c DisputeChange) fact(before DisputeStatus) MoneyFact {
	switch status := c.Dispute.Status; {
	case status == DisputeWon && before != status:
		return &DisputeEndedWon{c}
	case status == DisputeLost && before != status:
		return &DisputeEndedLost{c}
	case before == "":
		return &DisputeOpened{c}
	default:
		return &DisputeUpdated{c}
	}
}

// raiseExcess flags a withdrawal after which more has gone out than ever came in. It is booked all the same.
func (h *History) raiseExcess(change DisputeChange) []MoneyFact {
	p, taken := h.Payment, withdrawn(change.Movements)
	if taken <= p.Refundable+h.incoming() || change.Dispute.Currency != p.Currency {
		return nil
	}
	return h.raise(Discrepancy{
		Kind: DisputeExceeds, Detail: "a dispute withdrew more than was left of the payment",
		InLedger:    Side{Status: "refundable", Amount: p.Refundable, Currency: p.Currency},
		AtProcessor: Side{string(change.Dispute.Status), change.Dispute.Withdrawn, p.Currency, change.Dispute.Reference},
	})
}

// rank orders statuses as a dispute passes through them, so that a late report cannot turn one back.
func (s DisputeStatus) rank() int {
	return slices.Index([]DisputeStatus{DisputeInquiry, DisputeClosed, DisputeOpen, DisputeLost, DisputeWon}, s)
}

// RecordDispute is a client's report of a dispute on an external processor.
type RecordDispute struct{ DisputeReport }

// Scope implements Keyed.
func (RecordDispute) Scope() Scope { return ScopeDispute }

// Validate implements Keyed.
func (c RecordDispute) Validate() error {
	for i, movement := range c.Movements {
		if field := "movements." + strconv.Itoa(i); movement.Fee < 0 {
			return Invalid(field+".fee", "must not be negative")
		} else if movement.Amount == 0 && movement.Fee == 0 {
			return Invalid(field+".amount", "is required, and negative for a withdrawal")
		} else if err := validateName(field+".id", movement.ID); err != nil {
			return err
		}
	}
	return c.validate()
}

func (c RecordDispute) fields(f fields) fields {
	f = f.text("reference", c.Reference).text("status", string(c.Status)).text("currency", string(c.Currency.Canonical()))
	for _, movement := range c.Movements {
		f = f.text("movement", movement.ID).number("amount", int64(movement.Amount)).number("fee", int64(movement.Fee))
	}
	return f
}

func (c RecordDispute) decide(h *History, at Occasion) ([]MoneyFact, error) {
	operation := h.operation(at, OperationDispute, 0, c.Reference)
	switch {
	case h.full():
		return refuseAsTooMany(operation)
	case h.Payment.Remote:
		return refuse(operation, InvalidState, "the processor %s reports its own disputes", h.Payment.Processor)
	}
	facts, err := h.recordDispute(c.DisputeReport, at)
	if err != nil {
		return nil, err
	}
	return append([]MoneyFact{recorded(operation, nil)}, facts...), nil
}
