package stripe

import (
	"context"
	"regexp"

	"daybook/commands/processor"
)

const errDestination fault = "destination_not_supported"

// What Daybook calls a payout is a transfer to the first of these, and one of Stripe's payouts to the second.
var (
	connectedAccount = regexp.MustCompile(`^acct_\w+$`)
	externalAccount  = regexp.MustCompile(`^(ba|card)_\w+$`)
)

func (a *Adapter) planByDestination(ctx context.Context, request processor.Request) (plan, error) {
	switch {
	case connectedAccount.MatchString(request.Destination):
		return a.planTransfer(ctx, request)
	case externalAccount.MatchString(request.Destination):
		return a.planPayout(ctx, request)
	default:
		return plan{outcome: notFound}, nil
	}
}

// checkDestination fails unless a payout's destination can be sent its amount.
func checkDestination(request processor.Request) error {
	switch {
	case connectedAccount.MatchString(request.Destination):
		return nil
	case !externalAccount.MatchString(request.Destination):
		return errDestination
	case !bankable(request.Amount, request.Currency):
		return errAmount
	default:
		return nil
	}
}
