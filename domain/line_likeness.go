package domain

import (
	"encoding/binary"
	"strconv"
	"strings"
	"time"
)

// ContentIDPrefix starts the ID of a line to which its file gives none.
const ContentIDPrefix = "row_"

const (
	// zoneReach is beyond how far a line's time can move when a report is run in another zone, and loses its times of day too.
	zoneReach = 48 * time.Hour
	// nextDay is the least time between two of a daily series, allowing for the change to summer time.
	nextDay = 23 * time.Hour
)

// Overlap is how a file shows that it should have had an earlier line which it lacks.
type Overlap struct {
	// Time is set if the file's period takes in the line's time, and Batch if the file has lines of its batch.
	Time, Batch bool
}

// Likeness is shared by the lines that differ only in their time, batch and ID, and that all have an ID or all lack one.
type Likeness int64

// Unguarded reports a line that moves money by itself, so that no operation would show it to be settled twice.
func (l Line) Unguarded() bool {
	return (l.Kind == LineFee || l.Kind == LineConversion || l.Kind == LineDispute || l.Kind.Banks()) && l.flaw() == ""
}

// costs reports a line whose fee or conversion is booked even if it finds no operation.
func (l Line) costs() bool { return (l.Fee != 0 || l.OriginalCurrency != "") && l.flaw() == "" }

// Repeatable reports a line whose postings another download could make again, since no operation remembers them.
func (l ImportedLine) Repeatable(settles OperationID) bool {
	return l.Unguarded() || settles == OperationID{} && l.costs()
}

// NeedsComparing reports a line that is to be held against the Repeatable ones of earlier files.
func (l Line) NeedsComparing() bool { return l.Unguarded() || l.costs() }

func (l Line) knownByContent() bool { return strings.HasPrefix(l.ID, ContentIDPrefix) }

// Likeness is the line's own.
func (l Line) Likeness() Likeness { return l.likeness(l.knownByContent()) }

// Likenesses are those of the lines that this one may repeat. Two lines with different IDs are two movements.
func (l Line) Likenesses() []Likeness {
	if l.knownByContent() {
		return []Likeness{l.likeness(true), l.likeness(false)}
	}
	return []Likeness{l.likeness(true)}
}

func (l Line) likeness(knownByContent bool) Likeness {
	sum := digest(strconv.FormatBool(knownByContent), string(l.Kind), string(l.Currency),
		strconv.FormatInt(int64(l.Gross), 10), strconv.FormatInt(int64(l.Fee), 10))
	return Likeness(binary.BigEndian.Uint64(sum[:]) >> 1)
}

// MayRepeat reports whether the line may be an earlier one of its Likenesses, as another download has it.
// Otherwise it is the next of a series, such as a monthly fee, or a daily one in a batch of its own.
func (l Line) MayRepeat(earlier Line, overlap Overlap) bool {
	switch apart := l.EffectiveAt.Sub(earlier.EffectiveAt).Abs(); {
	case l.NamesAnother(earlier):
		return false
	case l.Reference != "" && l.Reference == earlier.Reference, l.Batch != "" && strings.EqualFold(l.Batch, earlier.Batch):
		return true
	case conflict(l.Batch, earlier.Batch):
		return apart < time.Minute || overlap.Time && (overlap.Batch || apart < nextDay)
	default:
		return apart < zoneReach
	}
}
