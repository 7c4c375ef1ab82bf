package stripe

import (
	"cmp"
	"context"
	"errors"

	sdk "github.com/stripe/stripe-go/v85"

	"daybook/commands/processor"
	"daybook/domain"
)

func (a *Adapter) planPayout(ctx context.Context, request processor.Request) (plan, error) {
	id, err := a.findPayout(ctx, request)
	if err != nil {
		return plan{}, err
	}
	if id == "" {
		return plan{outcome: notFound, write: func() (domain.Outcome, error) { return a.createPayout(ctx, request) }}, nil
	}
	payout, err := a.client.V1Payouts.Retrieve(ctx, id, &sdk.PayoutRetrieveParams{Expand: []*string{new("failure_balance_transaction")}})
	if err != nil {
		return plan{}, err
	}
	outcome, err := payoutOutcome(payout)
	return plan{outcome: outcome}, err
}

// findPayout returns the ID of the operation's payout, or nothing. Stripe cannot search payouts.
func (a *Adapter) findPayout(ctx context.Context, request processor.Request) (string, error) {
	if request.Reference != "" {
		return request.Reference, nil
	}
	list := a.client.V1Payouts.List(ctx, &sdk.PayoutListParams{
		ListParams:   sdk.ListParams{Limit: new(int64(pageSize))},
		CreatedRange: sinceAccepted(request),
	})
	payout, err := scan(ctx, list.All, func(payout *sdk.Payout) bool { return madeBy(request, payout.Metadata) })
	switch {
	case payout != nil:
		return payout.ID, nil
	case errors.Is(err, errTooMany) && keyIsFresh(request):
		return "", nil // if it was missed, sending again gets its saved answer
	default:
		return "", err
	}
}

func (a *Adapter) createPayout(ctx context.Context, request processor.Request) (domain.Outcome, error) {
	amount, err := toStripe(request.Amount, request.Currency)
	if err != nil {
		return domain.Outcome{}, err
	}
	payout, err := a.client.V1Payouts.Create(ctx, &sdk.PayoutCreateParams{
		Params: keyed(request), Amount: &amount, Currency: new(stripeCode(request.Currency)),
		Destination: &request.Destination, Metadata: label(request),
	})
	if err != nil {
		return domain.Outcome{}, err
	}
	return payoutOutcome(payout)
}

func payoutOutcome(payout *sdk.Payout) (domain.Outcome, error) {
	amount, err := fromStripe(payout.Amount, payout.Currency)
	outcome := domain.Outcome{Amount: amount, Currency: isoCode(payout.Currency), Reference: payout.ID}
	switch payout.Status {
	case sdk.PayoutStatusPaid:
		outcome.Verdict = domain.Done
	case sdk.PayoutStatusPending, sdk.PayoutStatusInTransit:
		outcome.Verdict = domain.InProgress
	case sdk.PayoutStatusFailed, sdk.PayoutStatusCanceled:
		outcome.Verdict, outcome.Reason = domain.Declined, cmp.Or(code(payout.FailureCode), string(payout.Status))
		if returnedAfterArrival(payout) {
			outcome.Verdict = domain.Undone
		}
	default:
		return domain.Outcome{}, errStatus
	}
	return outcome, err
}

// returnedAfterArrival stands in for "had been paid", of which Stripe keeps no trace. No money rests
// on it: on either verdict, the ledger fails an open payout and reverses one that it saw paid.
func returnedAfterArrival(payout *sdk.Payout) bool {
	back := payout.FailureBalanceTransaction
	return payout.Status == sdk.PayoutStatusFailed && back != nil && back.Created >= payout.ArrivalDate
}
