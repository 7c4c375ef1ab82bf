package domain

import (
	"cmp"
	"math/big"
)

// Sums has a total for each currency, which cannot overflow.
// The numbers are never changed in place, so a clone of the map can evolve alone.
type Sums map[Currency]*big.Int

// In returns zero for a currency that has no total.
func (s Sums) In(currency Currency) *big.Int { return cmp.Or(s[currency], new(big.Int)) }

// Add takes a negative amount too.
func (s *Sums) Add(amount Amount, currency Currency) {
	if *s == nil {
		*s = make(Sums)
	}
	sum := big.NewInt(int64(amount))
	(*s)[currency] = sum.Add(sum, s.In(currency))
}
