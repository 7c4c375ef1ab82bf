package queries

import (
	"context"
	"encoding/base64"
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/projections"
)

// Total is a sum of amounts, in minor units. It can outgrow 64 bits, and is a JSON number all the same.
type Total struct{ big.Int }

// Scan implements sql.Scanner.
func (t *Total) Scan(value any) error {
	if _, ok := t.SetString(fmt.Sprint(value), 10); !ok {
		return fmt.Errorf("%v is not a whole number", value)
	}
	return nil
}

// Balance is an account's totals in one currency.
type Balance struct {
	Account  domain.Account  `json:"account"`
	Currency domain.Currency `json:"currency"`
	Debits   Total           `json:"debits"`
	Credits  Total           `json:"credits"`
	// Balance is on the account's normal side.
	Balance Total `json:"balance"`
}

// BalanceFilter selects balances. A zero field selects all.
type BalanceFilter struct {
	Account  domain.Account
	Prefix   string
	Currency domain.Currency
	Negative *bool
	// Before leaves out what was posted from this time on.
	Before time.Time
}

var balanceShape = shape[Balance]{
	model:   projections.Balances,
	columns: "account, currency, debits, credits, " + projections.NormalBalanceSQL,
	order:   "account, currency",
	scan: func(row pgx.CollectableRow) (b Balance, err error) {
		err = row.Scan(&b.Account, &b.Currency, &b.Debits, &b.Credits, &b.Balance)
		return b, err
	},
	cursor: func(b Balance) Cursor {
		return Cursor(base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%s %s", b.Account, b.Currency)))
	},
}

// Balances lists the accounts that have postings, by name and currency.
func (r *Reader) Balances(ctx context.Context, view View, filter BalanceFilter, page Page) (List[Balance], error) {
	if filter.isPresent() && page.Cursor == "" && view.pin == nil {
		balances, err := r.presentBalances(ctx, view, filter.Account, filter.Currency.Canonical())
		return listOf(balances, page, balanceShape.cursor), err
	}
	s, err := r.balancesBefore(ctx, view, filter.Before, Posted)
	if err != nil {
		return List[Balance]{}, err
	}
	s.equal("account", string(filter.Account)).
		equal("currency", string(filter.Currency.Canonical())).
		when(filter.Prefix != "", "starts_with(account, ?)", filter.Prefix).
		when(filter.Negative != nil, "("+projections.NormalBalanceSQL+" < 0) = ?", filter.Negative)
	if page.Cursor != "" {
		last, err := base64.RawURLEncoding.DecodeString(string(page.Cursor))
		account, currency, ok := strings.Cut(string(last), " ")
		if err != nil || !ok || domain.ValidateText("cursor", string(last)) != nil {
			return List[Balance]{}, errBadCursor
		}
		s.where("(account, currency) > (?, ?)", account, currency)
	}
	return balanceShape.page(ctx, r, s, page)
}
