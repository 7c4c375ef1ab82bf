package stripe

import (
	"context"

	sdk "github.com/stripe/stripe-go/v85"

	"daybook/commands/processor"
	"daybook/domain"
)

func (a *Adapter) planTransfer(ctx context.Context, request processor.Request) (plan, error) {
	transfer, err := a.findTransfer(ctx, request)
	if err != nil {
		return plan{}, err
	}
	if transfer == nil {
		return plan{outcome: notFound, write: func() (domain.Outcome, error) { return a.createTransfer(ctx, request) }}, nil
	}
	outcome, err := transferOutcome(transfer)
	return plan{outcome: outcome}, err
}

// findTransfer returns nil if there is no such transfer. Each has a group to itself, and so is found at any age.
func (a *Adapter) findTransfer(ctx context.Context, request processor.Request) (*sdk.Transfer, error) {
	if request.Reference != "" {
		return a.client.V1Transfers.Retrieve(ctx, request.Reference, nil)
	}
	list := a.client.V1Transfers.List(ctx, &sdk.TransferListParams{TransferGroup: new(request.Payout.String())})
	return scan(ctx, list.All, func(transfer *sdk.Transfer) bool { return madeBy(request, transfer.Metadata) })
}

func (a *Adapter) createTransfer(ctx context.Context, request processor.Request) (domain.Outcome, error) {
	amount, err := toStripe(request.Amount, request.Currency)
	if err != nil {
		return domain.Outcome{}, err
	}
	transfer, err := a.client.V1Transfers.Create(ctx, &sdk.TransferCreateParams{
		Params: keyed(request), Amount: &amount, Currency: new(stripeCode(request.Currency)),
		Destination: &request.Destination, TransferGroup: new(request.Payout.String()), Metadata: label(request),
	})
	if err != nil {
		return domain.Outcome{}, err
	}
	return transferOutcome(transfer)
}

// transferOutcome has a partly reversed transfer Done for what the destination has kept,
// so that the ledger raises the difference. Undone would hand the whole amount back.
func transferOutcome(transfer *sdk.Transfer) (domain.Outcome, error) {
	outcome := domain.Outcome{Verdict: domain.Done, Currency: isoCode(transfer.Currency), Reference: transfer.ID}
	units := transfer.Amount
	switch {
	case transfer.ID == "": // a transfer has no status, so any JSON would pass for one that succeeded
		return domain.Outcome{}, errStatus
	case transfer.Reversed:
		outcome.Verdict, outcome.Reason = domain.Undone, "transfer_reversed"
	case transfer.AmountReversed > 0:
		units, outcome.Reason = units-transfer.AmountReversed, "transfer_partly_reversed"
	}
	var err error
	outcome.Amount, err = fromStripe(units, transfer.Currency)
	return outcome, err
}
