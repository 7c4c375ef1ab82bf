package queries

import (
	"time"
	_ "time/tzdata" // a container may have none
)

// Day is a date in no particular time zone.
type Day struct{ midnightUTC time.Time }

// DayOf returns the date that a zone's calendar shows at a time.
func DayOf(t time.Time, zone *time.Location) Day {
	year, month, day := t.In(zone).Date()
	return Day{time.Date(year, month, day, 0, 0, 0, 0, time.UTC)}
}

// Next returns the day after.
func (d Day) Next() Day { return Day{d.midnightUTC.AddDate(0, 0, 1)} }

// Start returns the day's first instant in a zone, whose clocks may skip that midnight or show it twice.
func (d Day) Start(zone *time.Location) time.Time {
	year, month, day := d.midnightUTC.Date()
	midnight := time.Date(year, month, day, 0, 0, 0, 0, zone)
	began, ends := midnight.ZoneBounds()
	if DayOf(midnight, zone).compare(d) < 0 {
		return ends
	}
	if earlier := began.Add(-time.Second); !began.IsZero() && DayOf(earlier, zone).compare(d) == 0 {
		_, offset := earlier.Zone()
		return d.midnightUTC.Add(-time.Duration(offset) * time.Second)
	}
	return midnight
}

func (d Day) compare(other Day) int { return d.midnightUTC.Compare(other.midnightUTC) }

func (d Day) String() string { return d.midnightUTC.Format(time.DateOnly) }

// MarshalText implements encoding.TextMarshaler.
func (d Day) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Day) UnmarshalText(text []byte) (err error) {
	d.midnightUTC, err = time.Parse(time.DateOnly, string(text))
	return err
}
