package stripe

import (
	"context"
	"strconv"
	"strings"

	sdk "github.com/stripe/stripe-go/v85"

	"daybook/commands/processor"
	"daybook/domain"
)

func (a *Adapter) planCapture(ctx context.Context, request processor.Request) (plan, error) {
	return a.planOnIntent(ctx, request, captureOutcome, func(intent *sdk.PaymentIntent) (*sdk.PaymentIntent, error) {
		amount, err := toStripe(request.Amount, request.Currency)
		if err != nil {
			return nil, err
		}
		params := &sdk.PaymentIntentCaptureParams{Params: keyed(request), AmountToCapture: &amount}
		params.AddMetadata(capturePrefix+strconv.FormatInt(int64(request.Captured), 10), request.Operation.String())
		if !request.Final && amount < intent.AmountCapturable { // without multicapture, Stripe refuses this
			params.FinalCapture = new(false)
		}
		return a.client.V1PaymentIntents.Capture(ctx, request.PaymentReference, params)
	})
}

// captureOutcome tells one capture from the others by its mark. Money that
// was taken with no mark, as in Stripe's dashboard, counts for this capture.
func captureOutcome(request processor.Request, intent *sdk.PaymentIntent, received domain.Amount) domain.Outcome {
	marks := marksOf(intent)
	start, marked := marks.startOf(request.Operation)
	if !marked {
		start = request.Captured
	}
	outcome := domain.Outcome{Reference: intent.ID}
	switch {
	case intent.Status == sdk.PaymentIntentStatusProcessing:
		outcome.Verdict = domain.InProgress
	case received > start && !marked && marks[start] != "":
		outcome.Verdict, outcome.Reason = domain.Unsure, "Stripe shows another capture in this one's place"
	case received > start:
		outcome.Verdict = domain.Done
		outcome.Amount, outcome.Currency = marks.endOf(start, received)-start, isoCode(intent.Currency)
	case received < start:
		outcome.Verdict, outcome.Reason = domain.Declined, "earlier_captures_missing"
	case intent.Status == sdk.PaymentIntentStatusCanceled:
		outcome.Verdict, outcome.Reason = domain.Declined, cancellation(intent)
	case intent.Status == sdk.PaymentIntentStatusSucceeded:
		outcome.Verdict, outcome.Reason = domain.Declined, "authorization_closed"
	default:
		return notFound
	}
	return outcome
}

// marks name the operation that last tried to capture, for each total that had been captured before.
//
// Stripe keeps only a running total, so each capture leaves a mark in the intent's metadata. A mark alone proves
// nothing, since a failed call might leave one too; but then the total has not passed it, and the next try replaces it.
type marks map[domain.Amount]string

func marksOf(intent *sdk.PaymentIntent) marks {
	found := marks{}
	for key, operation := range intent.Metadata {
		digits, isMark := strings.CutPrefix(key, capturePrefix)
		if start, err := strconv.ParseInt(digits, 10, 64); isMark && err == nil {
			found[domain.Amount(start)] = operation
		}
	}
	return found
}

func (m marks) startOf(operation domain.OperationID) (domain.Amount, bool) {
	for start, owner := range m {
		if owner == operation.String() {
			return start, true
		}
	}
	return 0, false
}

// endOf returns the total that the capture from start reached.
func (m marks) endOf(start, received domain.Amount) domain.Amount {
	end := received
	for next := range m {
		if next > start {
			end = min(end, next)
		}
	}
	return end
}
