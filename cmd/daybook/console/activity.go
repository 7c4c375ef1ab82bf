package console

import (
	"cmp"
	"context"
	"maps"
	"math/big"
	"slices"
	"time"

	"daybook/domain"
	"daybook/projections"
	"daybook/queries"
)

// activity is the overview's charts, of one currency.
type activity struct {
	scale
	Currency domain.Currency
	// Currencies are those that had activity in the range.
	Currencies []domain.Currency
	// Charts are of what was captured, refunded, disputed and paid in fees.
	Charts []chart
}

func readActivity(v *visit, now time.Time) (activity, error) {
	ctx, cancel := v.bounded()
	defer cancel()
	s, chosen := ranges[v.Value("range")]
	if !chosen {
		s = ranges["30d"]
	}
	s = s.through(now)
	found, err := v.console.Reader.Activity(ctx, v.view(), s.edges())
	if err == nil && !chosen && len(found) > 0 {
		s, found, err = zoomIn(ctx, v, found)
	}
	return plot(s, found, domain.Currency(v.Value("currency")).Canonical()), err
}

// zoomIn takes the days that had activity, and returns it on the finest scale that holds it.
func zoomIn(ctx context.Context, v *visit, days []queries.Activity) (scale, []queries.Activity, error) {
	const grain = projections.ActivityStep
	first, end := days[0].At, days[len(days)-1].At.Add(day)
	if end.Sub(first) > minPeriods*day {
		return fitted(days, day), days, nil
	}
	found, err := v.console.Reader.Activity(ctx, v.view(), scale{first, grain, int(end.Sub(first) / grain)}.edges())
	if err != nil || len(found) == 0 {
		return fitted(days, day), days, err
	}
	s := fitted(found, grain)
	if s.step > grain || v.eventual {
		return s, found, nil
	}
	// A ledger that is minutes old would be one bar, but is also short enough to read.
	exact, err := v.console.Reader.YoungActivity(ctx, v.User.Tenant)
	if exact = slices.DeleteFunc(exact, func(a queries.Activity) bool { return a.At.Before(s.start) }); len(exact) > 0 {
		return fitted(exact, time.Second), exact, nil
	}
	return s, found, err
}

// plot shows the currency that is asked for, if it had activity.
func plot(s scale, found []queries.Activity, currency domain.Currency) activity {
	if len(found) == 0 {
		return activity{scale: s}
	}
	in := make(map[domain.Currency][]queries.Activity)
	for _, f := range found {
		in[f.Currency] = append(in[f.Currency], f)
	}
	a := activity{scale: s, Currency: currency, Currencies: slices.Sorted(maps.Keys(in))}
	if in[currency] == nil {
		a.Currency = slices.MaxFunc(a.Currencies, func(x, y domain.Currency) int { return busier(in[x], in[y]) })
	}
	for series, name := range []string{"Captured", "Refunded", "Disputed", "Fees"} {
		sums := make([]big.Int, s.periods)
		for _, f := range in[a.Currency] {
			sum, figure := &sums[f.At.Sub(s.start)/s.step], [...]queries.Total{f.Captured, f.Refunded, f.Disputed, f.Fees}[series]
			sum.Add(sum, &figure.Int)
		}
		a.Charts = append(a.Charts, draw(name, s, sums, a.Currency))
	}
	return a
}

// busier guesses which of two currencies a reader wants first: the one that moved more often, or else in more minor units.
func busier(x, y []queries.Activity) int {
	return cmp.Or(len(x)-len(y), x[0].Captured.Cmp(&y[0].Captured.Int))
}
