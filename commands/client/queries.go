package client

import (
	"context"
	"fmt"
	"math/big"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json"

	"daybook/domain"
)

// Payment returns a payment as every command acknowledged so far has left it.
func (c *Client) Payment(ctx context.Context, id domain.PaymentID) (domain.Payment, error) {
	return get(ctx, c, paymentPath(id), func(p domain.Payment) bool { return p.ID == id && p.Exists() })
}

// Operation returns an operation, whatever became of it.
func (c *Client) Operation(ctx context.Context, id domain.OperationID) (domain.Operation, error) {
	return get(ctx, c, "/v1/operations/"+id.String(), func(o domain.Operation) bool { return o.ID == id && o.Status != "" })
}

// Balance is an account's totals in one currency, in minor units. They can outgrow 64 bits.
type Balance struct {
	Account  domain.Account  `json:"account"`
	Currency domain.Currency `json:"currency"`
	Debits   *big.Int        `json:"debits"`
	Credits  *big.Int        `json:"credits"`
	// Balance is on the account's normal side.
	Balance *big.Int `json:"balance"`
}

// BalanceFilter selects balances. A zero field selects all.
type BalanceFilter struct {
	Account  domain.Account
	Prefix   string
	Currency domain.Currency
}

// Balances returns every balance that passes the filter, by account and currency.
// It reads 1000 at a time, and a later page may reflect later commands.
func (c *Client) Balances(ctx context.Context, filter BalanceFilter) ([]Balance, error) {
	type page struct {
		Data []Balance `json:"data"`
		Next string    `json:"next"`
	}
	query := url.Values{"limit": {"1000"}}
	for name, value := range map[string]string{"account": string(filter.Account), "prefix": filter.Prefix, "currency": string(filter.Currency)} {
		if value != "" {
			query.Set(name, value)
		}
	}
	advances := func(p page) bool { return p.Data != nil && (p.Next == "" || p.Next != query.Get("cursor")) }
	var balances []Balance
	for {
		p, err := get(ctx, c, "/v1/balances?"+query.Encode(), advances)
		if err != nil {
			return nil, err
		}
		if balances = append(balances, p.Data...); p.Next == "" {
			return balances, nil
		}
		query.Set("cursor", p.Next)
	}
}

// get asks until the answer is a T that fits, since any JSON object would read as an empty T.
func get[T any](ctx context.Context, c *Client, path string, fits func(T) bool) (found T, err error) {
	stopped := c.persist(ctx, func(ctx context.Context) (a answer, done bool) {
		if a, err = c.send(ctx, request{method: http.MethodGet, path: path}); err != nil {
			return a, !transient(err)
		}
		var value T
		if json.Unmarshal(a.body, &value) != nil || !fits(value) {
			err = errUnreadable
			return a, false
		}
		found = value
		return a, true
	})
	if stopped != nil {
		err = fmt.Errorf("%w: %w", stopped, err)
	}
	return found, err
}
