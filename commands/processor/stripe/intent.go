package stripe

import (
	"context"
	"time"

	sdk "github.com/stripe/stripe-go/v85"

	"daybook/commands/processor"
	"daybook/domain"
)

const errStatus fault = "Stripe's answer has an unexpected status"

func (a *Adapter) intent(ctx context.Context, id string) (*sdk.PaymentIntent, error) {
	return a.client.V1PaymentIntents.Retrieve(ctx, id, &sdk.PaymentIntentRetrieveParams{Expand: withCharge()})
}

// withCharge asks for the charge too, since it has the terms of an authorization.
func withCharge() []*string { return []*string{new("latest_charge")} }

// openingOutcome reads a sale or an authorization from its intent, however far that has moved on since.
func openingOutcome(request processor.Request, intent *sdk.PaymentIntent) (domain.Outcome, error) {
	outcome := domain.Outcome{Reference: intent.ID}
	switch {
	case request.Type == domain.OperationAuthorize && wasAuthorized(intent):
		return authorization(intent)
	case intent.Status == sdk.PaymentIntentStatusSucceeded:
		return done(intent, intent.AmountReceived)
	case intent.Status == sdk.PaymentIntentStatusProcessing:
		outcome.Verdict = domain.InProgress
	case intent.Status == sdk.PaymentIntentStatusRequiresAction:
		outcome.Verdict, outcome.NextAction = domain.AwaitsCustomer, nextAction(intent)
	case intent.Status == sdk.PaymentIntentStatusCanceled:
		outcome.Verdict, outcome.Reason = domain.Declined, cancellation(intent)
	case intent.Status == sdk.PaymentIntentStatusRequiresPaymentMethod && intent.LastPaymentError != nil:
		outcome.Verdict, outcome.Reason = domain.Declined, describeAnswer(intent.LastPaymentError)
	default: // such as a confirmation that broke off, which Stripe may still finish
		outcome.Verdict, outcome.Reason = domain.Unsure, string(errStatus)
	}
	return outcome, nil
}

// wasAuthorized holds after a cancellation too: that ends an authorization, and does not make it a decline.
func wasAuthorized(intent *sdk.PaymentIntent) bool {
	switch intent.Status {
	case sdk.PaymentIntentStatusRequiresCapture, sdk.PaymentIntentStatusSucceeded:
		return true
	case sdk.PaymentIntentStatusCanceled:
		return intent.LatestCharge != nil && intent.LatestCharge.Status == sdk.ChargeStatusSucceeded
	default:
		return false
	}
}

func authorization(intent *sdk.PaymentIntent) (domain.Outcome, error) {
	outcome, err := done(intent, intent.Amount)
	card := cardOf(intent)
	outcome.CapturesOnce = card.Multicapture == nil ||
		card.Multicapture.Status != sdk.ChargePaymentMethodDetailsCardMulticaptureStatusAvailable
	if card.CaptureBefore > 0 {
		outcome.ExpiresAt = time.Unix(card.CaptureBefore, 0).UTC()
	}
	return outcome, err
}

// cardOf is empty for any other means of payment.
func cardOf(intent *sdk.PaymentIntent) *sdk.ChargePaymentMethodDetailsCard {
	charge := intent.LatestCharge
	if charge == nil || charge.PaymentMethodDetails == nil || charge.PaymentMethodDetails.Card == nil {
		return &sdk.ChargePaymentMethodDetailsCard{}
	}
	return charge.PaymentMethodDetails.Card
}

func done(intent *sdk.PaymentIntent, units int64) (domain.Outcome, error) {
	amount, err := fromStripe(units, intent.Currency)
	return domain.Outcome{Verdict: domain.Done, Amount: amount, Currency: isoCode(intent.Currency), Reference: intent.ID}, err
}

func nextAction(intent *sdk.PaymentIntent) domain.NextAction {
	action := domain.NextAction{ClientSecret: intent.ClientSecret}
	if intent.NextAction != nil && intent.NextAction.RedirectToURL != nil {
		action.URL = intent.NextAction.RedirectToURL.URL
	}
	return action
}

func cancellation(intent *sdk.PaymentIntent) string {
	if why := code(intent.CancellationReason); why != "" {
		return "canceled: " + why
	}
	return "canceled"
}
