package domain

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// Limits on one payment, which keep its stream short enough to load for every command.
const (
	MaxOperations = 1000
	MaxRefusals   = 1000
)

// The reasons for which Decide stores nothing, beside an *InvalidError.
var (
	ErrNotFound        = errors.New("no such payment or operation")
	ErrInProgress      = errors.New("the answer depends on an operation that is still open")
	ErrTooManyRefusals = fmt.Errorf("this payment has had %d commands refused, and records no more refusals", MaxRefusals)
	ErrNothingToExpire = errors.New("the payment has nothing that is due to expire")
)

// Command is something to decide on.
type Command interface {
	decide(h *History, at Occasion) ([]MoneyFact, error)
}

// Request is a command that comes with an idempotency key.
type Request interface {
	Command
	// Scope is the scope of the key.
	Scope() Scope
	// Validate checks what is true of the request at any time, in any ledger.
	// Whatever can change, such as the list of currencies, is left to Decide.
	Validate() error

	fields(fields) fields
}

// Occasion is all that a decision takes from outside the history.
type Occasion struct {
	// ID is for the operation that the command starts, if it starts one.
	ID  OperationID
	Now time.Time
	// Processor is the one that a new payment names.
	Processor ProcessorSetup
	// Attempt is set if the node can call the processor as soon as the decision is stored.
	Attempt AttemptID
	Policy  RecoveryPolicy
}

// History is a payment's stream, folded. The zero value is a payment that does not exist.
type History struct {
	Subject Subject
	Payment Payment
	// Length is the number of events folded, and so the next one's revision.
	Length Revision

	operations    []Tracked
	refusals      int
	capturesOnce  bool
	disputes      []bookedDispute
	discrepancies []DiscrepancyID
}

// Clone returns a history that can evolve without changing this one.
func (h *History) Clone() History {
	clone := *h
	clone.operations, clone.disputes = slices.Clone(h.operations), slices.Clone(h.disputes)
	clone.discrepancies = slices.Clip(h.discrepancies)
	return clone
}

// Operation returns one of the payment's operations, or nil. It is good until the next Evolve.
func (h *History) Operation(id OperationID) *Tracked {
	for i := len(h.operations) - 1; i >= 0; i-- {
		if h.operations[i].ID == id {
			return &h.operations[i]
		}
	}
	return nil
}

// Opening returns the operation that created the payment.
func (h *History) Opening() *Tracked { return &h.operations[0] }

// Unsettled returns the operations about which the processor may still have news.
func (h *History) Unsettled() []OperationID {
	var ids []OperationID
	for _, operation := range h.operations {
		doubtful := operation.Status.Open() || operation.byOperator || (operation.Type.Opens() && operation.Status == Failed)
		if operation.Recovery != nil && doubtful {
			ids = append(ids, operation.ID)
		}
	}
	return ids
}

// Evolve applies the next event.
func (h *History) Evolve(header Header, fact MoneyFact) {
	capturedBefore := h.Payment.Captured
	h.Subject, h.Payment, h.Length = header.Subject, h.Payment.Evolve(header, fact), header.Revision+1
	if id := fact.Common().Operation.ID; EventID(id) == header.ID {
		h.operations = append(h.operations, Tracked{Fingerprint: header.Fingerprint, CapturedBefore: capturedBefore})
		h.operations[len(h.operations)-1].evolve(header, fact)
	} else if operation := h.Operation(id); operation != nil {
		operation.evolve(header, fact)
	}
	switch fact := fact.(type) {
	case *OperationRefused:
		h.refusals++
	case *PaymentAuthorized:
		h.capturesOnce = fact.CapturesOnce
	case *DiscrepancyRaised:
		h.discrepancies = append(h.discrepancies, fact.Discrepancy.ID)
	case DisputeFact:
		h.book(fact.Change())
	}
}

// Decide returns the facts that follow from a valid command, which may be none. A request
// that the payment's state forbids yields an OperationRefused, not an error.
func (h *History) Decide(command Command, at Occasion) ([]MoneyFact, error) {
	if _, creates := command.(CreatePayment); !creates && !h.Payment.Exists() {
		return nil, ErrNotFound
	}
	facts, err := command.decide(h, at)
	payment := h.Payment
	for _, fact := range facts {
		if _, refused := fact.(*OperationRefused); refused && h.refusals >= MaxRefusals {
			return nil, ErrTooManyRefusals
		}
		payment = payment.after(fact)
		fact.Common().PaymentStatus, fact.Common().Reference = payment.Status, payment.Reference
	}
	return facts, err
}

func (h *History) full() bool { return len(h.operations)-h.refusals >= MaxOperations }

func refuse(operation Progress, code RefusalCode, format string, args ...any) ([]MoneyFact, error) {
	operation.Status, operation.Refusal = Refused, Refusal{Code: code, Message: fmt.Sprintf(format, args...)}
	return []MoneyFact{&OperationRefused{Step{Operation: operation}}}, nil
}

func refuseAsTooMany(operation Progress) ([]MoneyFact, error) {
	return refuse(operation, TooManyOperations, "a payment takes at most %d operations", MaxOperations)
}
