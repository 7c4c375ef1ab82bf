package domain

import (
	"cmp"
	"strings"
	"time"
)

// Verdict is what a processor's answer, or the lack of one, shows about an operation.
type Verdict string

// The verdicts. The first three are final, NotExecuted can be retried, and the rest leave the operation open.
const (
	// Done means that the processor has carried the operation out.
	Done Verdict = "succeeded"
	// Declined means that it has not and never will, whatever became of earlier attempts.
	Declined Verdict = "declined"
	// Undone means that it did, and that the money has come back.
	Undone Verdict = "reversed"
	// InProgress means that it has the operation and is still at work on it.
	InProgress Verdict = "pending"
	// AwaitsCustomer means that it has the operation and waits for the customer.
	AwaitsCustomer Verdict = "requires_action"
	// NotExecuted means that this one call certainly did nothing. It says nothing about earlier calls.
	NotExecuted Verdict = "not_executed"
	// NotFound means that the processor was asked and shows no such operation.
	NotFound Verdict = "not_found"
	// Unsure covers timeouts, resets, server errors and answers that cannot be read.
	Unsure Verdict = "unknown"
)

// Outcome is a processor's word on an operation.
type Outcome struct {
	Verdict Verdict `json:"verdict"`
	// Amount and Currency are what the processor says it moved, in ISO minor units.
	// With Done they are held against what was asked, except for a void.
	Amount   Amount   `json:"amount,omitzero"`
	Currency Currency `json:"currency,omitzero"`
	// Reference is the processor's ID for the operation. It is kept whatever the verdict.
	Reference string `json:"reference,omitzero"`
	// Reason says why, in a few words. It enters the log, so it must hold no token or secret.
	Reason string `json:"reason,omitzero"`

	// NextAction goes with AwaitsCustomer. It may hold a secret, and never enters the log.
	NextAction NextAction `json:"-"`
	// ExpiresAt is when the processor will drop an authorization, if it says.
	ExpiresAt time.Time `json:"-"`
	// CapturesOnce is set on an authorization whose first capture releases the rest.
	CapturesOnce bool `json:"-"`
}

// NextAction is what the customer must do before a payment can go on.
type NextAction struct {
	// URL is where to send the customer.
	URL string `json:"url,omitzero"`
	// ClientSecret is for the processor's own browser or mobile library.
	ClientSecret string `json:"client_secret,omitzero"`
}

// Storable returns the outcome with text that the log and the read models can take.
// A processor's words are no more trusted than a client's, but cannot be sent back for correction.
func (o Outcome) Storable() Outcome {
	o.Reference, o.Reason = storable(o.Reference), StorableReason(o.Reason)
	o.Currency = Currency(storable(string(o.Currency))).Canonical()
	return o
}

// StorableReason is Storable for a few words of explanation.
func StorableReason(reason string) string {
	if holdsCardData(strings.ReplaceAll(reason, "\x00", "")) {
		return "withheld, because it looks like card data"
	}
	return storable(reason)
}

func storable(text string) string {
	if holdsTrackData(text) {
		return ""
	}
	text = strings.ReplaceAll(text, "\x00", "")
	return strings.ToValidUTF8(text[:min(len(text), MaxNameBytes)], "")
}

// NoticeKind is what a processor's webhook is about.
type NoticeKind string

// The kinds of notice.
const (
	NoticeOperation NoticeKind = "operation"
	NoticePayment   NoticeKind = "payment"
	NoticeRefund    NoticeKind = "refund"
	NoticeDispute   NoticeKind = "dispute"
)

// Notice is all that is kept of a processor's webhook: a reason to go and ask, never evidence itself.
type Notice struct {
	// WebhookID is the processor's ID for the message, the same on every delivery.
	WebhookID string     `json:"webhook_id"`
	Kind      NoticeKind `json:"kind"`
	// Object is the ID by which the processor can be asked.
	Object string `json:"object"`
}

// Validate refuses a notice whose IDs could not be stored as they are.
func (n Notice) Validate() error {
	return cmp.Or(
		required("the webhook's ID", n.WebhookID), validateReference("the webhook's ID", n.WebhookID),
		required("the object's ID", n.Object), validateReference("the object's ID", n.Object),
	)
}
