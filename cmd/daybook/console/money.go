package console

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"daybook/domain"
)

// money is an amount as it is shown: exact, in its currency's own decimals.
type money struct {
	Figure   string
	Currency domain.Currency
	Zero     bool
}

func (m money) String() string { return m.Figure + "\u00a0" + string(m.Currency) }

func amountIn(amount domain.Amount, currency domain.Currency) money {
	return totalIn(*big.NewInt(int64(amount)), currency)
}

func totalIn(minor big.Int, currency domain.Currency) money {
	return money{Figure: grouped(currency.Decimal(&minor)), Currency: currency, Zero: minor.Sign() == 0}
}

func count(n int64) string { return grouped(strconv.FormatInt(n, 10)) }

// grouped puts commas between a decimal's thousands, and a true minus sign before it.
func grouped(decimal string) string {
	digits, negative := strings.CutPrefix(decimal, "-")
	whole, _, _ := strings.Cut(digits, ".")
	for at := len(whole) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	if negative {
		return "−" + digits
	}
	return digits
}

// typedAmount allows commas between thousands only where a point shows that they are not the decimal mark.
var typedAmount = regexp.MustCompile(`^(?:\d+(?:\.\d+)?|[1-9]\d{0,2}(?:,\d{3})+\.\d+)$`)

// parseAmount reads major units exactly. It never rounds, and refuses what could be read in two ways.
func parseAmount(text string, currency domain.Currency) (domain.Amount, error) {
	whole, fraction, _ := strings.Cut(strings.ReplaceAll(text, ",", ""), ".")
	places := currency.Digits()
	switch {
	case !typedAmount.MatchString(text):
		return 0, domain.Invalid("amount", "must be written like %s, with no sign and no separator between thousands", currency.Decimal(big.NewInt(123450)))
	case len(fraction) > places && places == 0:
		return 0, domain.Invalid("amount", "must be a whole number, since %s has no decimals", currency)
	case len(fraction) > places:
		return 0, domain.Invalid("amount", "has more decimals than the %d of %s", places, currency)
	}
	minor, err := strconv.ParseInt(whole+fraction+strings.Repeat("0", places-len(fraction)), 10, 64)
	if amount := domain.Amount(minor); err != nil || amount < 1 || amount > domain.MaxAmount {
		return 0, domain.Invalid("amount", "must be from %s to %s", amountIn(1, currency).Figure, amountIn(domain.MaxAmount, currency))
	}
	return domain.Amount(minor), nil
}
