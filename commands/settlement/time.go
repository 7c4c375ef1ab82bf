package settlement

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// DateOrder is how to read a date such as 01/02/2027.
type DateOrder string

// The orders of a date whose year comes last.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

var (
	errNotDate       = errors.New("is not a date such as 2027-01-31 or 2027-01-31 23:59:59")
	errAmbiguousDate = ambiguity("can be read day first or month first; set the option dates to dmy or mdy")

	clockPattern = regexp.MustCompile(`(?i)^(.+?),?[ T]+(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?([AP]M)? ?([A-Z]{1,4}|[+-]\d\d(?::?\d\d)?)?$`)
	yearLast     = regexp.MustCompile(`^(\d\d?)[./-] ?(\d\d?)[./-] ?(\d{4})$`)
	shortYear    = regexp.MustCompile(`^\d\d?[./-]\d\d?[./-]\d\d$`)
	dateLayouts  = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06",
		"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "January 2 2006",
	}

	// zoneHours has the abbreviations that mean one thing in settlement files. Package time would read any of them as UTC.
	zoneHours = map[string]int{
		"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3,
		"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "BRT": -3,
		"SGT": 8, "HKT": 8, "JST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
	}
)

// time reads a date with or without a time of day. The first date that shows the file's order sets it for the rest.
func (o *Options) time(text string, zone *time.Location) (time.Time, error) {
	if t, ok := standardTime(text, cmp.Or(zone, o.Zone, time.UTC)); ok {
		return t, nil
	}
	parts := clockPattern.FindStringSubmatch(text)
	if parts == nil {
		parts = []string{text, text, "", "", "", "", ""}
	}
	day, err := o.date(parts[1])
	if err == nil && parts[6] != "" {
		zone, err = o.zone(parts[6])
	}
	hour, minute, second, half := number(parts[2]), number(parts[3]), number(parts[4]), strings.ToUpper(parts[5])
	switch {
	case err != nil:
		return time.Time{}, err
	case hour > 23 || minute > 59 || second > 59 || (half != "" && hour > 12):
		return time.Time{}, errNotDate
	case half == "AM":
		hour %= 12
	case half == "PM":
		hour = hour%12 + 12
	}
	return time.Date(day.Year(), day.Month(), day.Day(), hour, minute, second, 0, cmp.Or(zone, o.Zone, time.UTC)), nil
}

// standardTime reads the spellings that processors use, several times faster than the pattern does.
func standardTime(text string, zone *time.Location) (time.Time, bool) {
	layout := time.DateTime
	switch {
	case strings.Contains(text, "T"):
		layout = time.RFC3339
	case strings.Contains(text, "/"):
		layout = "2006/01/02 15:04:05 -0700"
	}
	t, err := time.ParseInLocation(layout, text, zone)
	return t.Truncate(time.Second), err == nil
}

// number reads what a pattern has found to be a few digits, or none.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func (o *Options) date(text string) (time.Time, error) {
	for _, layout := range dateLayouts {
		if day, err := time.Parse(layout, text); err == nil {
			return day, nil
		}
	}
	if shortYear.MatchString(text) {
		if o.Dates == "" {
			return time.Time{}, ambiguity("does not show which part is the year; write four digits, or set the option dates to dmy or mdy")
		}
		text = text[:len(text)-2] + "20" + text[len(text)-2:]
	}
	parts := yearLast.FindStringSubmatch(text)
	if parts == nil {
		return time.Time{}, errNotDate
	}
	return o.ordered(number(parts[1]), number(parts[2]), parts[3])
}

func (o *Options) ordered(first, second int, year string) (time.Time, error) {
	switch {
	case o.Dates != "" || first == second:
	case first > 12:
		o.Dates = DayFirst
	case second > 12:
		o.Dates = MonthFirst
	default:
		return time.Time{}, errAmbiguousDate
	}
	if o.Dates == DayFirst {
		first, second = second, first
	}
	day, err := time.Parse("2006-1-2", fmt.Sprintf("%s-%d-%d", year, first, second))
	if err != nil {
		return time.Time{}, fmt.Errorf("is not a date in the order %s", cmp.Or(o.Dates, DayFirst))
	}
	return day, nil
}

// zone reads an offset or an abbreviation.
func (o *Options) zone(name string) (*time.Location, error) {
	if hours, known := zoneHours[strings.ToUpper(name)]; known {
		return time.FixedZone(name, hours*60*60), nil
	}
	for _, layout := range []string{"-0700", "-07:00", "-07"} {
		if t, err := time.Parse(layout, name); err == nil {
			_, offset := t.Zone()
			return time.FixedZone(name, offset), nil
		}
	}
	if o.Zone == nil {
		return nil, errors.New("does not name one time zone; set the option tz, such as Asia/Kolkata")
	}
	return o.Zone, nil
}
