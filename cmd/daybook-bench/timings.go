package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"
)

// timing is how long a request or a command took, each time that it was tried.
type timing struct {
	what, note string
	times      []time.Duration
	failure    error
}

func (t timing) median() time.Duration { return percentile(t.times, 50) }

type timings []timing

func (all *timings) add(t timing) {
	slices.Sort(t.times)
	*all = append(*all, t)
}

// print lists the slowest first, and returns every failure.
func (all timings) print(to io.Writer) (failures error) {
	if len(all) == 0 {
		return nil
	}
	slices.SortStableFunc(all, func(a, b timing) int { return cmp.Compare(b.median(), a.median()) })
	table := newTable(to, "median ms\tslowest ms\ttries\t")
	for _, t := range all {
		if t.failure != nil {
			t.note, failures = "FAILED", errors.Join(failures, fmt.Errorf("%s: %w", t.what, t.failure))
		}
		if t.note != "" {
			t.what += "  (" + t.note + ")"
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t  %s\n", milliseconds(t.median()), milliseconds(percentile(t.times, 100)), len(t.times), t.what)
	}
	return errors.Join(table.Flush(), failures)
}
