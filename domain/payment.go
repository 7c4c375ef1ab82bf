package domain

import "time"

// PaymentStatus sums up a payment in a word. Its amounts say what can still be done.
type PaymentStatus string

// The statuses of a payment.
const (
	StatusPending           PaymentStatus = "pending"
	StatusRequiresAction    PaymentStatus = "requires_action"
	StatusUnknown           PaymentStatus = "unknown"
	StatusDeclined          PaymentStatus = "declined"
	StatusAuthorized        PaymentStatus = "authorized"
	StatusPartiallyCaptured PaymentStatus = "partially_captured"
	StatusCaptured          PaymentStatus = "captured"
	StatusPartiallyRefunded PaymentStatus = "partially_refunded"
	StatusRefunded          PaymentStatus = "refunded"
	StatusVoided            PaymentStatus = "voided"
	StatusExpired           PaymentStatus = "expired"
)

// PaymentStatuses lists every PaymentStatus.
var PaymentStatuses = []PaymentStatus{
	StatusPending, StatusRequiresAction, StatusUnknown, StatusDeclined, StatusAuthorized, StatusPartiallyCaptured,
	StatusCaptured, StatusPartiallyRefunded, StatusRefunded, StatusVoided, StatusExpired,
}

// CaptureMode says whether a payment is captured as soon as it is authorized.
type CaptureMode string

// The capture modes.
const (
	CaptureAutomatic CaptureMode = "automatic"
	CaptureManual    CaptureMode = "manual"
)

// Terms are fixed when a payment is created.
type Terms struct {
	Processor   Processor   `json:"processor"`
	Account     Account     `json:"account"`
	Capture     CaptureMode `json:"capture"`
	ExpiresAt   time.Time   `json:"expires_at,omitzero"`
	Description string      `json:"description,omitzero"`
	Metadata    Metadata    `json:"metadata,omitempty"`
}

// Payment is the state of a payment's stream. The zero value is one that does not exist.
type Payment struct {
	ID         PaymentID     `json:"id"`
	Status     PaymentStatus `json:"status"`
	Amount     Amount        `json:"amount"`
	Currency   Currency      `json:"currency"`
	Captured   Amount        `json:"captured"`
	Capturable Amount        `json:"capturable"`
	Refunded   Amount        `json:"refunded"`
	Refundable Amount        `json:"refundable"`
	Disputed   Amount        `json:"disputed"`
	Revision   Revision      `json:"revision"`
	Reference  string        `json:"reference,omitzero"`
	Terms
	CreatedAt time.Time `json:"created_at"`

	// Operations and Refusals count the commands in the stream, in order to bound it.
	Operations int `json:"-"`
	Refusals   int `json:"-"`
}

// Exists reports whether the payment has been created.
func (p Payment) Exists() bool { return p.Status != "" }

// Evolve applies one of the payment's events. Decide has judged it already, so Evolve never refuses.
func (p Payment) Evolve(header Header, fact PaymentFact) Payment {
	p = p.after(fact)
	p.Revision = header.Revision
	if header.Revision == 0 {
		p.ID, p.CreatedAt = header.Subject.Stream, header.Time
	}
	if operation := fact.Common().Operation; operation.Status == Refused {
		p.Refusals++
	} else if EventID(operation.ID) == header.ID {
		p.Operations++
	}
	return p
}

// after returns the payment with the amounts and the status that a fact leaves.
func (p Payment) after(fact PaymentFact) Payment {
	step := fact.Common()
	amount := step.Operation.Amount
	if step.Terms != nil {
		p = Payment{
			Status: StatusPending, Amount: amount, Currency: step.Operation.Currency,
			Reference: step.Reference, Terms: *step.Terms,
		}
	}
	switch fact := fact.(type) {
	case *PaymentAuthorized:
		p.Status, p.Capturable = StatusAuthorized, amount
	case *PaymentCaptured:
		p.Captured, p.Refundable, p.Capturable = p.Captured+amount, p.Refundable+amount, p.Capturable-amount
		if fact.Final {
			p.Capturable = 0
		}
	case *PaymentRefunded:
		p.Refunded, p.Refundable = p.Refunded+amount, p.Refundable-amount
	case *PaymentVoided:
		p.Status, p.Capturable = StatusVoided, 0
	case *PaymentExpired:
		p.Status, p.Capturable = StatusExpired, 0
	}
	if p.Captured > 0 {
		p.Status = p.statusOfMoney()
	}
	return p
}

// statusOfMoney is the status once anything is captured: from then on a void or an
// expiry only releases the rest, and must not read as if no money had moved.
func (p Payment) statusOfMoney() PaymentStatus {
	switch {
	case p.Refunded == p.Captured && p.Capturable == 0:
		return StatusRefunded
	case p.Refunded > 0:
		return StatusPartiallyRefunded
	case p.Capturable > 0:
		return StatusPartiallyCaptured
	default:
		return StatusCaptured
	}
}

// lapsed reports whether the authorization's life is over, whether or not its expiry is recorded.
func (p Payment) lapsed(now time.Time) bool { return !p.ExpiresAt.IsZero() && !now.Before(p.ExpiresAt) }

// Lapsed names a payment that is due to expire.
type Lapsed struct {
	Tenant    TenantID
	Payment   PaymentID
	Processor Processor
}
