package api

import (
	"time"

	"daybook/queries"
)

// zone returns the zone that tz names, or nil.
func (p *parameters) zone() *time.Location {
	if name := p.text("tz"); name != "" {
		var err error
		if p.location, err = time.LoadLocation(name); err != nil || name == "Local" {
			p.fail("tz", "must be the IANA name of a time zone, such as Europe/Berlin")
		}
	}
	return p.location
}

// calendar is the zone of an answer that is itself in days, and so has one in any case.
func (p *parameters) calendar() *time.Location {
	if p.zone() == nil {
		p.location = time.UTC
	}
	return p.location
}

// moment reads a time, or a date as the start of the day that pick chooses. It is zero for a parameter that is absent.
func (p *parameters) moment(name string, pick func(queries.Day) queries.Day) (_ time.Time, isDate bool) {
	var day queries.Day
	value, zone := p.text(name), p.zone()
	parsed, err := time.Parse(time.RFC3339, value)
	switch isDate = day.UnmarshalText([]byte(value)) == nil; {
	case value == "":
		return time.Time{}, false
	case isDate && zone == nil:
		p.fail(name, "is a date, and so needs tz, such as tz=Europe/Berlin")
	case isDate:
		parsed = pick(day).Start(zone)
	case err != nil:
		p.fail(name, "must be a date with tz, or %s, with any + written as %%2B", timeExample)
	}
	if parsed.IsZero() {
		parsed = parsed.Add(time.Nanosecond) // the same to PostgreSQL, but not an open end to a Period
	}
	return parsed, isDate
}

// period includes the whole of a date at either end.
func (p *parameters) period() queries.Period {
	from, _ := p.moment("from", func(day queries.Day) queries.Day { return day })
	to, _ := p.moment("to", queries.Day.Next)
	return queries.Period{From: from, To: to}
}

// asOf returns the first instant that as_of leaves out.
func (p *parameters) asOf() time.Time {
	t, isDate := p.moment("as_of", queries.Day.Next)
	if isDate || t.IsZero() {
		return t
	}
	return t.Truncate(time.Microsecond).Add(time.Microsecond)
}
