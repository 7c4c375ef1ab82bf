package domain

import (
	"math/big"
	"time"
)

// MoneyFact is a fact about money, as opposed to one about who may move it.
type MoneyFact interface {
	Fact
	Common() *Step
}

// Step is what every fact about money says: enough for a consumer to act on it alone.
type Step struct {
	// Operation is absent from what a processor did unasked, such as a dispute.
	Operation Progress `json:"operation,omitzero"`
	// PaymentStatus is the status that this fact left.
	PaymentStatus PaymentStatus `json:"payment_status,omitzero"`
	// Reference is the payment's.
	Reference string `json:"reference,omitzero"`
	// Terms is set on a payment's first fact, whose operation has the payment's amount.
	Terms    *Terms    `json:"terms,omitzero"`
	Evidence *Evidence `json:"evidence,omitzero"`
	// DebitRef is the transfer, hold or payout as this fact left it.
	DebitRef
	// Account is an account's settings as this fact left them.
	Account *AccountSetup `json:"account,omitzero"`
	// Endpoint is a webhook endpoint as this fact left it.
	Endpoint *Endpoint `json:"endpoint,omitzero"`
	// FundsSeen is the source account's credits less its debits, as a guarded debit found them.
	FundsSeen *big.Int  `json:"funds_seen,omitzero"`
	Postings  []Posting `json:"postings,omitzero"`
	// EffectiveAt is when the postings count from, if that is not when they were made.
	EffectiveAt time.Time `json:"effective_at,omitzero"`
}

// About is the event's subject, except that a debit's first event is in its account's stream and about the debit.
func (s *Step) About(header Header) Subject {
	if debit := s.Debit(); debit != nil {
		return debit.ID
	}
	return header.Subject
}

// Common implements MoneyFact.
func (s *Step) Common() *Step { return s }

// Source is how evidence was come by.
type Source string

// The sources of evidence. All but the last two are the processor's answer to a call of ours.
const (
	// FromAttempt is the answer to a call that could move money.
	FromAttempt Source = "attempt"
	// FromRecovery is the answer to a scheduled question.
	FromRecovery Source = "recovery"
	// FromWebhook is the answer to a question that a webhook prompted.
	FromWebhook Source = "webhook"
	// FromObservation is the answer to a question that an operator prompted.
	FromObservation Source = "observation"
	// FromOperator is a named person's word.
	FromOperator Source = "operator"
	// FromSettlement is a line of the processor's settlement file, which outranks the rest.
	FromSettlement Source = "settlement"
)

// Evidence is the ground for a change to an operation.
type Evidence struct {
	Source Source `json:"source"`
	Outcome
	Attempt   AttemptID `json:"attempt_id,omitzero"`
	WebhookID string    `json:"webhook_id,omitzero"`
}

// Attempt is the right to make one call that can move money.
type Attempt struct {
	// ID is random, so only the node that drew it can find it stored.
	ID AttemptID `json:"id"`
	// SendBy is when the call is given up, sent or not.
	SendBy time.Time `json:"send_by"`
}

type (
	// OperationAccepted reserves the amount of a capture, void or refund before its processor is asked.
	OperationAccepted struct {
		Step
		// Origin is the processor's ID for a refund that was made there, not through Daybook.
		Origin string `json:"origin,omitzero"`
	}
	// OperationAttempted is stored before the call that it allows.
	OperationAttempted struct {
		Step
		Attempt Attempt `json:"attempt"`
	}
	// OperationObserved is evidence that moved no money.
	OperationObserved struct{ Step }
	// OperationUnknown means that the processor may or may not have acted.
	OperationUnknown struct{ Step }
	// OperationNeedsOperator puts an operation in the operator's queue.
	OperationNeedsOperator struct{ Step }
	// OperationFailed ends a capture or a void, or the opening of a payment that was cancelled.
	OperationFailed struct{ Step }
	// OperationRefused changes nothing, and keeps a late retry from succeeding.
	OperationRefused struct{ Step }
	// OperationRecorded says who reported, asked or decided something, and why. Its consequences follow it.
	OperationRecorded struct{ Step }
)

// Type implements Fact.
func (*OperationAccepted) Type() EventType { return "operation.accepted" }

// Type implements Fact.
func (*OperationAttempted) Type() EventType { return "operation.attempted" }

// Type implements Fact.
func (*OperationObserved) Type() EventType { return "operation.observed" }

// Type implements Fact.
func (*OperationUnknown) Type() EventType { return "operation.unknown" }

// Type implements Fact.
func (*OperationNeedsOperator) Type() EventType { return "operation.needs_operator" }

// Type implements Fact.
func (*OperationFailed) Type() EventType { return "operation.failed" }

// Type implements Fact.
func (*OperationRefused) Type() EventType { return "operation.refused" }

// Type implements Fact.
func (*OperationRecorded) Type() EventType { return "operation.recorded" }
