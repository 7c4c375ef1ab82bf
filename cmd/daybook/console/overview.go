package console

import (
	"errors"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"time"

	"daybook/cmd/daybook/api"
	"daybook/domain"
	"daybook/eventstore"
	"daybook/queries"
)

// overview is the first page. Each of its reads is bounded, so counts stop at one page of the API's.
type overview struct {
	Activity activity
	Concerns []concern
	Balances balanceTable
	Lag      lag
	// Stale is set if the read models could not catch up, and the page shows them as they are.
	Stale                 bool
	Repeats, KeyConflicts int64
}

// showOverview must work when the read models are behind, since it is where that is shown.
func showOverview(v *visit) error {
	o, err := readOverview(v)
	if p, ok := errors.AsType[*problem](err); ok && p.Code == "unavailable" {
		v.eventual = true
		o, err = readOverview(v)
	}
	if err != nil {
		return err
	}
	return show(v, "overview", o)
}

func readOverview(v *visit) (o *overview, err error) {
	tally := v.console.Tallies.Of(v.User.Tenant)
	o = &overview{Concerns: concerns(), Stale: v.eventual, Repeats: tally.Repeats.Load(), KeyConflicts: tally.KeyConflicts.Load()}
	var reads []func() error
	for i, c := range o.Concerns {
		reads = append(reads, reading(v, c.source, c.query, &o.Concerns[i].found))
	}
	groups := make([]queries.List[queries.Balance], len(keyAccounts))
	for i, filter := range keyAccounts {
		reads = append(reads, reading(v, "/v1/balances", filter, &groups[i]))
	}
	if err := together(reads...); err != nil {
		return nil, err
	}
	o.Balances = tabulate(groups)
	if err := ask(v, call{path: "/readyz"}, &o.Lag.Readiness); err != nil {
		return nil, err
	}
	o.Activity, err = readActivity(v, time.Now())
	return o, err
}

// concern is a queue of things that may need a person.
type concern struct {
	Label string
	Tone  tone

	section, source string
	query           url.Values
	found           queries.List[dated]
}

type dated struct {
	CreatedAt  time.Time `json:"created_at"`
	OccurredAt time.Time `json:"occurred_at"`
}

func concerns() []concern {
	status := func(status string) url.Values { return url.Values{"status": {status}} }
	return []concern{
		{Label: "Stuck, for an operator", Tone: bad, section: "operations", source: "/v1/operations", query: url.Values{"needs_operator": {"true"}}},
		{Label: "Unknown outcomes", Tone: warning, section: "operations", source: "/v1/operations", query: status("unknown")},
		{Label: "Pending operations", Tone: waiting, section: "operations", source: "/v1/operations", query: status("pending")},
		{Label: "Open discrepancies", Tone: warning, section: "discrepancies", source: "/v1/discrepancies", query: status("open")},
		{Label: "Open disputes", Tone: warning, section: "disputes", source: "/v1/disputes", query: status("open")},
		{Label: "Failed deliveries", Tone: bad, section: "deliveries", source: "/v1/webhook-deliveries", query: status("failed")},
	}
}

func (c concern) Href() string { return address(Root+c.section, c.query) }

func (c concern) Clear() bool { return len(c.found.Data) == 0 }

func (c concern) Count() string {
	if c.found.Next != nil {
		return strconv.Itoa(len(c.found.Data)) + "+"
	}
	return strconv.Itoa(len(c.found.Data))
}

// Oldest is the age of the last one that was read, of a queue that is not clear.
func (c concern) Oldest() string {
	last := c.found.Data[len(c.found.Data)-1]
	at := last.CreatedAt
	if at.IsZero() {
		at = last.OccurredAt
	}
	if c.found.Next != nil {
		return "over " + since(at)
	}
	return since(at)
}

// lag is how many of the log's events the followers have still to take in.
type lag struct{ api.Readiness }

func (l lag) ReadModels() int64 {
	var most eventstore.Position
	for _, behind := range l.ReadModelLag {
		most = max(most, behind)
	}
	return int64(most)
}

// Relay is negative while events are not reaching NATS.
func (l lag) Relay() int64 {
	if l.RelayLag == nil {
		return -1
	}
	return int64(*l.RelayLag)
}

// keyAccounts select the few accounts that every tenant has, however many it opens.
var keyAccounts = []url.Values{
	{"account": {string(domain.MainAccount)}},
	{"prefix": {processorPrefix}},
	{"prefix": {"bank:"}},
	{"prefix": {"fees:"}},
	{"prefix": {"pending:"}},
}

// balanceTable has a row for each account and a column for each currency.
type balanceTable struct {
	Accounts   []domain.Account
	Currencies []domain.Currency
	// Partial is set if some of the key accounts' balances did not fit.
	Partial bool

	cells map[domain.Currency]map[domain.Account]money
}

func tabulate(groups []queries.List[queries.Balance]) balanceTable {
	t := balanceTable{cells: make(map[domain.Currency]map[domain.Account]money)}
	for _, group := range groups {
		t.Partial = t.Partial || group.Next != nil
		for _, b := range group.Data {
			if t.cells[b.Currency] == nil {
				t.cells[b.Currency] = make(map[domain.Account]money)
			}
			t.cells[b.Currency][b.Account] = totalIn(b.Balance.Int, b.Currency)
			t.Accounts = append(t.Accounts, b.Account)
		}
	}
	t.Accounts, t.Currencies = slices.Compact(t.Accounts), slices.Sorted(maps.Keys(t.cells))
	return t
}

// Cell has no figure if the account has no postings in the currency.
func (t balanceTable) Cell(account domain.Account, currency domain.Currency) money {
	return t.cells[currency][account]
}
