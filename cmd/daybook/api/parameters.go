package api

import (
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"daybook/domain"
	"daybook/queries"
)

// parameters reads a query string and keeps the first fault. A filter that is misspelt
// or empty must not silently widen a result, so finish refuses whatever was not read.
type parameters struct {
	unread url.Values
	err    error
	// location is tz, once that has been read.
	location *time.Location
}

func readParameters(r *http.Request) *parameters {
	values, err := url.ParseQuery(r.URL.RawQuery)
	p := &parameters{unread: values}
	if err != nil {
		p.fail("query", "is not properly URL-encoded")
	}
	return p
}

func (p *parameters) fail(name, problem string, args ...any) {
	if p.err == nil {
		p.err = domain.Invalid(name, problem, args...)
	}
}

func (p *parameters) finish() error {
	if len(p.unread) > 0 {
		p.fail(slices.Min(slices.Collect(maps.Keys(p.unread))), "is not a parameter of this route")
	}
	return p.err
}

// text returns "" for a parameter that is absent.
func (p *parameters) text(name string) string {
	values := p.unread[name]
	if len(values) == 1 && values[0] == "" {
		p.fail(name, "must not be empty")
	}
	return p.textOrEmpty(name)
}

func (p *parameters) textOrEmpty(name string) string {
	value := p.unread.Get(name)
	if len(p.unread[name]) > 1 {
		p.fail(name, "is given more than once")
	}
	if p.err == nil {
		p.err = domain.ValidateText(name, name+value)
	}
	p.unread.Del(name)
	return value
}

func oneOf[T ~string](p *parameters, name string, allowed ...T) T {
	value := T(p.text(name))
	if value != "" && !slices.Contains(allowed, value) {
		p.fail(name, "must be one of %v", allowed)
	}
	return value
}

func (p *parameters) flag(name string) *bool {
	if value := oneOf(p, name, "true", "false"); value != "" {
		return new(value == "true")
	}
	return nil
}

// filterID refuses the zero ID, which a filter would take for no ID at all.
func filterID[ID ~[16]byte, Pointer textual[ID]](p *parameters, name string) (id ID) {
	if value := p.text(name); value != "" {
		if err := Pointer(&id).UnmarshalText([]byte(value)); err != nil {
			p.fail(name, "%v", err)
		} else if id == (ID{}) {
			p.fail(name, "must not be all zeros")
		}
	}
	return id
}

func (p *parameters) debit() (id domain.Subject) {
	if value := p.text("debit_id"); value != "" && (id.UnmarshalText([]byte(value)) != nil || !id.IsDebit()) {
		p.fail("debit_id", "must be the ID of a transfer, a hold or a payout")
	}
	return id
}

func (p *parameters) key(name string) domain.IdempotencyKey {
	key := domain.IdempotencyKey(p.text(name))
	if err := key.Validate(); key != "" && err != nil {
		p.fail(name, "%v", err)
	}
	return key
}

var currencyCode = regexp.MustCompile(`^[A-Za-z]{3}$`)

// currency allows codes that are no longer in use, since the ledger may hold them.
func (p *parameters) currency() domain.Currency {
	code := p.text("currency")
	if code != "" && !currencyCode.MatchString(code) {
		p.fail("currency", "must be an ISO 4217 code, such as USD")
	}
	return domain.Currency(code)
}

func (p *parameters) metadata() domain.Metadata {
	metadata := domain.Metadata{}
	for name := range p.unread {
		if rest, ok := strings.CutPrefix(name, "metadata["); ok && strings.HasSuffix(rest, "]") {
			metadata[strings.TrimSuffix(rest, "]")] = p.textOrEmpty(name)
		}
	}
	return metadata
}

func (p *parameters) page() queries.Page {
	page := queries.Page{Cursor: queries.Cursor(p.text("cursor"))}
	if limit := p.text("limit"); limit != "" {
		var err error
		if page.Limit, err = strconv.Atoi(limit); err != nil || page.Limit < 1 || page.Limit > queries.MaxLimit {
			p.fail("limit", "must be a whole number from 1 to %d", queries.MaxLimit)
		}
	}
	return page
}
