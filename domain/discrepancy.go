package domain

import (
	"fmt"
	"slices"
	"strconv"
)

// maxDiscrepancies keeps a processor that says something new every time from filling a payment's stream.
const maxDiscrepancies = 1000

// DiscrepancyKind is the way in which the ledger and a processor disagree.
type DiscrepancyKind string

// The kinds of discrepancy.
const (
	AmountDiffers   DiscrepancyKind = "amount_differs"
	CurrencyDiffers DiscrepancyKind = "currency_differs"
	StatusDiffers   DiscrepancyKind = "status_differs"
	MissingInLedger DiscrepancyKind = "missing_in_ledger"
	DisputeExceeds  DiscrepancyKind = "dispute_exceeds_captured"

	OverdueAtProcessor DiscrepancyKind = "overdue_at_processor"
	SettledTwice       DiscrepancyKind = "settled_twice"
	UnexplainedLine    DiscrepancyKind = "unexplained_line"
	PossibleDuplicate  DiscrepancyKind = "possible_duplicate"
)

// DiscrepancyKinds lists every DiscrepancyKind.
var DiscrepancyKinds = []DiscrepancyKind{
	AmountDiffers, CurrencyDiffers, StatusDiffers, MissingInLedger, DisputeExceeds,
	OverdueAtProcessor, SettledTwice, UnexplainedLine, PossibleDuplicate,
}

// Side is what one party has on its books.
type Side struct {
	Status    string   `json:"status,omitzero"`
	Amount    Amount   `json:"amount"`
	Currency  Currency `json:"currency,omitzero"`
	Reference string   `json:"reference,omitzero"`
}

// Discrepancy is a processor's fact that the ledger keeps for a person to judge, and never applies by itself.
type Discrepancy struct {
	ID          DiscrepancyID   `json:"id"`
	Kind        DiscrepancyKind `json:"kind"`
	Detail      string          `json:"detail"`
	Processor   Processor       `json:"processor"`
	Operation   OperationID     `json:"operation_id,omitzero"`
	InLedger    Side            `json:"in_ledger"`
	AtProcessor Side            `json:"at_processor"`
	// Proposed would make the ledger agree with the processor.
	Proposed []Posting `json:"proposed_postings"`
}

// DiscrepancyRaised keeps a discrepancy, once.
type DiscrepancyRaised struct {
	Step
	Discrepancy Discrepancy `json:"discrepancy"`
}

// Type implements Fact.
func (*DiscrepancyRaised) Type() EventType { return "discrepancy.raised" }

// identify names a discrepancy after what the processor said, so that saying it again adds nothing.
func (h *History) identify(d Discrepancy) DiscrepancyID {
	theirs := d.AtProcessor
	return deriveID(string(h.Subject.Stream[:]), string(d.Kind), string(d.Operation[:]),
		theirs.Reference, strconv.FormatInt(int64(theirs.Amount), 10), string(theirs.Currency))
}

func (h *History) raised(d Discrepancy) bool { return slices.Contains(h.discrepancies, h.identify(d)) }

func (h *History) raise(d Discrepancy) []MoneyFact {
	d.ID, d.Processor = h.identify(d), h.Route().Processor
	if h.raised(d) || len(h.discrepancies) >= maxDiscrepancies {
		return nil
	}
	return []MoneyFact{&DiscrepancyRaised{Discrepancy: d}}
}

// raisedOnce drops a discrepancy that one decision has come upon twice, which no read model could hold.
func raisedOnce(facts []MoneyFact) []MoneyFact {
	var seen []DiscrepancyID
	return slices.DeleteFunc(facts, func(fact MoneyFact) bool {
		raised, ok := fact.(*DiscrepancyRaised)
		if !ok {
			return false
		}
		again := slices.Contains(seen, raised.Discrepancy.ID)
		seen = append(seen, raised.Discrepancy.ID)
		return again
	})
}

func disagreement(kind DiscrepancyKind, detail string, operation Progress, outcome Outcome) Discrepancy {
	return Discrepancy{
		Kind: kind, Detail: fmt.Sprintf(detail, operation.Type), Operation: operation.ID,
		InLedger:    operation.side(),
		AtProcessor: Side{string(outcome.Verdict), outcome.Amount, outcome.Currency, outcome.Reference},
	}
}

// effectOf is what the books would show if the operation were as the processor says.
func (h *History) effectOf(operation Progress, outcome Outcome) []Posting {
	if outcome.Amount.validate("") != nil || !outcome.Currency.InUse() {
		return nil
	}
	operation.Currency = outcome.Currency
	return h.effect(operation, outcome.Amount)
}

// raiseMismatch proposes postings for the time when the operation is booked as it was asked for.
func (h *History) raiseMismatch(operation Progress, outcome Outcome) []MoneyFact {
	d := disagreement(AmountDiffers, "the processor carried out the %s for another amount", operation, outcome)
	if outcome.Currency != operation.Currency {
		d = disagreement(CurrencyDiffers, "the processor carried out the %s in another currency", operation, outcome)
		d.Proposed = append(h.effect(operation, -operation.Amount), h.effectOf(operation, outcome)...)
	} else if outcome.Amount.validate("") == nil {
		d.Proposed = h.effect(operation, outcome.Amount-operation.Amount)
	}
	return h.raise(d)
}

func (h *History) raiseContradiction(operation Progress, outcome Outcome) []MoneyFact {
	if operation.Status == Succeeded {
		d := disagreement(StatusDiffers, "the ledger has the %s as succeeded, and the processor does not", operation, outcome)
		d.Proposed = h.effect(operation, -operation.Amount)
		return h.raise(d)
	}
	d := disagreement(StatusDiffers, "the ledger has the %s as failed, and the processor has carried it out", operation, outcome)
	d.Proposed = h.effectOf(operation, outcome)
	return h.raise(d)
}

// raiseAbsence flags a success that rests on an operator's word alone, and that the processor has certainly never seen.
func (h *History) raiseAbsence(operation *Tracked, outcome Outcome, certain bool) []MoneyFact {
	if !certain || outcome.Verdict != NotFound || operation.Status != Succeeded || operation.acknowledged {
		return nil
	}
	return h.raiseContradiction(operation.Progress, outcome.Storable())
}

func (h *History) unbookedRefund(operation Progress, outcome Outcome) Discrepancy {
	d := disagreement(MissingInLedger, "a %s that was made at the processor does not fit the payment", operation, outcome)
	d.Operation, d.AtProcessor.Reference = OperationID{}, operation.ProcessorReference
	d.InLedger = Side{Status: "refundable", Amount: h.Payment.Refundable, Currency: h.Payment.Currency}
	d.Proposed = h.effectOf(operation, outcome)
	return d
}
