package sandbox

import (
	"slices"
	"strings"
	"time"

	"daybook/commands/processor/gateway"
)

const (
	maxRules = 16
	maxWait  = 24 * time.Hour
)

// parseScript reads terms of the form name[=duration][@target], joined by commas.
// A term that is nothing like a behaviour is passed over, as any real token would be.
func parseScript(paymentMethod string) (rules script, ok bool) {
	for term := range strings.FieldsFuncSeq(strings.ToLower(paymentMethod), joinsTerms) {
		rule, ok := parseRule(term)
		switch {
		case ok && len(rules) < maxRules:
			rules = append(rules, rule)
		case resemblesBehaviour(term):
			return nil, false
		}
	}
	return rules, true
}

func joinsTerms(r rune) bool { return r == ',' || r == '+' || r == ' ' }

func parseRule(term string) (rule, bool) {
	term, on, aimed := strings.Cut(term, "@")
	name, duration, timed := strings.Cut(term, "=")
	parsed, ok := defaults[name]
	if aimed {
		parsed.On = target(on)
		ok = ok && (parsed.On == all || slices.Contains(gateway.Types, gateway.Type(on)))
	}
	if timed {
		wait, err := time.ParseDuration(duration)
		ok = ok && parsed.timed() && err == nil && wait > 0 && wait <= maxWait
		parsed.Wait = span(wait)
	}
	return parsed, ok
}

// resemblesBehaviour catches a slip that would otherwise pass for a token, succeed, and test nothing.
func resemblesBehaviour(term string) bool {
	for word := range strings.FieldsFuncSeq(term, func(r rune) bool { return strings.ContainsRune("@=:;/.", r) }) {
		for name := range defaults {
			if withinEdits(word, name, min(2, len(name)/3)) {
				return true
			}
		}
	}
	return false
}

// withinEdits reports whether so many insertions, deletions, changes or swaps of a byte turn a into b.
func withinEdits(a, b string, edits int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	switch {
	case a == "" || b == "":
		return len(a)+len(b) <= edits
	case edits == 0 || len(a) > len(b)+edits || len(b) > len(a)+edits:
		return false
	case len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] && withinEdits(a[2:], b[2:], edits-1):
		return true
	}
	return withinEdits(a[1:], b, edits-1) || withinEdits(a, b[1:], edits-1) || withinEdits(a[1:], b[1:], edits-1)
}
