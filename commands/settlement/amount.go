package settlement

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	iso "github.com/bojanz/currency"

	"daybook/domain"
)

// DecimalMark is what stands between an amount's whole units and its fraction.
type DecimalMark string

// The decimal marks.
const (
	Point DecimalMark = "point"
	Comma DecimalMark = "comma"
)

var (
	errNotAmount       = errors.New("is not an amount")
	errAmbiguousAmount = ambiguity("can be read as a fraction or as thousands; set the option decimal to point or comma")

	// amountNoise is what spreadsheets write in and around a number, and what cannot be a decimal mark.
	amountNoise = strings.NewReplacer("\u2212", "-", "\u00a0", " ", "\u202f", " ", "'", " ", "\u2019", " ", "$", "", "€", "", "£", "", "¥", "", "₹", "")
	// grouped allows India's groups of two as well.
	grouped = regexp.MustCompile(`^[1-9]\d{0,2}(?:[., ]\d{2,3})*[., ]\d{3}$`)
)

// amount reads major units exactly. The first value that shows the file's decimal mark sets it for the rest.
func (o *Options) amount(text string, currency domain.Currency) (domain.Amount, error) {
	if text == "" {
		return 0, nil
	}
	if strings.Trim(text, "0123456789.,-") != "" {
		text = amountNoise.Replace(text)
	}
	number, sign := unsigned(text, currency)
	whole, fraction, err := o.split(number)
	if err != nil {
		return 0, err
	}
	amount, err := minorUnits(whole, fraction, currency)
	return sign * amount, err
}

// unsigned takes off the currency's code, and a sign in front, behind or as parentheses.
func unsigned(text string, currency domain.Currency) (number string, sign domain.Amount) {
	text = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(text, string(currency)), string(currency)))
	for _, minus := range [][2]string{{"-", ""}, {"", "-"}, {"(", ")"}} {
		if len(text) > 1 && strings.HasPrefix(text, minus[0]) && strings.HasSuffix(text, minus[1]) {
			return strings.TrimSpace(text[len(minus[0]) : len(text)-len(minus[1])]), -1
		}
	}
	return strings.TrimPrefix(text, "+"), 1
}

// split returns the digits on each side of the decimal mark.
func (o *Options) split(number string) (whole, fraction string, err error) {
	whole = number
	if last := strings.LastIndexAny(number, ".,"); last >= 0 {
		mark := Point
		if number[last] == ',' {
			mark = Comma
		}
		mayGroup := len(number)-last == len(",000") && strings.IndexAny(number, "., ") == last && grouped.MatchString(number)
		switch repeated := strings.IndexByte(number, number[last]) < last; {
		case mayGroup && o.Decimal == "":
			return "", "", errAmbiguousAmount
		case repeated && o.Decimal != mark, mayGroup && o.Decimal != mark:
			// The mark stands between thousands.
		case repeated:
			return "", "", errNotAmount
		case o.Decimal != "" && o.Decimal != mark:
			return "", "", fmt.Errorf("has a decimal %s where the file has a decimal %s", mark, o.Decimal)
		default:
			whole, fraction, o.Decimal = number[:last], number[last+1:], mark
		}
	}
	if strings.ContainsAny(whole, "., ") && grouped.MatchString(whole) {
		whole = strings.Join(strings.FieldsFunc(whole, func(r rune) bool { return r < '0' }), "")
	}
	return whole, fraction, nil
}

// minorUnits never rounds.
func minorUnits(whole, fraction string, currency domain.Currency) (domain.Amount, error) {
	if digits := whole + fraction; digits == "" || strings.Trim(digits, "0123456789") != "" {
		return 0, errNotAmount
	}
	places, _ := iso.GetDigits(string(currency))
	if fraction = strings.TrimRight(fraction, "0"); len(fraction) > int(places) {
		return 0, fmt.Errorf("has more decimals than the %d of %s", places, currency)
	}
	units, err := strconv.ParseInt("0"+whole+fraction+strings.Repeat("0", int(places)-len(fraction)), 10, 64)
	if err != nil || domain.Amount(units) > domain.MaxAmount {
		return 0, errors.New("is too large")
	}
	return domain.Amount(units), nil
}
