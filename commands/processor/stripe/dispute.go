package stripe

import (
	"errors"

	sdk "github.com/stripe/stripe-go/v85"

	"daybook/domain"
)

const errMixedCurrencies fault = "the dispute has moved money in more than one currency"

// disputeReport takes the money from the balance transactions, which are in the account's currency, not the charge's.
func disputeReport(dispute *sdk.Dispute) (*domain.DisputeReport, error) {
	currency := dispute.Currency
	if len(dispute.BalanceTransactions) > 0 {
		currency = dispute.BalanceTransactions[0].Currency
	}
	report := &domain.DisputeReport{Reference: dispute.ID, Status: disputeStatus(dispute), Currency: isoCode(currency)}
	for _, transaction := range dispute.BalanceTransactions {
		if transaction.Currency != currency {
			return nil, errMixedCurrencies
		}
		amount, amountErr := fromStripe(transaction.Amount, currency)
		fee, feeErr := fromStripe(transaction.Fee, currency)
		if err := errors.Join(amountErr, feeErr); err != nil {
			return nil, err
		}
		report.Movements = append(report.Movements, domain.Movement{ID: transaction.ID, Amount: amount, Fee: fee})
	}
	return report, nil
}

func disputeStatus(dispute *sdk.Dispute) domain.DisputeStatus {
	switch dispute.Status {
	case sdk.DisputeStatusWarningNeedsResponse, sdk.DisputeStatusWarningUnderReview:
		return domain.DisputeInquiry
	case sdk.DisputeStatusWarningClosed:
		return domain.DisputeClosed
	case sdk.DisputeStatusWon:
		return domain.DisputeWon
	case sdk.DisputeStatusLost:
		return domain.DisputeLost
	case sdk.DisputeStatusPrevented: // stopped short of a chargeback, perhaps by giving the money up
		if len(dispute.BalanceTransactions) > 0 {
			return domain.DisputeLost
		}
		return domain.DisputeClosed
	default: // a status that is new to us must not keep the movements off the books
		return domain.DisputeOpen
	}
}
