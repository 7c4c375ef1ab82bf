package domain

import (
	"slices"
	"time"
)

// Watch is a stretch of one tenant's past in which to look for what a processor's
// files have left out or, if there is no processor, for payments that were made twice.
type Watch struct {
	Tenant       TenantID
	Processor    Processor
	Since, Until time.Time
}

// Suspicion is what a read model has noticed. Only the subject's history can confirm it.
type Suspicion struct {
	Subject Subject
	// Overdue is an operation that no line has settled. If it is zero, the payment looks like its Twin.
	Overdue OperationID
	Twin    PaymentID
}

// LiveStatuses are those of a payment that holds, or may yet take, a customer's money.
var LiveStatuses = []PaymentStatus{StatusAuthorized, StatusPartiallyCaptured, StatusCaptured, StatusPartiallyRefunded}

func (c Suspicion) decide(h *History, _ Occasion) ([]MoneyFact, error) {
	if operation := h.Operation(c.Overdue); operation != nil {
		return h.raiseOverdue(operation.Progress), nil
	} else if c.Twin == (PaymentID{}) {
		return nil, ErrNotFound
	}
	p := h.Payment
	if !slices.Contains(LiveStatuses, p.Status) {
		return nil, nil
	}
	return h.raise(Discrepancy{
		Kind: PossibleDuplicate, Detail: "the payment " + c.Twin.String() + " has the same reference and amount", Operation: h.Opening().ID,
		InLedger:    Side{string(p.Status), p.Amount, p.Currency, p.Reference},
		AtProcessor: Side{Amount: p.Amount, Currency: p.Currency, Reference: c.Twin.String()},
	}), nil
}

func (h *History) raiseOverdue(operation Progress) []MoneyFact {
	if operation.Status != Succeeded || h.settled(operation.ID, false) {
		return nil
	}
	return h.raise(Discrepancy{
		Kind: OverdueAtProcessor, Detail: "no settlement file has shown this " + string(operation.Type), Operation: operation.ID,
		InLedger: operation.side(), Proposed: h.effect(operation, -operation.Amount),
	})
}
