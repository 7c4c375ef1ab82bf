package console

import (
	"cmp"
	"fmt"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"daybook/domain"
	"daybook/queries"
)

// hit is a queries.Hit whose object is not read yet.
type hit struct {
	Type    string         `json:"type"`
	ID      string         `json:"id"`
	Matched string         `json:"matched"`
	Object  jsontext.Value `json:"object"`
}

// finding is a hit of any kind, as a row.
type finding struct {
	hit
	Kind, Status string
	// Href is empty for what has no page.
	Href   string
	Amount money
	At     time.Time
}

// showSearch goes straight to the page of a single hit.
func showSearch(v *visit) error {
	var hits queries.List[hit]
	if text := v.Value("q"); text != "" {
		if err := ask(v, call{path: "/v1/search", query: url.Values{"q": {text}}}, &hits); err != nil {
			return err
		}
	}
	findings := make([]finding, len(hits.Data))
	for i, hit := range hits.Data {
		findings[i] = finding{hit: hit, Kind: words(hit.Type)}
		if err := findings[i].read(); err != nil {
			return err
		}
	}
	if only := soleAddress(findings); only != "" {
		return v.redirect(only)
	}
	return show(v, "search", findings)
}

// soleAddress is the page to which all the findings lead, as a sale's key and its reference may.
func soleAddress(findings []finding) (only string) {
	for i, f := range findings {
		if i > 0 && f.Href != only {
			return ""
		}
		only = f.Href
	}
	return only
}

func (f *finding) read() error {
	switch f.Type {
	case "account":
		f.Href = statementOf(domain.Account(f.ID))
		return nil
	case "event":
		return f.readEvent()
	case "settlement_line":
		return f.readLine()
	}
	// The other kinds share these names for whatever they have of them.
	var object struct {
		Type       domain.OperationType `json:"type"`
		Status     string               `json:"status"`
		Amount     domain.Amount        `json:"amount"`
		Withdrawn  domain.Amount        `json:"withdrawn"`
		Currency   domain.Currency      `json:"currency"`
		Payment    domain.PaymentID     `json:"payment_id"`
		CreatedAt  time.Time            `json:"created_at"`
		OccurredAt time.Time            `json:"occurred_at"`
	}
	if err := json.Unmarshal(f.Object, &object); err != nil {
		return err
	}
	f.Status, f.At = object.Status, cmp.Or(object.CreatedAt, object.OccurredAt)
	f.Amount, f.Href = amountIn(cmp.Or(object.Amount, object.Withdrawn), object.Currency), pageOf(f.hit)
	if f.Type == "operation" {
		f.Kind = words(string(object.Type))
	}
	if f.Type == "dispute" || object.Type.Opens() {
		f.Href = pageOf(object.Payment)
	}
	return nil
}

func (f *finding) readEvent() error {
	event, err := domain.Decode(f.Object)
	if err != nil {
		return err
	}
	f.Kind, f.At = "Event: "+phrase(event.Fact.Type()), event.Time
	if fact, ok := event.Fact.(domain.MoneyFact); ok {
		f.Href = cmp.Or(pageOf(fact.Common().About(event.Header)), pageOf(fact.Common().Operation.ID))
	}
	return nil
}

func (f *finding) readLine() error {
	var line queries.SettlementLine
	err := json.Unmarshal(f.Object, &line)
	f.Status, f.At, f.Amount = string(line.Result), line.EffectiveAt, amountIn(line.Gross, line.Currency)
	f.Href = cmp.Or(pageOf(line.Payment), pageOf(line.Settles))
	return err
}

func (h hit) String() string { return h.ID }

func pageOf(id fmt.Stringer) string {
	if l := linkTo(id); l != nil {
		return l.Href
	}
	return ""
}
