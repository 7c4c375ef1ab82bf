package settlement

import (
	"cmp"
	"hash/maphash"
	"time"

	"daybook/domain"
)

// extent is the period and the batches that a file's lines cover.
type extent struct {
	first, last time.Time
	// batches has their hashes.
	batches set[uint64]
}

var hashSeed = maphash.MakeSeed()

func (e *extent) add(l domain.Line) {
	if e.first.IsZero() || l.EffectiveAt.Before(e.first) {
		e.first = l.EffectiveAt
	}
	if l.EffectiveAt.After(e.last) {
		e.last = l.EffectiveAt
	}
	e.batches.add(maphash.String(hashSeed, l.Batch))
}

// clamp returns the time of the period that is nearest to t.
func (e *extent) clamp(t time.Time) time.Time {
	if t.Before(e.first) {
		return e.first
	} else if t.After(e.last) {
		return e.last
	}
	return t
}

// overlap says how the file bears on a line of an earlier one. Adyen's are of a batch, not a period, and lines never leave theirs.
func (f *File) overlap(earlier domain.Line) domain.Overlap {
	if f.Format == Adyen {
		return domain.Overlap{}
	}
	at, hasBatch := earlier.EffectiveAt, f.extent.batches.has(maphash.String(hashSeed, earlier.Batch))
	return domain.Overlap{Time: f.extent.first.Before(f.endOf(at)) && at.Before(f.endOf(f.extent.last)), Batch: hasBatch}
}

// endOf takes midnight for the whole of its day, as a date without a time is, and any other time for a minute.
func (f *File) endOf(t time.Time) time.Time {
	t = t.In(cmp.Or(f.options.Zone, time.UTC))
	if hour, minute, second := t.Clock(); hour+minute+second == 0 {
		return t.AddDate(0, 0, 1)
	}
	return t.Add(time.Minute)
}
