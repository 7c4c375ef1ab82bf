package stripe

import (
	"context"

	sdk "github.com/stripe/stripe-go/v85"

	"daybook/commands/processor"
	"daybook/domain"
)

// planVoid cancels the intent or, if a part is captured, releases the rest by a final capture of nothing.
func (a *Adapter) planVoid(ctx context.Context, request processor.Request) (plan, error) {
	return a.planOnIntent(ctx, request, voidOutcome, func(intent *sdk.PaymentIntent) (*sdk.PaymentIntent, error) {
		if intent.AmountReceived == 0 {
			return a.client.V1PaymentIntents.Cancel(ctx, request.PaymentReference, &sdk.PaymentIntentCancelParams{Params: keyed(request)})
		}
		return a.client.V1PaymentIntents.Capture(ctx, request.PaymentReference, &sdk.PaymentIntentCaptureParams{
			Params: keyed(request), AmountToCapture: new(int64(0)), FinalCapture: new(true),
		})
	})
}

// voidOutcome is Done once the rest has been released, whoever saw to that.
// On expiry, Stripe cancels an untouched intent and lets a partly captured one succeed.
func voidOutcome(request processor.Request, intent *sdk.PaymentIntent, received domain.Amount) domain.Outcome {
	outcome := domain.Outcome{Reference: intent.ID}
	switch {
	case received > request.Captured, intent.AmountReceived > 0 && intent.AmountReceived >= intent.Amount:
		outcome.Verdict, outcome.Reason = domain.Declined, "already_captured"
	case intent.Status == sdk.PaymentIntentStatusCanceled, intent.Status == sdk.PaymentIntentStatusSucceeded:
		outcome.Verdict = domain.Done
	case intent.Status == sdk.PaymentIntentStatusProcessing: // it can rarely be canceled now
		outcome.Verdict = domain.InProgress
	default:
		return notFound
	}
	return outcome
}
