package settlement

import (
	"hash/maphash"

	"daybook/domain"
)

// conversions finds a conversion that would be booked twice: by a line with an original amount, which
// holds both of its sides, and by a line for the other side. It maps each side to whether a line implied it.
type conversions map[uint64]implied

// implied is set for a side that is a line's original amount, and not its gross one.
type implied bool

var sideSeed = maphash.MakeSeed()

func (c conversions) add(l domain.Line, number int) error {
	if l.Kind != domain.LineConversion {
		return nil
	}
	if c.note(l, l.Gross, l.Currency, false) || (l.OriginalCurrency != "" && c.note(l, -l.Original, l.OriginalCurrency, true)) {
		return &Error{number, "an earlier conversion of this day may be the other side of this one, and one of them has an original amount; " +
			"give each conversion either one line with an original amount, or a line for each currency without"}
	}
	return nil
}

// note reports whether the side has been given in the other way.
func (c conversions) note(l domain.Line, amount domain.Amount, currency domain.Currency, way implied) (clashes bool) {
	type side struct {
		amount    domain.Amount
		currency  domain.Currency
		year, day int
	}
	key := maphash.Comparable(sideSeed, side{amount, currency, l.EffectiveAt.Year(), l.EffectiveAt.YearDay()})
	earlier, known := c[key]
	c[key] = way
	return known && earlier != way
}
