package console

import (
	"cmp"
	"math/big"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"

	"daybook/domain"
	"daybook/queries"
)

const pageSize = "50"

var debitFilters = []string{"status", "currency", "reference", "from", "to"}

// listing is a page of one of the API's lists. It passes on the named filters, whose values the API judges.
func listing[Item any](template, source string, filters ...string) handler {
	return func(v *visit) error {
		query, list := v.filters(filters...), new(queries.List[Item])
		return showList(v, template, list, call{path: source, query: query}, list)
	}
}

// showList reads a part of a list, with whatever else the page needs, or else sends the whole list as CSV.
// A filter that the API refuses comes back in its form.
func showList[Data, List any](v *visit, template string, data *Data, source call, into *List, beside ...func() error) error {
	if v.Value("format") == "csv" {
		source.header = http.Header{"Accept": {"text/csv"}}
		source.filename = strings.ReplaceAll(path.Base(v.r.URL.Path), ":", "-") + ".csv"
		_, err := v.send(source)
		return err
	}
	if err := together(append(beside, reading(v, source.path, v.paged(source.query), into))...); err != nil {
		if v.reject(err); v.status != http.StatusBadRequest {
			return v.Fault
		}
	}
	return show(v, template, data)
}

// filters returns the named fields that are filled in. Dates are UTC's unless the form says otherwise.
func (v *visit) filters(names ...string) url.Values {
	query := url.Values{}
	for _, name := range names {
		if value := v.Value(name); value != "" {
			query.Set(name, value)
		}
	}
	if query.Has("from") || query.Has("to") || query.Has("as_of") {
		query.Set("tz", cmp.Or(query.Get("tz"), "UTC"))
	}
	return query
}

func (v *visit) paged(query url.Values) url.Values {
	query = with(query, "limit", pageSize)
	if cursor := v.Value("cursor"); cursor != "" {
		query.Set("cursor", cursor)
	}
	return query
}

func showStatement(v *visit) error {
	statement := &queries.Statement{Account: domain.Account(v.r.PathValue("id"))}
	source := call{path: "/v1/accounts/" + v.id() + "/entries", query: v.filters("currency", "from", "to", "tz")}
	return showList(v, "statement", statement, source, statement)
}

// trialLine is an account's balance on the side where it falls.
type trialLine struct{ queries.Balance }

// Debit is by how much the debits exceed the credits, and Credit the reverse.
func (l trialLine) Debit() money  { return excess(&l.Debits.Int, &l.Credits.Int, l.Currency) }
func (l trialLine) Credit() money { return excess(&l.Credits.Int, &l.Debits.Int, l.Currency) }

func excess(of, over *big.Int, currency domain.Currency) money {
	if of.Cmp(over) <= 0 {
		return amountIn(0, currency)
	}
	return totalIn(*new(big.Int).Sub(of, over), currency)
}

type trialTotals struct{ queries.TrialTotals }

// Balanced is false only if the books are broken.
func (t trialTotals) Balanced() bool {
	return t.Debits.Cmp(&t.Credits.Int) == 0 && t.DebitBalances.Cmp(&t.CreditBalances.Int) == 0
}

func showTrialBalance(v *visit) error {
	var trial struct {
		Lines  queries.List[trialLine]
		Totals queries.List[trialTotals]
	}
	query := v.filters("currency", "as_of", "tz")
	return showList(v, "trial-balance", &trial, call{path: "/v1/balances", query: query}, &trial.Lines,
		reading(v, "/v1/reports/trial-balance", with(query, "limit", strconv.Itoa(queries.MaxLimit)), &trial.Totals))
}

func showDeliveries(v *visit) error {
	var webhooks struct {
		Deliveries queries.List[queries.Delivery]
		Endpoints  queries.List[domain.Endpoint]
	}
	return showList(v, "deliveries", &webhooks, call{path: "/v1/webhook-deliveries", query: v.filters("status")}, &webhooks.Deliveries,
		reading(v, "/v1/webhook-endpoints", nil, &webhooks.Endpoints))
}
