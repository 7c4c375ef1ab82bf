package domain

import (
	"time"
)

// CaptureHold asks to move some of a hold's money on.
type CaptureHold struct {
	Amount Amount `json:"amount"`
	// Final releases whatever the capture leaves.
	Final  bool   `json:"final,omitzero"`
	Splits Splits `json:"splits,omitempty"`
}

func (c CaptureHold) capture() Capture {
	return Capture{Amount: c.Amount, Final: c.Final, Splits: c.Splits}
}

// Scope implements Keyed.
func (CaptureHold) Scope() Scope { return ScopeHoldCapture }

// Accounts implements Naming.
func (c CaptureHold) Accounts() []NamedAccount { return c.Splits.named() }

// Validate implements Keyed.
func (c CaptureHold) Validate() error { return c.capture().Validate() }

func (c CaptureHold) fields(f fields) fields { return c.capture().fields(f) }

func (c CaptureHold) decide(h *History, at Occasion) ([]MoneyFact, error) {
	hold, operation := h.Debit, h.operation(at, OperationCapture, c.Amount, "")
	operation.Final = c.Final || c.Amount == hold.Capturable
	switch {
	case h.full():
		return refuseAsTooMany(operation)
	case hold.Status == DebitStatus(StatusExpired) || hold.lapsed(at.Now):
		return refuse(operation, AuthorizationExpired, "the hold expired at %s", hold.ExpiresAt.Format(time.RFC3339))
	case hold.Capturable == 0 && hold.Captured < hold.Amount:
		return refuse(operation, InvalidState, "the hold is %s and has nothing left to capture", hold.Status)
	case c.Amount > hold.Capturable:
		return refuse(operation, CaptureExceedsAuthorized, "cannot capture %d when %d is capturable", c.Amount, hold.Capturable)
	}
	splits, fits := h.captureSplits(c.capture(), hold.Splits, hold.Amount, hold.To)
	if !fits {
		return nil, errTooManyAccounts
	}
	operation.Status, operation.Splits = Succeeded, splits

	hold.Status, hold.HoldTotals = DebitStatus(StatusPartiallyCaptured), &HoldTotals{hold.Captured + c.Amount, hold.Capturable - c.Amount, hold.ExpiresAt}
	step := Step{Operation: operation, DebitRef: hold.restated()}
	if operation.Final {
		step = hold.release(operation, StatusCaptured)
	}
	step.Postings = append(splits.postings(hold.From.Held(), hold.To, c.Amount, 1, hold.Currency), step.Postings...)
	return []MoneyFact{&HoldCaptured{step}}, nil
}

// VoidHold asks to release what is not captured.
type VoidHold struct{}

// Scope implements Keyed.
func (VoidHold) Scope() Scope { return ScopeHoldVoid }

// Validate implements Keyed.
func (VoidHold) Validate() error { return nil }

func (VoidHold) fields(f fields) fields { return f }

func (VoidHold) decide(h *History, at Occasion) ([]MoneyFact, error) {
	hold := h.Debit
	operation := h.operation(at, OperationVoid, hold.Capturable, "")
	switch {
	case hold.Status == DebitStatus(StatusVoided):
		return refuse(operation, AlreadyVoided, "the hold is already voided")
	case hold.Capturable == 0:
		return refuse(operation, InvalidState, "the hold is %s and has nothing left to release", hold.Status)
	}
	return []MoneyFact{&HoldVoided{hold.release(operation, StatusVoided)}}, nil
}

func (h *History) expireHold(at Occasion) ([]MoneyFact, error) {
	if !h.Debit.lapsed(at.Now) {
		return nil, ErrNothingToExpire
	}
	return []MoneyFact{&HoldExpired{h.Debit.release(h.operation(at, OperationExpire, h.Debit.Capturable, ""), StatusExpired)}}, nil
}

func (d Debit) lapsed(now time.Time) bool { return d.Capturable > 0 && !now.Before(d.ExpiresAt) }

// release gives back what a hold has left. Like a payment, it reads as captured if anything was.
func (d Debit) release(operation Progress, status PaymentStatus) Step {
	postings := move(d.From.Held(), d.From, d.Capturable, d.Currency)
	if d.Captured > 0 {
		status = StatusCaptured
	}
	operation.Status, d.Status, d.HoldTotals = Succeeded, DebitStatus(status), &HoldTotals{Captured: d.Captured, ExpiresAt: d.ExpiresAt}
	return Step{Operation: operation, DebitRef: d.restated(), Postings: postings}
}
