package domain

import (
	"math/big"
	"strings"

	"github.com/bojanz/currency"
)

// Amount is a number of a currency's ISO 4217 minor units.
type Amount int64

// MaxAmount is the largest amount of one command. It is exact in a JavaScript number.
const MaxAmount Amount = 999_999_999_999_999

func (a Amount) validate(field string) error {
	if a < 1 || a > MaxAmount {
		return Invalid(field, "must be given as a whole number of minor units from 1 to %d", MaxAmount)
	}
	return nil
}

// Currency is an ISO 4217 code.
type Currency string

// Canonical returns the code in upper case, as it is stored.
func (c Currency) Canonical() Currency {
	return Currency(strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' { // not ToUpper, which would read "uſd" as USD
			return r - 'a' + 'A'
		}
		return r
	}, string(c)))
}

// InUse reports whether new money may be recorded in the currency. Codes get
// withdrawn, so nothing that is already stored may depend on this.
func (c Currency) InUse() bool {
	_, ok := currency.GetDigits(string(c.Canonical()))
	return ok
}

// Digits is how many decimal places the minor unit has. A code that has been withdrawn gets the usual two.
func (c Currency) Digits() int {
	if digits, ok := currency.GetDigits(string(c)); ok {
		return int(digits)
	}
	return 2
}

// Decimal writes a number of minor units in the major unit, exactly.
func (c Currency) Decimal(minor *big.Int) string {
	sign, digits, places := "", minor.String(), c.Digits()
	if places == 0 {
		return digits
	}
	if minor.Sign() < 0 {
		sign, digits = "-", digits[1:]
	}
	digits = strings.Repeat("0", max(0, places+1-len(digits))) + digits
	return sign + digits[:len(digits)-places] + "." + digits[len(digits)-places:]
}

const notInUse = "must be the ISO 4217 code of a currency in use, such as USD"

func (c Currency) checkInUse() error {
	if !c.InUse() {
		return Invalid("currency", notInUse)
	}
	return nil
}
