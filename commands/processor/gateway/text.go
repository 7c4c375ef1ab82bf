package gateway

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"daybook/domain"
)

const maxURLBytes = 4096

var errBadID = errors.New("the ID is not one that the protocol allows")

// isID reports whether a processor's ID can go unchanged into the log and, escaped, into a path.
// Dot segments are refused, because proxies resolve them even when they are escaped.
func isID(id string) bool {
	storable := domain.Outcome{Reference: id}.Storable().Reference
	return isPrintable(id) && storable == id && !slices.ContainsFunc(strings.FieldsFunc(id, isSlash), isDots)
}

func isSlash(r rune) bool { return r == '/' || r == '\\' }

func isDots(segment string) bool { return segment == "." || segment == ".." }

func isPrintable(text string) bool { return text != "" && allBetween(text, '!', '~') }

func isCurrency(code domain.Currency) bool {
	return len(code) == 3 && allBetween(string(code.Canonical()), 'A', 'Z')
}

func allBetween(text string, low, high rune) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < low || r > high })
}

func isWebURL(text string) bool {
	address, err := url.Parse(text)
	return err == nil && len(text) <= maxURLBytes && address.Hostname() != "" && address.User == nil &&
		(address.Scheme == "http" || address.Scheme == "https")
}

func isBaseURL(text string) bool { return isWebURL(text) && !strings.ContainsAny(text, "?#") }
