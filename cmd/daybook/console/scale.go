package console

import (
	"slices"
	"time"

	"daybook/queries"
)

const (
	day = 24 * time.Hour
	// maxPeriods is how many bars a chart has at most, when it picks its own step.
	maxPeriods = 48
	minPeriods = 12
)

// scale cuts time into periods of one step, aligned to UTC's clock.
type scale struct {
	start   time.Time
	step    time.Duration
	periods int
}

// ranges are those that a reader can choose. They end with the present period.
var ranges = map[string]scale{
	"24h": {step: time.Hour, periods: 24},
	"7d":  {step: 6 * time.Hour, periods: 28},
	"30d": {step: day, periods: 30},
	"90d": {step: day, periods: 90},
}

var steps = []time.Duration{
	time.Second, 5 * time.Second, 15 * time.Second, time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour, 6 * time.Hour, day,
}

func (s scale) through(last time.Time) scale {
	s.start = last.UTC().Truncate(s.step).Add(-time.Duration(s.periods-1) * s.step)
	return s
}

func (s scale) edge(i int) time.Time { return s.start.Add(time.Duration(i) * s.step) }

func (s scale) edges() []time.Time {
	edges := make([]time.Time, s.periods+1)
	for i := range edges {
		edges[i] = s.edge(i)
	}
	return edges
}

// fitted returns the finest scale, down to a grain, that holds all the activity.
func fitted(found []queries.Activity, grain time.Duration) (s scale) {
	byTime := func(a, b queries.Activity) int { return a.At.Compare(b.At) }
	first, last := slices.MinFunc(found, byTime).At, slices.MaxFunc(found, byTime).At
	for _, s.step = range steps {
		s.periods = max(minPeriods, int(last.Truncate(s.step).Sub(first.Truncate(s.step))/s.step)+1)
		if s.step >= grain && s.periods <= maxPeriods {
			break
		}
	}
	return s.through(last)
}

// Span says which time the charts cover, and what a bar stands for.
func (s scale) Span() string {
	units := map[time.Duration]string{
		time.Second: "second", 5 * time.Second: "5 seconds", 15 * time.Second: "15 seconds", time.Minute: "minute", 5 * time.Minute: "5 minutes",
		15 * time.Minute: "15 minutes", time.Hour: "hour", 6 * time.Hour: "6 hours", day: "day",
	}
	return "Each " + units[s.step] + " from " + s.name(0) + " UTC"
}

// name is a period's start in full.
func (s scale) name(period int) string {
	return s.edge(period).Format(s.layout("2 Jan 2006, 15:04:05", "2 Jan 2006, 15:04", "2 Jan 2006, 15:04", "2 Jan 2006"))
}

// label is a period's start on the axis.
func (s scale) label(period int) string {
	return s.edge(period).Format(s.layout(time.TimeOnly, "15:04", "2 Jan 15:04", "2 Jan"))
}

func (s scale) layout(seconds, minutes, hours, days string) string {
	switch {
	case s.step < time.Minute:
		return seconds
	case s.step <= time.Hour:
		return minutes
	case s.step < day:
		return hours
	default:
		return days
	}
}
