package stripe

import (
	"context"
	"time"

	sdk "github.com/stripe/stripe-go/v85"

	"daybook/commands/processor"
	"daybook/domain"
)

// open sends a sale or an authorization. Finding an intent without
// its ID is slow, so that is left out while the key alone is enough.
func (a *Adapter) open(ctx context.Context, request processor.Request) domain.Outcome {
	look := a.planOpening
	if request.Reference == "" && keyIsFresh(request) {
		look = a.planCreation
	}
	outcome, _ := carryOut(ctx, request, look)
	return outcome
}

// keyIsFresh reports whether Stripe is sure to remember every earlier attempt.
func keyIsFresh(request processor.Request) bool { return time.Since(request.AcceptedAt) < resendWindow }

func (a *Adapter) planOpening(ctx context.Context, request processor.Request) (plan, error) {
	id, err := a.findIntent(ctx, request)
	if err != nil {
		return plan{}, err
	}
	if id == "" {
		return a.planCreation(ctx, request)
	}
	intent, err := a.intent(ctx, id)
	if err != nil {
		return plan{}, err
	}
	outcome, err := openingOutcome(request, intent)
	return plan{outcome: outcome}, err
}

func (a *Adapter) planCreation(ctx context.Context, request processor.Request) (plan, error) {
	return plan{outcome: notFound, write: func() (domain.Outcome, error) {
		amount, err := toStripe(request.Amount, request.Currency)
		if err != nil {
			return domain.Outcome{}, err
		}
		intent, err := a.client.V1PaymentIntents.Create(ctx, creation(request, amount))
		if err != nil {
			return domain.Outcome{}, err
		}
		return openingOutcome(request, intent)
	}}, nil
}

func creation(request processor.Request, amount int64) *sdk.PaymentIntentCreateParams {
	params := &sdk.PaymentIntentCreateParams{
		Params:                  keyed(request),
		Amount:                  &amount,
		Currency:                new(stripeCode(request.Currency)),
		PaymentMethod:           &request.PaymentMethod,
		Confirm:                 new(true),
		CaptureMethod:           sdk.String(sdk.PaymentIntentCaptureMethodAutomatic),
		AutomaticPaymentMethods: &sdk.PaymentIntentCreateAutomaticPaymentMethodsParams{Enabled: new(true)},
		Metadata:                label(request),
		Expand:                  withCharge(),
	}
	if request.Customer != "" {
		params.Customer = &request.Customer
	}
	if request.ReturnURL != "" {
		params.ReturnURL = &request.ReturnURL
	} else { // or Stripe may demand one
		params.AutomaticPaymentMethods.AllowRedirects = new("never")
	}
	if request.Type == domain.OperationAuthorize {
		params.CaptureMethod = sdk.String(sdk.PaymentIntentCaptureMethodManual)
		params.PaymentMethodOptions = &sdk.PaymentIntentCreatePaymentMethodOptionsParams{
			Card: &sdk.PaymentIntentCreatePaymentMethodOptionsCardParams{RequestMulticapture: new("if_available")},
		}
	}
	return params
}
