package stripe

import (
	"daybook/commands/processor"
	"daybook/domain"
)

// The metadata by which Daybook knows its own objects. Stripe keeps them for ever, so they are never renamed.
const (
	operationKey = "daybook_operation"
	paymentKey   = "daybook_payment"
	payoutKey    = "daybook_payout"
	// capturePrefix is followed by the total that was captured before. See marks.
	capturePrefix = "daybook_capture_"
)

func label(request processor.Request) map[string]string {
	if request.Type == domain.OperationPayout {
		return map[string]string{operationKey: request.Operation.String(), payoutKey: request.Payout.String()}
	}
	return map[string]string{operationKey: request.Operation.String(), paymentKey: request.Payment.String()}
}

func madeBy(request processor.Request, metadata map[string]string) bool {
	return metadata[operationKey] == request.Operation.String()
}

func operationIn(metadata map[string]string) (id domain.OperationID, ok bool) {
	err := id.UnmarshalText([]byte(metadata[operationKey]))
	return id, err == nil
}

func paymentIn(metadata map[string]string) (id domain.PaymentID, ok bool) {
	err := id.UnmarshalText([]byte(metadata[paymentKey]))
	return id, err == nil
}
