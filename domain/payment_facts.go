package domain

import "time"

type (
	// PaymentCreated accepts a payment before any money is authorized.
	PaymentCreated struct {
		Step
		// HasToken is set if a payment method waits in the vault.
		HasToken bool `json:"has_token,omitzero"`
	}
	// PaymentAuthorized makes the payment's amount capturable.
	PaymentAuthorized struct {
		Step
		// ExpiresAt is the time in the terms, or the processor's if that is earlier.
		ExpiresAt time.Time `json:"expires_at"`
		// CapturesOnce is set if the processor releases the rest at the first capture.
		CapturesOnce bool `json:"captures_once,omitzero"`
	}
	// PaymentDeclined ends a payment that the processor would not authorize.
	PaymentDeclined struct{ Step }
	// PaymentCaptured moves money in. A sale on an external processor is this one
	// fact, with the terms, because each further event is paid for on every payment.
	PaymentCaptured struct{ Step }
	// PaymentVoided releases what was not captured.
	PaymentVoided struct{ Step }
	// PaymentExpired releases what was not captured in time.
	PaymentExpired struct{ Step }
	// PaymentRefunded moves money back out.
	PaymentRefunded struct{ Step }
	// RefundFailed gives back what an accepted refund had reserved.
	RefundFailed struct{ Step }
	// RefundReversed takes back in the money of a refund that had succeeded.
	RefundReversed struct{ Step }
)

// Type implements Fact.
func (*PaymentCreated) Type() EventType { return "payment.created" }

// Type implements Fact.
func (*PaymentAuthorized) Type() EventType { return "payment.authorized" }

// Type implements Fact.
func (*PaymentDeclined) Type() EventType { return "payment.declined" }

// Type implements Fact.
func (*PaymentCaptured) Type() EventType { return "payment.captured" }

// Type implements Fact.
func (*PaymentVoided) Type() EventType { return "payment.voided" }

// Type implements Fact.
func (*PaymentExpired) Type() EventType { return "payment.expired" }

// Type implements Fact.
func (*PaymentRefunded) Type() EventType { return "payment.refunded" }

// Type implements Fact.
func (*RefundFailed) Type() EventType { return "refund.failed" }

// Type implements Fact.
func (*RefundReversed) Type() EventType { return "refund.reversed" }
