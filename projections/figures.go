package projections

import (
	"iter"
	"math/big"

	"daybook/domain"
)

// Figures are what the table activity counts, in one currency.
type Figures struct{ Captured, Refunded, Disputed, Fees *big.Int }

// FiguresOf yields what one event adds to the table activity, for a reader who needs a finer grain than ActivityStep.
func FiguresOf(event domain.Event) iter.Seq2[domain.Currency, Figures] {
	counted := activity{}
	if fact, ok := event.Fact.(domain.MoneyFact); ok && len(fact.Common().Postings) > 0 {
		counted.add(&span{tenant: event.Tenant, posted: event.Time}, fact)
	}
	return func(yield func(domain.Currency, Figures) bool) {
		for key, f := range counted {
			if !yield(key.currency, Figures{&f.captured.total, &f.refunded.total, &f.disputed.total, &f.fees.total}) {
				return
			}
		}
	}
}
