package domain

import (
	"errors"
	"fmt"
	"maps"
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
	ErrNotFound        = errors.New("no such object")
	ErrInProgress      = errors.New("the answer depends on an operation that is still open")
	ErrTooManyRefusals = fmt.Errorf("this payment has had %d commands refused, and records no more refusals", MaxRefusals)
	ErrNothingToExpire = errors.New("the payment has nothing that is due to expire")
)

// Command is something to decide on.
type Command interface {
	decide(h *History, at Occasion) ([]MoneyFact, error)
}

// Keyed is what comes with an idempotency key.
type Keyed interface {
	// Scope is the scope of the key.
	Scope() Scope
	// Validate checks what is true of the request at any time, in any ledger.
	// Whatever can change, such as the list of currencies, is left to Decide.
	Validate() error

	fields(fields) fields
}

// Request is a command that comes with an idempotency key.
type Request interface {
	Keyed
	Command
}

// Naming is a request that names accounts. Those that are not reserved must have been opened.
type Naming interface{ Accounts() []NamedAccount }

// Occasion is all that a decision takes from outside the history.
type Occasion struct {
	// ID is for the operation that the command starts, if it starts one.
	ID  OperationID
	Now time.Time
	// Processor is the one that a new payment or payout names.
	Processor ProcessorSetup
	// Attempt is set if the node can call the processor as soon as the decision is stored.
	Attempt AttemptID
	Policy  RecoveryPolicy
}

// History is all that has happened to one payment, one debit or a tenant's webhook endpoints, or else a lone operation
// such as an adjustment. The zero value is one that does not exist.
type History struct {
	Subject Subject
	Payment Payment
	Debit   Debit
	// Account is set if the operation opened or changed one.
	Account *AccountSetup
	// Length is the number of events in the subject's own stream, and so the next one's revision.
	Length Revision

	operations    []Tracked
	refusals      int
	capturesOnce  bool
	disputes      []bookedDispute
	discrepancies []DiscrepancyID
	endpoints     map[EndpointID]Endpoint
	reconciliation
}

// Clone returns a history that can evolve without changing this one.
func (h *History) Clone() History {
	clone := *h
	clone.operations, clone.disputes = slices.Clone(h.operations), slices.Clone(h.disputes)
	clone.discrepancies, clone.endpoints = slices.Clip(h.discrepancies), maps.Clone(h.endpoints)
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

// Exists reports whether any event has been folded.
func (h *History) Exists() bool { return len(h.operations) > 0 }

// Route is the way that a payment's or a debit's money takes.
type Route struct {
	Processor Processor
	Remote    bool
	Account   Account
	Currency  Currency
}

// Route returns the payment's or the debit's.
func (h *History) Route() Route {
	if d := &h.Debit; d.Exists() {
		return Route{d.Processor, d.Remote, d.Source(), d.Currency}
	}
	p := &h.Payment
	return Route{p.Processor, p.Remote, p.Account, p.Currency}
}

// Opening returns the first operation.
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
	h.follow(header, fact)
	h.note(fact)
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

func (h *History) follow(header Header, fact MoneyFact) {
	step := fact.Common()
	if h.Subject, h.Account = step.About(header), step.Account; !header.Subject.IsAccount() {
		h.Length = header.Revision + 1
	}
	if header.Subject.IsPayment() {
		h.Payment = h.Payment.Evolve(header, fact)
	} else if stated := step.Debit(); stated != nil {
		h.Debit = h.Debit.Evolve(*stated)
	} else if step.Endpoint != nil {
		h.keepEndpoint(*step.Endpoint)
	}
}

// Starts reports a command that needs no history before it.
func Starts(command Command) bool {
	switch command := command.(type) {
	case CreatePayment, Adjust, ReplayDelivery, ReplayFailures:
		return true
	case EndpointCommand:
		return command.Creates()
	case Settle:
		return command.Alone
	default:
		return false
	}
}

// takes reports whether there is something of the kind that the command is for.
func (h *History) takes(command Command) bool {
	isHold := h.Debit.HoldTotals != nil
	switch command.(type) {
	case Capture, Void, Refund, AdoptRefund, DisputeReport, RecordDispute:
		return h.Payment.Exists()
	case CaptureHold, VoidHold:
		return isHold
	case Expire:
		return isHold || h.Payment.Exists()
	default:
		return h.Exists()
	}
}

// Decide returns the facts that follow from a valid command, which may be none. A request
// that the payment's state forbids yields an OperationRefused, not an error.
func (h *History) Decide(command Command, at Occasion) ([]MoneyFact, error) {
	if !Starts(command) && !h.takes(command) {
		return nil, ErrNotFound
	}
	facts, err := command.decide(h, at)
	facts = raisedOnce(facts)
	payment, debit := h.Payment, h.Debit
	for _, fact := range facts {
		if _, refused := fact.(*OperationRefused); refused && h.refusals >= MaxRefusals {
			return nil, ErrTooManyRefusals
		}
		switch step := fact.Common(); {
		case payment.Exists() || step.Terms != nil:
			payment = payment.after(fact)
			step.PaymentStatus, step.Reference = payment.Status, payment.Reference
		case step.Debit() == nil:
			if step.Operation.Type == OperationPayout {
				debit.Status = DebitStatus(step.Operation.Status)
			}
			step.DebitRef = debit.restated()
		}
	}
	return facts, err
}

func (h *History) full() bool { return len(h.operations)-h.refusals-len(h.lines) >= MaxOperations }

func refuse(operation Progress, code RefusalCode, format string, args ...any) ([]MoneyFact, error) {
	return []MoneyFact{refusal(operation, code, format, args...)}, nil
}

func refusal(operation Progress, code RefusalCode, format string, args ...any) *OperationRefused {
	operation.Status, operation.Refusal = Refused, Refusal{Code: code, Message: fmt.Sprintf(format, args...)}
	return &OperationRefused{Step{Operation: operation}}
}

func refuseAsTooMany(operation Progress) ([]MoneyFact, error) {
	return refuse(operation, TooManyOperations, "a payment takes at most %d operations", MaxOperations)
}
