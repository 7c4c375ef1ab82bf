package domain

import "time"

// OperationType is what an operation set out to do.
type OperationType string

// The types of operation.
const (
	OperationSale      OperationType = "sale"
	OperationAuthorize OperationType = "authorize"
	OperationCapture   OperationType = "capture"
	OperationVoid      OperationType = "void"
	OperationRefund    OperationType = "refund"
	OperationExpire    OperationType = "expire"

	OperationTransfer      OperationType = "transfer"
	OperationHold          OperationType = "hold"
	OperationPayout        OperationType = "payout"
	OperationAdjustment    OperationType = "adjustment"
	OperationOpenAccount   OperationType = "open_account"
	OperationChangeAccount OperationType = "change_account"

	OperationCreateEndpoint OperationType = "create_endpoint"
	OperationChangeEndpoint OperationType = "change_endpoint"
	OperationRotateSecret   OperationType = "rotate_secret"
	OperationDeleteEndpoint OperationType = "delete_endpoint"
	OperationReplayWebhooks OperationType = "replay_webhooks"

	// These record what a person said or asked. They go to no processor.
	OperationDispute     OperationType = "dispute"
	OperationReversal    OperationType = "reversal"
	OperationResolution  OperationType = "resolution"
	OperationObservation OperationType = "observation"
	OperationDiscrepancy OperationType = "discrepancy_resolution"

	// OperationSettlement imports one line of a settlement file.
	OperationSettlement OperationType = "settlement"
)

// OperationTypes lists every OperationType.
var OperationTypes = []OperationType{
	OperationSale, OperationAuthorize, OperationCapture, OperationVoid, OperationRefund, OperationExpire,
	OperationTransfer, OperationHold, OperationPayout, OperationAdjustment, OperationOpenAccount, OperationChangeAccount,
	OperationCreateEndpoint, OperationChangeEndpoint, OperationRotateSecret, OperationDeleteEndpoint, OperationReplayWebhooks,
	OperationDispute, OperationReversal, OperationResolution, OperationObservation, OperationDiscrepancy, OperationSettlement,
}

// Opens reports whether such an operation creates a payment.
func (t OperationType) Opens() bool { return t == OperationSale || t == OperationAuthorize }

// paysOut reports whether such an operation sends money out, which can come back later.
func (t OperationType) paysOut() bool { return t == OperationRefund || t == OperationPayout }

func (t OperationType) releases() bool { return t == OperationVoid || t == OperationExpire }

// OperationStatus is how far an operation has got.
type OperationStatus string

// The statuses of an operation. The first three are open and the rest are final.
const (
	Pending        OperationStatus = "pending"
	RequiresAction OperationStatus = "requires_action"
	Unknown        OperationStatus = "unknown"
	Succeeded      OperationStatus = "succeeded"
	Failed         OperationStatus = "failed"
	Reversed       OperationStatus = "reversed"
	Refused        OperationStatus = "refused"
)

// OperationStatuses lists every OperationStatus.
var OperationStatuses = []OperationStatus{Pending, RequiresAction, Unknown, Succeeded, Failed, Reversed, Refused}

// Open reports whether the outcome is still to come.
func (s OperationStatus) Open() bool { return s == Pending || s == RequiresAction || s == Unknown }

// Progress is an operation as each of its events states it.
type Progress struct {
	ID     OperationID     `json:"id"`
	Type   OperationType   `json:"type"`
	Status OperationStatus `json:"status"`
	// Amount is what was asked for, or what a void or an expiry released.
	Amount             Amount   `json:"amount"`
	Currency           Currency `json:"currency,omitzero"`
	ProcessorReference string   `json:"processor_reference,omitzero"`
	// Splits say whose money a sale, capture or refund moves, beside the account that takes the rest.
	Splits Splits `json:"splits,omitempty"`
	// Final is set on a capture that leaves nothing capturable.
	Final bool `json:"final,omitzero"`
	// Target is the operation that this one resolves, observes, reverses or corrects.
	Target OperationID `json:"target_id,omitzero"`
	// Reason is the client's, and Failure the processor's.
	Reason  string  `json:"reason,omitzero"`
	Failure string  `json:"failure,omitzero"`
	Refusal Refusal `json:"refusal,omitzero"`
	// Recovery is nil unless the operation goes to a processor. It is shared, so never changed in place.
	*Recovery
}

// Recovery is how far Daybook has got with asking a processor.
type Recovery struct {
	Processor Processor `json:"processor"`
	// Attempts counts the calls that could move money.
	Attempts int `json:"attempts"`
	// TriesLeft is how many more inconclusive calls the budget allows. An operation that has ended has none.
	TriesLeft int `json:"tries_left,omitzero"`
	// NextAttemptAt is when the processor will be asked again, if ever.
	NextAttemptAt time.Time `json:"next_attempt_at,omitzero"`
	NeedsOperator bool      `json:"needs_operator"`
}

// with returns the operation with its recovery changed.
func (p Progress) with(change func(*Recovery)) Progress {
	if p.Recovery != nil {
		p.Recovery = new(*p.Recovery)
		change(p.Recovery)
	}
	return p
}

// Operation is all that one idempotency key has done.
type Operation struct {
	Progress
	Payment PaymentID `json:"payment_id,omitzero"`
	// Debit is the transfer, hold or payout to which the operation belongs.
	Debit     Subject   `json:"debit_id,omitzero"`
	Actor     Actor     `json:"actor"`
	CreatedAt time.Time `json:"created_at"`
	// NextAction comes from the vault, and only while the operation requires action.
	NextAction NextAction `json:"next_action,omitzero"`
}

// Evolve applies one of the operation's events.
func (o Operation) Evolve(header Header, fact MoneyFact) Operation {
	if o.CreatedAt.IsZero() {
		o.Payment, o.Actor, o.CreatedAt = header.Subject.Payment(), header.Actor, header.Time
		if about := fact.Common().About(header); about.IsDebit() {
			o.Debit = about
		}
	}
	o.Progress = fact.Common().Operation
	return o
}

// RefusalCode is what clients match on, so it is never renamed or reused.
type RefusalCode string

// The grounds on which the ledger's state refuses a command.
const (
	CaptureExceedsAuthorized RefusalCode = "capture_exceeds_authorized"
	RefundExceedsCaptured    RefusalCode = "refund_exceeds_captured"
	AuthorizationExpired     RefusalCode = "authorization_expired"
	AlreadyVoided            RefusalCode = "already_voided"
	InvalidState             RefusalCode = "invalid_state"
	TooManyOperations        RefusalCode = "too_many_operations"
	CaptureMustBeFinal       RefusalCode = "capture_must_be_final"
	ContradictsProcessor     RefusalCode = "contradicts_processor"
	InsufficientFunds        RefusalCode = "insufficient_funds"
	AccountFrozen            RefusalCode = "account_frozen"
	AccountExists            RefusalCode = "account_exists"
	TooManyEndpoints         RefusalCode = "too_many_endpoints"
)

// Refusal is the ledger's stored "no". It stays the answer to its key whatever happens later.
type Refusal struct {
	Code    RefusalCode `json:"code"`
	Message string      `json:"message"`
}
