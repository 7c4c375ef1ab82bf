// Package checker judges a fault campaign. It knows Daybook only from the manual, reads nothing but
// JSON, and imports none of Daybook's packages, so a mistake there cannot be repeated here.
package checker

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// Promise is what a violation breaks.
type Promise string

// The promises.
const (
	Kept      Promise = "nothing acknowledged is lost"
	Once      Promise = "nothing is doubled"
	NeverOver Promise = "no limit is exceeded"
	Balanced  Promise = "postings are the money that moved"
	Agreed    Promise = "the processor's books equal the ledger's"
	Consumed  Promise = "each consumer has one effect for each event"
	Ended     Promise = "all work ends"
	Derived   Promise = "the read models equal the log"
	Provable  Promise = "the export verifies and replays"
	Answered  Promise = "answers are as the manual says"
)

// examples is how many violations of one promise are spelt out.
const examples = 5

// Verdict collects violations. Its zero value is ready, and safe for concurrent use.
type Verdict struct {
	mu     sync.Mutex
	counts map[Promise]int
	shown  map[Promise][]string
}

// Violate records a violation.
func (v *Verdict) Violate(promise Promise, format string, args ...any) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.counts == nil {
		v.counts, v.shown = map[Promise]int{}, map[Promise][]string{}
	}
	if v.counts[promise]++; v.counts[promise] <= examples {
		v.shown[promise] = append(v.shown[promise], fmt.Sprintf(format, args...))
	}
}

// Broken returns the promises that have been violated.
func (v *Verdict) Broken() []Promise {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.Sorted(maps.Keys(v.counts))
}

// String is empty if there was no violation.
func (v *Verdict) String() string {
	broken := v.Broken()
	v.mu.Lock()
	defer v.mu.Unlock()
	var text strings.Builder
	for _, promise := range broken {
		fmt.Fprintf(&text, "VIOLATED (%d): %s\n    %s\n", v.counts[promise], promise, strings.Join(v.shown[promise], "\n    "))
	}
	return text.String()
}
