// Package processor is what Daybook asks of whoever moves the money.
// An adapter only translates: it keeps no state, never retries, and never guesses.
package processor

import (
	"context"
	"errors"
	"net/http"
	"time"

	"daybook/domain"
)

// Settings connect an adapter to one account at its processor.
type Settings struct {
	// URL is the processor's address. It is empty for one that has a usual address.
	URL string `json:"-"`
	// Secret authenticates Daybook's calls.
	Secret string `json:"secret"`
	// WebhookSecrets each vouch for a webhook. With none, every webhook is refused.
	WebhookSecrets []string `json:"webhook_secrets"`
}

// Request is one operation. Every attempt at it has the same request, except that Reference may have been learned.
type Request struct {
	// Operation is the processor's idempotency key.
	Operation domain.OperationID
	// Type is sale, authorize, capture, void, refund or payout. An expiry is sent as a void.
	Type     domain.OperationType
	Amount   domain.Amount
	Currency domain.Currency
	// AcceptedAt is before the first attempt.
	AcceptedAt time.Time
	// Reference is the processor's ID for this operation, if an earlier outcome gave it.
	Reference string
	// Origin is the ID under which Inspect reported a refund that was made at the
	// processor. Such an operation is only ever observed.
	Origin string

	Payment domain.PaymentID
	// PaymentReference is the Reference of the operation that opened the payment.
	PaymentReference string

	// PaymentMethod, Customer and ReturnURL go with a sale or an authorization. Observe gets no PaymentMethod.
	PaymentMethod, Customer, ReturnURL string

	// Payout and Destination go with a payout, which has no Payment.
	Payout      domain.PayoutID
	Destination string

	// Final is set on a capture that releases the rest.
	Final bool
	// Captured is what the payment's other captures have taken. No other capture or void is in flight.
	Captured domain.Amount
}

// Traits are what recovery has to know about a processor.
type Traits struct {
	// ResendWindow is how long after its first attempt an operation can be sent again
	// and still take effect once, with a good margin. Zero means for ever.
	ResendWindow time.Duration
	// ProvesAbsence is set if domain.NotFound is certain, and not just a search that found nothing yet.
	ProvesAbsence bool
}

// Finding is what a notice turned out to be about.
type Finding struct {
	// Operation is one of Daybook's own, to be observed.
	Operation domain.OperationID
	// Payment is set otherwise. Alone, it has the payment's open operations observed.
	Payment domain.PaymentID
	// Refund is one that was made at the processor, not through Daybook.
	Refund *OutsideRefund
	// Dispute is the whole dispute as it stands.
	Dispute *domain.DisputeReport
}

// OwnOperation is what Inspect finds for a notice that names one of Daybook's operations.
// It needs no call: the operation is observed next.
func OwnOperation(id string) (finding Finding, err error) {
	if finding.Operation.UnmarshalText([]byte(id)) != nil {
		return Finding{}, ErrIrrelevant
	}
	return finding, nil
}

// OutsideRefund is a refund that Daybook did not ask for. Its outcome always has the amount and currency.
type OutsideRefund struct {
	ID      string
	Outcome domain.Outcome
}

var (
	// ErrBadSignature means that a webhook is forged, stale, or signed only with secrets that are not in use.
	ErrBadSignature = errors.New("the webhook's signature is not valid")
	// ErrMalformed means that a webhook is signed but cannot be read.
	ErrMalformed = errors.New("the webhook cannot be read")
	// ErrIrrelevant means that a webhook or notice is about nothing that Daybook keeps.
	ErrIrrelevant = errors.New("the webhook does not concern the ledger")
)

// Adapter speaks to one processor. It is safe for concurrent use, and every call ends with its context.
// Its errors and reasons hold no token and no secret.
type Adapter interface {
	Traits() Traits

	// Send asks for the operation, in such a way that sending it again within the window changes nothing.
	// A request that can never be sent is Declined. Send never says NotFound.
	Send(ctx context.Context, request Request) domain.Outcome

	// Observe asks what became of the operation, and moves no money. NotFound invites
	// another Send. Observe never says NotExecuted: a question that fails leaves it Unsure.
	Observe(ctx context.Context, request Request) domain.Outcome

	// ReadWebhook checks a webhook's signature, and calls nobody. It fails with one of this package's errors.
	ReadWebhook(header http.Header, body []byte) (domain.Notice, error)

	// Inspect asks what a notice is about. After any error but ErrIrrelevant it is asked again later.
	Inspect(ctx context.Context, notice domain.Notice) (Finding, error)
}
