package domain

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// Limits on one payment, which keep its stream short enough to load for every command.
const (
	MaxOperations = 1000
	MaxRefusals   = 1000
)

// AuthorizationLife is how long an authorization lasts unless its request says otherwise.
const AuthorizationLife = 7 * 24 * time.Hour

// The reasons for which Decide stores nothing, beside an *InvalidError.
var (
	ErrNoSuchPayment   = errors.New("no such payment")
	ErrTooManyRefusals = fmt.Errorf("this payment has had %d commands refused, and records no more refusals", MaxRefusals)
	ErrNothingToExpire = errors.New("the payment has nothing that is due to expire")
)

// Decide returns the facts that follow from a valid command. A command that the
// payment's state forbids yields an OperationRefused, not an error.
func (p Payment) Decide(command PaymentCommand, id OperationID, now time.Time) ([]PaymentFact, error) {
	if _, creates := command.(CreatePayment); !creates && !p.Exists() {
		return nil, ErrNoSuchPayment
	}
	facts, err := command.decide(p, id, now)
	for _, fact := range facts {
		if _, refused := fact.(*OperationRefused); refused && p.Refusals >= MaxRefusals {
			return nil, ErrTooManyRefusals
		}
		p = p.after(fact)
		fact.Common().PaymentStatus, fact.Common().Reference = p.Status, p.Reference
	}
	return facts, err
}

func (c CreatePayment) decide(_ Payment, id OperationID, now time.Time) ([]PaymentFact, error) {
	terms, err := c.terms(now)
	if err != nil {
		return nil, err
	}
	operation := Progress{
		ID: id, Type: OperationSale, Status: Succeeded, Amount: c.Amount,
		Currency: c.Currency.Canonical(), ProcessorReference: c.ProcessorReference,
	}
	opening := Step{Operation: operation, Reference: c.Reference, Terms: terms}
	if terms.Capture == CaptureAutomatic {
		opening.Postings = terms.moneyIn(operation)
		return []PaymentFact{&PaymentCaptured{Step: opening, Final: true}}, nil
	}
	operation.Type = OperationAuthorize
	opening.Operation.Type, opening.Operation.Status = OperationAuthorize, Pending
	return []PaymentFact{&PaymentCreated{opening}, &PaymentAuthorized{Step{Operation: operation}}}, nil
}

func (c CreatePayment) terms(now time.Time) (*Terms, error) {
	terms := &Terms{
		Processor: c.Processor, Account: cmp.Or(c.Account, MainAccount), Capture: cmp.Or(c.Capture, CaptureAutomatic),
		Description: c.Description, Metadata: c.Metadata,
	}
	if c.ExpiresAt != nil {
		terms.ExpiresAt = Instant(*c.ExpiresAt)
	} else if terms.Capture == CaptureManual {
		terms.ExpiresAt = now.Add(AuthorizationLife)
	}
	switch {
	case !c.Currency.InUse():
		return nil, Invalid("currency", "must be the ISO 4217 code of a currency in use, such as USD")
	case terms.Processor != ExternalProcessor:
		return nil, Invalid("processor", "is not one of this tenant's processors")
	case terms.Account != MainAccount:
		return nil, Invalid("account", "is not one of this tenant's accounts")
	case c.ExpiresAt != nil && !terms.ExpiresAt.After(now):
		return nil, Invalid("expires_at", "must be in the future")
	}
	return terms, nil
}

func (c Capture) decide(p Payment, id OperationID, now time.Time) ([]PaymentFact, error) {
	operation := p.operation(id, OperationCapture, c.Amount, c.ProcessorReference)
	switch {
	case p.Operations >= MaxOperations:
		return refuseAsTooMany(operation)
	case p.Status == StatusExpired || (p.Capturable > 0 && p.lapsed(now)):
		return refuse(operation, AuthorizationExpired, "the authorization expired at %s", p.ExpiresAt.Format(time.RFC3339))
	case p.Capturable == 0 && p.Captured < p.Amount:
		return refuse(operation, InvalidState, "the rest of the authorization has been released")
	case c.Amount > p.Capturable:
		return refuse(operation, CaptureExceedsAuthorized, "cannot capture %d when %d is capturable", c.Amount, p.Capturable)
	}
	return []PaymentFact{&PaymentCaptured{
		Step:  Step{Operation: operation, Postings: p.moneyIn(operation)},
		Final: c.Final || c.Amount == p.Capturable,
	}}, nil
}

func (c Void) decide(p Payment, id OperationID, _ time.Time) ([]PaymentFact, error) {
	operation := p.operation(id, OperationVoid, p.Capturable, c.ProcessorReference)
	switch {
	case p.Operations >= MaxOperations:
		return refuseAsTooMany(operation)
	case p.Status == StatusVoided:
		return refuse(operation, AlreadyVoided, "the payment is already voided")
	case p.Capturable == 0:
		return refuse(operation, InvalidState, "the payment is %s and has nothing left to release", p.Status)
	}
	return []PaymentFact{&PaymentVoided{Step{Operation: operation}}}, nil
}

func (c Refund) decide(p Payment, id OperationID, _ time.Time) ([]PaymentFact, error) {
	operation := p.operation(id, OperationRefund, c.Amount, c.ProcessorReference)
	operation.Reason = c.Reason
	switch {
	case p.Operations >= MaxOperations:
		return refuseAsTooMany(operation)
	case c.Amount > p.Refundable:
		return refuse(operation, RefundExceedsCaptured, "cannot refund %d when %d is refundable", c.Amount, p.Refundable)
	}
	return []PaymentFact{&PaymentRefunded{Step{Operation: operation, Postings: p.moneyOut(operation)}}}, nil
}

// An expiry is never stored as refused, which would use up the one key that it has.
func (Expire) decide(p Payment, id OperationID, now time.Time) ([]PaymentFact, error) {
	if p.Capturable == 0 || !p.lapsed(now) {
		return nil, ErrNothingToExpire
	}
	return []PaymentFact{&PaymentExpired{Step{Operation: p.operation(id, OperationExpire, p.Capturable, "")}}}, nil
}

func (p Payment) operation(id OperationID, kind OperationType, amount Amount, processorReference string) Progress {
	return Progress{ID: id, Type: kind, Status: Succeeded, Amount: amount, Currency: p.Currency, ProcessorReference: processorReference}
}

func refuse(operation Progress, code RefusalCode, format string, args ...any) ([]PaymentFact, error) {
	operation.Status, operation.Refusal = Refused, Refusal{Code: code, Message: fmt.Sprintf(format, args...)}
	return []PaymentFact{&OperationRefused{Step{Operation: operation}}}, nil
}

func refuseAsTooMany(operation Progress) ([]PaymentFact, error) {
	return refuse(operation, TooManyOperations, "a payment takes at most %d operations", MaxOperations)
}

func (t Terms) moneyIn(operation Progress) []Posting {
	return []Posting{{Debit: t.Processor.Account(), Credit: t.Account, Amount: operation.Amount, Currency: operation.Currency}}
}

func (t Terms) moneyOut(operation Progress) []Posting {
	return []Posting{{Debit: t.Account, Credit: t.Processor.Account(), Amount: operation.Amount, Currency: operation.Currency}}
}
