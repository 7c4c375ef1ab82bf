package gateway

import (
	"time"

	"daybook/domain"
)

// Type is what an operation asks of the processor.
type Type string

// The types of operation.
const (
	Sale      Type = "sale"
	Authorize Type = "authorize"
	Capture   Type = "capture"
	Void      Type = "void"
	Refund    Type = "refund"
	Payout    Type = "payout"
)

// Types lists every Type.
var Types = []Type{Sale, Authorize, Capture, Void, Refund, Payout}

// Status is how far the processor has got with an operation.
type Status string

// The statuses of an operation. NotFound goes only with a 404, and the rest only with a 200.
const (
	Succeeded      Status = "succeeded"
	Declined       Status = "declined"
	Pending        Status = "pending"
	RequiresAction Status = "requires_action"
	Reversed       Status = "reversed"
	NotFound       Status = "not_found"
)

// Operation is the body of PUT /operations/{id}. A payout has no payment, so its PaymentID is the payout's own ID.
type Operation struct {
	Type          Type            `json:"type"`
	Amount        domain.Amount   `json:"amount"`
	Currency      domain.Currency `json:"currency"`
	PaymentID     string          `json:"payment_id,omitzero"`
	PaymentMethod string          `json:"payment_method,omitzero"`
	Final         bool            `json:"final,omitzero"`
	Destination   string          `json:"destination,omitzero"`
}

// Answer is the answer to a PUT or GET of /operations/{id}.
type Answer struct {
	Status    Status          `json:"status"`
	Amount    domain.Amount   `json:"amount,omitzero"`
	Currency  domain.Currency `json:"currency,omitzero"`
	Reference string          `json:"reference,omitzero"`
	Reason    string          `json:"reason,omitzero"`
	ActionURL string          `json:"action_url,omitzero"`

	// ExpiresAt and Multicapture may go with an authorization. Multicapture is true unless stated.
	ExpiresAt    time.Time `json:"expires_at,omitzero"`
	Multicapture *bool     `json:"multicapture,omitzero"`

	// Type and PaymentID are needed only for a refund that was made at the processor.
	Type      Type   `json:"type,omitzero"`
	PaymentID string `json:"payment_id,omitzero"`
}

// Dispute is the answer to GET /disputes/{id}.
type Dispute struct {
	PaymentID string               `json:"payment_id"`
	Status    domain.DisputeStatus `json:"status"`
	Currency  domain.Currency      `json:"currency"`
	Movements []Movement           `json:"movements"`
}

// Movement is money that a dispute took, if Amount is negative, or gave back.
type Movement struct {
	ID     string        `json:"id"`
	Amount domain.Amount `json:"amount"`
	Fee    domain.Amount `json:"fee"`
}

// Webhook is the body of a processor's webhook. Exactly one field is set.
type Webhook struct {
	OperationID string `json:"operation_id,omitzero"`
	DisputeID   string `json:"dispute_id,omitzero"`
}
