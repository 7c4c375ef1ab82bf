package rig

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/queries"
)

// Event is an event as a consumer sees it.
type Event struct {
	domain.Header
	Type domain.EventType `json:"type"`
	Data struct {
		domain.Step
		ExpiresAt   time.Time           `json:"expires_at"`
		Attempt     domain.Attempt      `json:"attempt"`
		Dispute     domain.Dispute      `json:"dispute"`
		Movements   []domain.Movement   `json:"movements"`
		Discrepancy domain.Discrepancy  `json:"discrepancy"`
		Line        domain.ImportedLine `json:"line"`
		Resolution  domain.Resolution   `json:"resolution"`
		// Name is a tenant's, a key's, a processor's or a BI role's.
		Name string `json:"name"`
	} `json:"data"`
	Raw jsontext.Value `json:"-"`
}

// UnmarshalJSON keeps the bytes as well.
func (e *Event) UnmarshalJSON(data []byte) error {
	type fields Event
	e.Raw = slices.Clone(data)
	return json.Unmarshal(data, (*fields)(e))
}

// Read returns the answer to a query that must succeed, having waited out any outage.
func Read[T any](c *Client, path string) (result T) {
	c.t.Helper()
	answer, err := c.Persist(Get(path))
	require.NoError(c.t, err)
	require.Equal(c.t, http.StatusOK, answer.Status, "GET %s: %s", path, answer.Body)
	require.NoError(c.t, json.Unmarshal([]byte(answer.Body), &result))
	return result
}

// List follows a list through all its pages. The path may end in a query string.
func List[T any](c *Client, path string) (items []T) {
	c.t.Helper()
	path, rawQuery, _ := strings.Cut(path, "?")
	query, err := url.ParseQuery(rawQuery)
	require.NoError(c.t, err)
	if !query.Has("limit") {
		query.Set("limit", strconv.Itoa(queries.MaxLimit))
	}
	for {
		page := Read[queries.List[T]](c, path+"?"+query.Encode())
		if items = append(items, page.Data...); page.Next == nil {
			return items
		}
		query.Set("cursor", string(*page.Next))
	}
}

// Payment returns one payment.
func (c *Client) Payment(id domain.PaymentID) domain.Payment {
	c.t.Helper()
	return Read[domain.Payment](c, PaymentPath(id))
}

// Payments returns all that pass a filter, such as "status=captured", newest first.
func (c *Client) Payments(filter string) []domain.Payment {
	c.t.Helper()
	return List[domain.Payment](c, "/v1/payments?"+filter)
}

// Timeline returns a payment's events, oldest first.
func (c *Client) Timeline(id domain.PaymentID) []Event {
	c.t.Helper()
	return List[Event](c, PaymentPath(id)+"/events")
}

// Operation returns one operation.
func (c *Client) Operation(id domain.OperationID) domain.Operation {
	c.t.Helper()
	return Read[domain.Operation](c, OperationPath(id))
}

// Accounts returns all that pass a filter, by name.
func (c *Client) Accounts(filter string) []domain.AccountSetup {
	c.t.Helper()
	return List[domain.AccountSetup](c, "/v1/accounts?"+filter)
}

// Transfers returns all that pass a filter, newest first.
func (c *Client) Transfers(filter string) []domain.Debit {
	c.t.Helper()
	return List[domain.Debit](c, "/v1/transfers?"+filter)
}

// Holds returns all that pass a filter, newest first.
func (c *Client) Holds(filter string) []domain.Debit {
	c.t.Helper()
	return List[domain.Debit](c, "/v1/holds?"+filter)
}

// Payouts returns all that pass a filter, newest first.
func (c *Client) Payouts(filter string) []domain.Debit {
	c.t.Helper()
	return List[domain.Debit](c, "/v1/payouts?"+filter)
}

// Disputes returns all that pass a filter, newest first.
func (c *Client) Disputes(filter string) []queries.Dispute {
	c.t.Helper()
	return List[queries.Dispute](c, "/v1/disputes?"+filter)
}

// Discrepancies returns all that pass a filter, newest first.
func (c *Client) Discrepancies(filter string) []queries.Discrepancy {
	c.t.Helper()
	return List[queries.Discrepancy](c, "/v1/discrepancies?"+filter)
}

// Operations returns all that pass a filter, newest first.
func (c *Client) Operations(filter string) []domain.Operation {
	c.t.Helper()
	return List[domain.Operation](c, "/v1/operations?"+filter)
}

// Entries returns all that pass a filter, oldest first.
func (c *Client) Entries(filter string) []queries.Entry {
	c.t.Helper()
	return List[queries.Entry](c, "/v1/entries?"+filter)
}

// Events returns all that pass a filter, oldest first.
func (c *Client) Events(filter string) []Event {
	c.t.Helper()
	return List[Event](c, "/v1/events?"+filter)
}

// Balances returns all that pass a filter.
func (c *Client) Balances(filter string) []queries.Balance {
	c.t.Helper()
	return List[queries.Balance](c, "/v1/balances?"+filter)
}

// Balance returns an account's balance in USD.
func (c *Client) Balance(account domain.Account) domain.Amount {
	c.t.Helper()
	balances := c.Balances("currency=USD&account=" + url.QueryEscape(string(account)))
	if len(balances) == 0 {
		return 0
	}
	require.True(c.t, balances[0].Balance.IsInt64(), "the balance is too large for an Amount")
	return domain.Amount(balances[0].Balance.Int64())
}
