package stripe

import (
	"cmp"
	"context"

	sdk "github.com/stripe/stripe-go/v85"

	"daybook/commands/processor"
	"daybook/domain"
)

func (a *Adapter) planRefund(ctx context.Context, request processor.Request) (plan, error) {
	refund, err := a.findRefund(ctx, request)
	if err != nil {
		return plan{}, err
	}
	if refund == nil {
		return plan{outcome: notFound, write: func() (domain.Outcome, error) { return a.createRefund(ctx, request) }}, nil
	}
	outcome, err := refundOutcome(refund)
	return plan{outcome: outcome}, err
}

// findRefund returns nil if the payment has no such refund.
func (a *Adapter) findRefund(ctx context.Context, request processor.Request) (*sdk.Refund, error) {
	if id := cmp.Or(request.Origin, request.Reference); id != "" {
		return a.client.V1Refunds.Retrieve(ctx, id, nil)
	}
	if request.PaymentReference == "" {
		return nil, nil
	}
	list := a.client.V1Refunds.List(ctx, &sdk.RefundListParams{
		ListParams:    sdk.ListParams{Limit: new(int64(pageSize))},
		PaymentIntent: &request.PaymentReference,
	})
	return scan(ctx, list.All, func(refund *sdk.Refund) bool { return madeBy(request, refund.Metadata) })
}

func (a *Adapter) createRefund(ctx context.Context, request processor.Request) (domain.Outcome, error) {
	amount, err := toStripe(request.Amount, request.Currency)
	if err != nil {
		return domain.Outcome{}, err
	}
	refund, err := a.client.V1Refunds.Create(ctx, &sdk.RefundCreateParams{
		Params: keyed(request), PaymentIntent: &request.PaymentReference, Amount: &amount, Metadata: label(request),
	})
	if err != nil {
		return domain.Outcome{}, err
	}
	return refundOutcome(refund)
}

func refundOutcome(refund *sdk.Refund) (domain.Outcome, error) {
	amount, err := fromStripe(refund.Amount, refund.Currency)
	outcome := domain.Outcome{Amount: amount, Currency: isoCode(refund.Currency), Reference: refund.ID}
	switch refund.Status {
	case sdk.RefundStatusSucceeded:
		outcome.Verdict = domain.Done
	case sdk.RefundStatusPending, sdk.RefundStatusRequiresAction: // Stripe itself writes to the customer
		outcome.Verdict, outcome.Reason = domain.InProgress, code(refund.PendingReason)
	case sdk.RefundStatusFailed, sdk.RefundStatusCanceled:
		outcome.Verdict, outcome.Reason = domain.Declined, cmp.Or(code(refund.FailureReason), string(refund.Status))
		if refund.BalanceTransaction != nil || refund.FailureBalanceTransaction != nil { // the money had left
			outcome.Verdict = domain.Undone
		}
	default:
		return domain.Outcome{}, errStatus
	}
	return outcome, err
}
