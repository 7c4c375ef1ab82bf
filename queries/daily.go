package queries

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/projections"
)

// maxStepsInDay allows for a day on which the clocks go back two hours.
const maxStepsInDay = int(26 * time.Hour / projections.ActivityStep)

// DailyTotals is one day's activity in one currency. Money that came back counts against the day on which it did.
type DailyTotals struct {
	Day      Day             `json:"date"`
	Currency domain.Currency `json:"currency"`
	Captured Total           `json:"captured"`
	Refunded Total           `json:"refunded"`
	Disputed Total           `json:"disputed"`
	Fees     Total           `json:"fees"`
}

func (t DailyTotals) cursor() Cursor { return Cursor(t.Day.String() + "." + string(t.Currency)) }

func (t DailyTotals) compare(other DailyTotals) int {
	return cmp.Or(t.Day.compare(other.Day), cmp.Compare(t.Currency, other.Currency))
}

func (t *DailyTotals) add(other *DailyTotals) {
	t.Captured.Add(&t.Captured.Int, &other.Captured.Int)
	t.Refunded.Add(&t.Refunded.Int, &other.Refunded.Int)
	t.Disputed.Add(&t.Disputed.Int, &other.Disputed.Int)
	t.Fees.Add(&t.Fees.Int, &other.Fees.Int)
}

// DailyFilter selects what the daily report counts. It must have a zone; any other zero field selects all.
type DailyFilter struct {
	Zone     *time.Location
	Period   Period
	Currency domain.Currency
	Basis    Basis
}

func (f DailyFilter) validate() error {
	for name, end := range map[string]time.Time{"from": f.Period.From, "to": f.Period.To} {
		if end.Sub(end.Truncate(projections.ActivityStep)) >= time.Microsecond {
			return domain.Invalid(name, "must be a date, or a time on the quarter hour")
		}
	}
	return nil
}

// Daily lists the days that had activity, by date and currency.
func (r *Reader) Daily(ctx context.Context, view View, filter DailyFilter, page Page) (List[DailyTotals], error) {
	if err := filter.validate(); err != nil {
		return List[DailyTotals]{}, err
	}
	step := "posted"
	if filter.Basis == Effective {
		step = "effective"
	}
	s := of(view).during(step, filter.Period).equal("currency", string(filter.Currency.Canonical()))
	var last DailyTotals
	if page.Cursor != "" {
		date, currency, ok := strings.Cut(string(page.Cursor), ".")
		if last.Currency = domain.Currency(currency); !ok || last.Day.UnmarshalText([]byte(date)) != nil {
			return List[DailyTotals]{}, errBadCursor
		}
		s.where(step+" >= ?", last.Day.Start(filter.Zone))
	}
	s.source = "(SELECT tenant, " + step + " AS step, currency, sum(captured) AS captured, sum(refunded) AS refunded, sum(disputed) AS disputed," +
		" sum(fees) AS fees FROM daybook_read.activity WHERE " + strings.Join(s.conditions, " AND ") + " GROUP BY 1, 2, 3) steps"
	s.conditions = s.conditions[:1]
	// This many steps fill the page, beside the cursor's own day and a last one that is cut short.
	steps, err := stepShape(filter.Zone).fetch(ctx, r, s, (page.size()+2*maxCurrencies)*maxStepsInDay)
	days := slices.DeleteFunc(sumByDay(steps), func(t DailyTotals) bool { return t.compare(last) <= 0 })
	return listOf(days, page, DailyTotals.cursor), err
}

// stepShape dates the steps here, not in PostgreSQL, whose idea of a zone may be another.
func stepShape(zone *time.Location) shape[DailyTotals] {
	return shape[DailyTotals]{
		model: projections.Summaries, columns: "step, currency, captured, refunded, disputed, fees", order: "step",
		scan: func(row pgx.CollectableRow) (t DailyTotals, err error) {
			var step time.Time
			err = row.Scan(&step, &t.Currency, &t.Captured, &t.Refunded, &t.Disputed, &t.Fees)
			t.Day = DayOf(step, zone)
			return t, err
		},
	}
}

func sumByDay(steps []DailyTotals) (days []DailyTotals) {
	slices.SortFunc(steps, DailyTotals.compare)
	for i, step := range steps {
		if i == 0 || step.compare(steps[i-1]) != 0 {
			days = append(days, DailyTotals{Day: step.Day, Currency: step.Currency})
		}
		days[len(days)-1].add(&step)
	}
	return days
}
