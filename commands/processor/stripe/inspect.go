package stripe

import (
	"context"
	"errors"
	"fmt"

	sdk "github.com/stripe/stripe-go/v85"

	"daybook/commands/processor"
	"daybook/domain"
)

// Inspect implements processor.Adapter.
func (a *Adapter) Inspect(ctx context.Context, notice domain.Notice) (processor.Finding, error) {
	finding, err := a.inspect(ctx, notice)
	switch {
	case err == nil:
		return finding, nil
	case errors.Is(err, processor.ErrIrrelevant), isMissing(err):
		return processor.Finding{}, processor.ErrIrrelevant
	default:
		return processor.Finding{}, fmt.Errorf("ask Stripe about a %s: %s", notice.Kind, describe(err))
	}
}

// isMissing holds for an object of another account, or of the other of live and test mode.
func isMissing(err error) bool {
	answer, ok := errors.AsType[*sdk.Error](err)
	return ok && answer.Code == sdk.ErrorCodeResourceMissing
}

func (a *Adapter) inspect(ctx context.Context, notice domain.Notice) (processor.Finding, error) {
	switch notice.Kind {
	case domain.NoticeOperation:
		return processor.OwnOperation(notice.Object)
	case domain.NoticePayment:
		return a.inspectIntent(ctx, notice.Object)
	case domain.NoticeRefund:
		return a.inspectRefund(ctx, notice.Object)
	case domain.NoticeDispute:
		return a.inspectDispute(ctx, notice.Object)
	default:
		return processor.Finding{}, processor.ErrIrrelevant
	}
}

func (a *Adapter) inspectIntent(ctx context.Context, id string) (processor.Finding, error) {
	intent, err := a.intent(ctx, id)
	if err != nil {
		return processor.Finding{}, err
	}
	if operation, ok := operationIn(intent.Metadata); ok && !movedOn(intent) {
		return processor.Finding{Operation: operation}, nil // even if we hold it for failed
	}
	return about(intent)
}

// movedOn reports whether a capture or a void may be behind the intent's state, and not just its opening.
func movedOn(intent *sdk.PaymentIntent) bool {
	return intent.Status == sdk.PaymentIntentStatusCanceled ||
		intent.CaptureMethod == sdk.PaymentIntentCaptureMethodManual && intent.AmountReceived > 0
}

func (a *Adapter) inspectRefund(ctx context.Context, id string) (processor.Finding, error) {
	refund, err := a.client.V1Refunds.Retrieve(ctx, id, &sdk.RefundRetrieveParams{Expand: withIntent()})
	if err != nil {
		return processor.Finding{}, err
	}
	if operation, ok := operationIn(refund.Metadata); ok {
		return processor.Finding{Operation: operation}, nil
	}
	if refund.Reason == sdk.RefundReasonExpiredUncapturedCharge { // a released hold: no money had moved
		return processor.Finding{}, processor.ErrIrrelevant
	}
	finding, err := about(refund.PaymentIntent)
	if err != nil {
		return finding, err
	}
	outcome, err := refundOutcome(refund)
	finding.Refund = &processor.OutsideRefund{ID: refund.ID, Outcome: outcome}
	return finding, err
}

func (a *Adapter) inspectDispute(ctx context.Context, id string) (processor.Finding, error) {
	dispute, err := a.client.V1Disputes.Retrieve(ctx, id, &sdk.DisputeRetrieveParams{Expand: withIntent()})
	if err != nil {
		return processor.Finding{}, err
	}
	finding, err := about(dispute.PaymentIntent)
	if err != nil {
		return finding, err
	}
	finding.Dispute, err = disputeReport(dispute)
	return finding, err
}

func withIntent() []*string { return []*string{new("payment_intent")} }

// about names an intent's payment. The account may also have charges that Daybook did not make.
func about(intent *sdk.PaymentIntent) (processor.Finding, error) {
	if intent != nil {
		if payment, ok := paymentIn(intent.Metadata); ok {
			return processor.Finding{Payment: payment}, nil
		}
	}
	return processor.Finding{}, processor.ErrIrrelevant
}
