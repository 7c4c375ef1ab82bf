package domain

// PaymentFact is a fact in a payment's stream.
type PaymentFact interface {
	Fact
	Common() *Step
}

// Step is what every fact about a payment says: enough for a consumer to act on it alone.
type Step struct {
	Operation Progress `json:"operation"`
	// PaymentStatus is the status that this fact left.
	PaymentStatus PaymentStatus `json:"payment_status"`
	// Reference is the payment's.
	Reference string `json:"reference,omitzero"`
	// Terms is set on a payment's first fact, whose operation has the payment's amount.
	Terms    *Terms    `json:"terms,omitzero"`
	Postings []Posting `json:"postings,omitzero"`
}

// Common implements PaymentFact.
func (s *Step) Common() *Step { return s }

type (
	// PaymentCreated accepts a payment before any money is authorized.
	PaymentCreated struct{ Step }
	// PaymentAuthorized makes the payment's amount capturable.
	PaymentAuthorized struct{ Step }
	// PaymentCaptured moves money in. A sale on the external processor is this one
	// fact, with the terms, because each further event is paid for on every payment.
	PaymentCaptured struct {
		Step
		// Final is set when nothing remains capturable.
		Final bool `json:"final"`
	}
	// PaymentVoided releases what was not captured.
	PaymentVoided struct{ Step }
	// PaymentExpired releases what was not captured in time.
	PaymentExpired struct{ Step }
	// PaymentRefunded moves money back out.
	PaymentRefunded struct{ Step }
	// OperationRefused changes nothing, and keeps a late retry from succeeding.
	OperationRefused struct{ Step }
)

// Type implements Fact.
func (*PaymentCreated) Type() EventType { return "payment.created" }

// Type implements Fact.
func (*PaymentAuthorized) Type() EventType { return "payment.authorized" }

// Type implements Fact.
func (*PaymentCaptured) Type() EventType { return "payment.captured" }

// Type implements Fact.
func (*PaymentVoided) Type() EventType { return "payment.voided" }

// Type implements Fact.
func (*PaymentExpired) Type() EventType { return "payment.expired" }

// Type implements Fact.
func (*PaymentRefunded) Type() EventType { return "payment.refunded" }

// Type implements Fact.
func (*OperationRefused) Type() EventType { return "operation.refused" }
