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
	Processor Processor `json:"processor"`
	// Remote is set if the processor has to be asked. Otherwise every operation succeeds at once.
	Remote      bool        `json:"remote,omitzero"`
	Account     Account     `json:"account"`
	Splits      Splits      `json:"splits,omitempty"`
	Capture     CaptureMode `json:"capture"`
	ExpiresAt   time.Time   `json:"expires_at,omitzero"`
	Customer    string      `json:"customer,omitzero"`
	ReturnURL   string      `json:"return_url,omitzero"`
	Description string      `json:"description,omitzero"`
	Metadata    Metadata    `json:"metadata,omitempty"`
}

// Payment is a payment's totals. The zero value is one that does not exist.
type Payment struct {
	ID       PaymentID     `json:"id"`
	Status   PaymentStatus `json:"status"`
	Amount   Amount        `json:"amount"`
	Currency Currency      `json:"currency"`
	Captured Amount        `json:"captured"`
	// Capturable and Refundable leave out what open operations have reserved.
	Capturable Amount `json:"capturable"`
	Refunded   Amount `json:"refunded"`
	Refundable Amount `json:"refundable"`
	// Disputed is what disputes have withdrawn and not given back.
	Disputed  Amount   `json:"disputed"`
	Revision  Revision `json:"revision"`
	Reference string   `json:"reference,omitzero"`
	Terms
	CreatedAt time.Time `json:"created_at"`

	// Refunding is the sum of the open refunds.
	Refunding Amount `json:"-"`
	// Busy is set while a capture, void or expiry is open. Only one is at a time.
	Busy bool `json:"-"`
	// ExpirySent is set once the system has used its one void.
	ExpirySent bool `json:"-"`
}

// Exists reports whether the payment has been created.
func (p Payment) Exists() bool { return p.Status != "" }

// Expirable reports whether the payment is to be expired as soon as its time has come.
func (p Payment) Expirable() bool {
	return (p.Capturable > 0 || p.Status == StatusRequiresAction) && !p.Busy && !p.ExpirySent
}

// Evolve applies one of the payment's events. Decide has judged it already, so Evolve never refuses.
func (p Payment) Evolve(header Header, fact MoneyFact) Payment {
	if AboutLine(fact) {
		return p
	}
	p = p.after(fact)
	p.Revision = header.Revision
	if header.Revision == 0 {
		p.ID, p.CreatedAt = header.Subject.Stream, header.Time
	}
	return p
}

// after returns the payment with the amounts and the status that a fact leaves.
func (p Payment) after(fact MoneyFact) Payment {
	step := fact.Common()
	operation := step.Operation
	if step.Terms != nil {
		p = Payment{Amount: operation.Amount, Currency: operation.Currency, Reference: step.Reference, Terms: *step.Terms}
	}
	if operation.Type.Opens() && operation.Status.Open() {
		p.Status = PaymentStatus(operation.Status)
	}
	// An operation that succeeds at once is accepted and ended by one fact.
	if _, accepted := fact.(*OperationAccepted); accepted || (!p.Remote && operation.Status == Succeeded) {
		p.reserve(operation)
	}
	p.settle(fact)
	p.Refundable = max(0, p.Captured-p.Refunded-p.Refunding-max(0, p.Disputed))
	if p.Captured > 0 {
		p.Status = p.statusOfMoney()
	}
	return p
}

func (p *Payment) reserve(operation Progress) {
	switch operation.Type {
	case OperationCapture:
		p.Busy, p.Capturable = true, p.Capturable-operation.Amount
	case OperationVoid:
		p.Busy = true
	case OperationExpire:
		p.Busy, p.ExpirySent = true, true
	case OperationRefund:
		p.Refunding += operation.Amount
	default:
	}
}

func (p *Payment) settle(fact MoneyFact) {
	operation := fact.Common().Operation
	amount := operation.Amount
	switch fact := fact.(type) {
	case *PaymentAuthorized:
		p.Status, p.Capturable, p.ExpiresAt = StatusAuthorized, amount, fact.ExpiresAt
	case *PaymentDeclined:
		p.Status = StatusDeclined
	case *PaymentCaptured:
		p.Captured, p.Busy = p.Captured+amount, p.Busy && operation.Type.Opens()
		if operation.Final {
			p.Capturable = 0
		}
	case *PaymentVoided:
		p.Status, p.Capturable, p.Busy = StatusVoided, 0, false
	case *PaymentExpired:
		p.Status, p.Capturable, p.Busy = StatusExpired, 0, false
	case *OperationFailed:
		p.Busy = p.Busy && operation.Type.Opens()
		if operation.Type == OperationCapture {
			p.Capturable += amount
		}
	case *PaymentRefunded:
		p.Refunded, p.Refunding = p.Refunded+amount, p.Refunding-amount
	case *RefundFailed:
		p.Refunding -= amount
	case *RefundReversed:
		p.Refunded -= amount
	case DisputeFact:
		if change := fact.Change(); change.Dispute.Currency == p.Currency {
			p.Disputed += withdrawn(change.Movements)
		}
	}
}

// statusOfMoney is the status once anything is captured: from then on a void or an
// expiry only releases the rest, and must not read as if no money had moved.
func (p Payment) statusOfMoney() PaymentStatus {
	switch more := p.Capturable > 0 || p.Busy; {
	case p.Refunded == p.Captured && !more:
		return StatusRefunded
	case p.Refunded > 0:
		return StatusPartiallyRefunded
	case more:
		return StatusPartiallyCaptured
	default:
		return StatusCaptured
	}
}

func (p Payment) released() bool { return p.Status == StatusVoided || p.Status == StatusExpired }

// lapsed reports whether the authorization's life is over, whether or not its expiry is recorded.
func (p Payment) lapsed(now time.Time) bool { return !p.ExpiresAt.IsZero() && !now.Before(p.ExpiresAt) }

// Lapsed names a payment or a hold that is due to expire.
type Lapsed struct {
	Tenant    TenantID
	Subject   Subject
	Processor Processor
}
