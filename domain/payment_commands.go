package domain

import (
	"cmp"
	"time"
)

// CreatePayment asks for a sale or, with manual capture, an authorization.
type CreatePayment struct {
	Amount    Amount      `json:"amount"`
	Currency  Currency    `json:"currency"`
	Processor Processor   `json:"processor"`
	Capture   CaptureMode `json:"capture,omitzero"`
	Account   Account     `json:"account,omitzero"`
	// PaymentMethod is a processor's token. It never enters the log.
	PaymentMethod      string     `json:"payment_method,omitzero"`
	Reference          string     `json:"reference,omitzero"`
	ProcessorReference string     `json:"processor_reference,omitzero"`
	Description        string     `json:"description,omitzero"`
	Metadata           Metadata   `json:"metadata,omitempty"`
	ExpiresAt          *time.Time `json:"expires_at,omitzero"`
	// Customer and ReturnURL are for Stripe.
	Customer  string `json:"customer,omitzero"`
	ReturnURL string `json:"return_url,omitzero"`
}

// Scope implements Request.
func (CreatePayment) Scope() Scope { return ScopePayment }

// Validate implements Request.
func (c CreatePayment) Validate() error {
	if c.Capture != "" && c.Capture != CaptureAutomatic && c.Capture != CaptureManual {
		return Invalid("capture", "must be %s or %s", CaptureAutomatic, CaptureManual)
	}
	if c.ExpiresAt != nil && c.ExpiresAt.UTC().Year() > 9999 {
		return Invalid("expires_at", "must be before the year 10000")
	}
	return cmp.Or(
		c.Amount.validate("amount"),
		required("currency", string(c.Currency)),
		required("processor", string(c.Processor)),
		validateName("processor", string(c.Processor)),
		validateName("account", string(c.Account)),
		validateName("payment_method", c.PaymentMethod),
		validateReference("reference", c.Reference),
		validateReference("processor_reference", c.ProcessorReference),
		validateProse("description", c.Description, MaxProseCharacters),
		validateName("customer", c.Customer),
		validateProse("return_url", c.ReturnURL, MaxProseCharacters),
		c.Metadata.validate(),
	)
}

func (c CreatePayment) fields(f fields) fields {
	f = f.number("amount", int64(c.Amount)).
		text("currency", string(c.Currency.Canonical())).
		text("processor", string(c.Processor)).
		unless(string(CaptureAutomatic), "capture", string(c.Capture)).
		unless(string(MainAccount), "account", string(c.Account)).
		text("payment_method", c.PaymentMethod).
		text("reference", c.Reference).
		text("processor_reference", c.ProcessorReference).
		text("description", c.Description).
		text("customer", c.Customer).
		text("return_url", c.ReturnURL)
	if c.ExpiresAt != nil {
		f = f.number("expires_at", c.ExpiresAt.UnixMicro())
	}
	return c.Metadata.fields(f)
}

// Capture asks for some of an authorization's money.
type Capture struct {
	Amount Amount `json:"amount"`
	// Final releases whatever the capture leaves.
	Final              bool   `json:"final,omitzero"`
	ProcessorReference string `json:"processor_reference,omitzero"`
}

// Scope implements Request.
func (Capture) Scope() Scope { return ScopeCapture }

// Validate implements Request.
func (c Capture) Validate() error {
	return cmp.Or(c.Amount.validate("amount"), validateReference("processor_reference", c.ProcessorReference))
}

func (c Capture) fields(f fields) fields {
	return f.number("amount", int64(c.Amount)).flag("final", c.Final).text("processor_reference", c.ProcessorReference)
}

// Void asks to release what is not captured.
type Void struct {
	ProcessorReference string `json:"processor_reference,omitzero"`
}

// Scope implements Request.
func (Void) Scope() Scope { return ScopeVoid }

// Validate implements Request.
func (c Void) Validate() error { return validateReference("processor_reference", c.ProcessorReference) }

func (c Void) fields(f fields) fields { return f.text("processor_reference", c.ProcessorReference) }

// Refund asks to return some of what is captured.
type Refund struct {
	Amount             Amount `json:"amount"`
	Reason             string `json:"reason,omitzero"`
	ProcessorReference string `json:"processor_reference,omitzero"`
}

// Scope implements Request.
func (Refund) Scope() Scope { return ScopeRefund }

// Validate implements Request.
func (c Refund) Validate() error {
	return cmp.Or(
		c.Amount.validate("amount"),
		validateProse("reason", c.Reason, MaxProseCharacters),
		validateReference("processor_reference", c.ProcessorReference),
	)
}

func (c Refund) fields(f fields) fields {
	return f.number("amount", int64(c.Amount)).text("reason", c.Reason).text("processor_reference", c.ProcessorReference)
}

// Expire is the system's void of an authorization whose life is over. Its key is the payment's ID.
type Expire struct{ Processor Processor }

// Scope implements Request.
func (c Expire) Scope() Scope { return "payment.expire:" + Scope(c.Processor) }

// Validate implements Request.
func (Expire) Validate() error { return nil }

func (Expire) fields(f fields) fields { return f }
