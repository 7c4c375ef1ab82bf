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
	Splits    Splits      `json:"splits,omitempty"`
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

// Scope implements Keyed.
func (CreatePayment) Scope() Scope { return ScopePayment }

// Validate implements Keyed.
func (c CreatePayment) Validate() error {
	if c.Capture != "" && c.Capture != CaptureAutomatic && c.Capture != CaptureManual {
		return Invalid("capture", "must be %s or %s", CaptureAutomatic, CaptureManual)
	}
	return cmp.Or(
		c.Amount.validate("amount"),
		required("currency", string(c.Currency)),
		required("processor", string(c.Processor)),
		validateName("processor", string(c.Processor)),
		cmp.Or(c.Account, MainAccount).validate("account"),
		c.Splits.validate(c.Amount),
		validateExpiry(c.ExpiresAt),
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
		text("return_url", c.ReturnURL).
		time("expires_at", c.ExpiresAt)
	return c.Metadata.fields(c.Splits.fields(f))
}

// Accounts implements Naming.
func (c CreatePayment) Accounts() []NamedAccount {
	if c.Account == "" {
		return c.Splits.named()
	}
	return append(c.Splits.named(), NamedAccount{"account", c.Account})
}

func validateExpiry(given *time.Time) error {
	if given != nil && given.UTC().Year() > 9999 {
		return Invalid("expires_at", "must be before the year 10000")
	}
	return nil
}

// Capture asks for some of an authorization's money.
type Capture struct {
	Amount Amount `json:"amount"`
	// Final releases whatever the capture leaves.
	Final              bool   `json:"final,omitzero"`
	Splits             Splits `json:"splits,omitempty"`
	ProcessorReference string `json:"processor_reference,omitzero"`
}

// Scope implements Keyed.
func (Capture) Scope() Scope { return ScopeCapture }

// Validate implements Keyed.
func (c Capture) Validate() error {
	return cmp.Or(c.Amount.validate("amount"), c.Splits.validate(c.Amount), validateReference("processor_reference", c.ProcessorReference))
}

func (c Capture) fields(f fields) fields {
	return c.Splits.fields(f.number("amount", int64(c.Amount)).flag("final", c.Final).text("processor_reference", c.ProcessorReference))
}

// Accounts implements Naming.
func (c Capture) Accounts() []NamedAccount { return c.Splits.named() }

// Void asks to release what is not captured.
type Void struct {
	ProcessorReference string `json:"processor_reference,omitzero"`
}

// Scope implements Keyed.
func (Void) Scope() Scope { return ScopeVoid }

// Validate implements Keyed.
func (c Void) Validate() error { return validateReference("processor_reference", c.ProcessorReference) }

func (c Void) fields(f fields) fields { return f.text("processor_reference", c.ProcessorReference) }

// Refund asks to return some of what is captured.
type Refund struct {
	Amount             Amount `json:"amount"`
	Reason             string `json:"reason,omitzero"`
	Splits             Splits `json:"splits,omitempty"`
	ProcessorReference string `json:"processor_reference,omitzero"`
}

// Scope implements Keyed.
func (Refund) Scope() Scope { return ScopeRefund }

// Validate implements Keyed.
func (c Refund) Validate() error {
	return cmp.Or(
		c.Amount.validate("amount"),
		c.Splits.validate(c.Amount),
		validateProse("reason", c.Reason, MaxProseCharacters),
		validateReference("processor_reference", c.ProcessorReference),
	)
}

func (c Refund) fields(f fields) fields {
	return c.Splits.fields(f.number("amount", int64(c.Amount)).text("reason", c.Reason).text("processor_reference", c.ProcessorReference))
}

// Accounts implements Naming.
func (c Refund) Accounts() []NamedAccount { return c.Splits.named() }

// Expire is the system's void of an authorization or a hold whose life is over. Its key is that one's ID.
type Expire struct{ Processor Processor }

// Scope implements Keyed.
func (c Expire) Scope() Scope { return "payment.expire:" + Scope(c.Processor) }

// Validate implements Keyed.
func (Expire) Validate() error { return nil }

func (Expire) fields(f fields) fields { return f }
