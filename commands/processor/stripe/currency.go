package stripe

import (
	"strings"

	sdk "github.com/stripe/stripe-go/v85"

	"daybook/domain"
)

const (
	errCurrency fault = "currency_not_supported"
	errAmount   fault = "amount_not_representable"
)

// scale says that the smallest step of a currency is so many ISO minor units, and so many of Stripe's units.
type scale struct{ iso, stripe int64 }

func scaleOf(currency domain.Currency) (scale, error) {
	switch currency.Canonical() {
	case "MGA":
		return scale{iso: 100, stripe: 1}, nil
	case "ISK":
		return scale{iso: 1, stripe: 100}, nil
	case "BHD", "JOD", "KWD", "OMR", "TND":
		return scale{iso: 10, stripe: 10}, nil
	case "UGX", "CLF", "IQD", "LYD", "UYI", "UYW":
		// Stripe documents two scales for UGX and none for the rest. A wrong guess is out by ten times or more.
		return scale{}, errCurrency
	default:
		return scale{iso: 1, stripe: 1}, nil
	}
}

// toStripe converts an amount to be sent. It never rounds.
func toStripe(amount domain.Amount, currency domain.Currency) (int64, error) {
	step, err := scaleOf(currency)
	if err != nil {
		return 0, err
	}
	if amount < 1 || amount > domain.MaxAmount || int64(amount)%step.iso != 0 {
		return 0, errAmount
	}
	return int64(amount) / step.iso * step.stripe, nil
}

// bankable reports whether Stripe can pay the amount to a bank. It charges in fractions of HUF and TWD, but pays none out.
func bankable(amount domain.Amount, currency domain.Currency) bool {
	switch currency.Canonical() {
	case "HUF", "TWD":
		return amount%100 == 0
	default:
		return true
	}
}

// fromStripe converts an amount of either sign. It never rounds, but takes
// any whole number of ISO minor units, since a fee need not keep to the step.
func fromStripe(amount int64, currency sdk.Currency) (domain.Amount, error) {
	step, err := scaleOf(isoCode(currency))
	if err != nil {
		return 0, err
	}
	limit := int64(domain.MaxAmount) * step.stripe / step.iso
	if amount < -limit || amount > limit || amount*step.iso%step.stripe != 0 {
		return 0, errAmount
	}
	return domain.Amount(amount * step.iso / step.stripe), nil
}

func isoCode(currency sdk.Currency) domain.Currency { return domain.Currency(currency).Canonical() }

func stripeCode(currency domain.Currency) string { return strings.ToLower(string(currency)) }
