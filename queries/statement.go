package queries

import (
	"context"
	"math/big"
	"time"

	"daybook/domain"
)

// maxCurrencies is more than ISO 4217 has.
const maxCurrencies = 400

// Statement is one page of an account's entries. Its balances are on the account's normal side.
type Statement struct {
	Account domain.Account `json:"account"`
	// Balances are those of the whole period, on every page.
	Balances []PeriodBalance `json:"balances"`
	List[Line]
}

// PeriodBalance is an account's balance in one currency at both ends of a period.
type PeriodBalance struct {
	Currency domain.Currency `json:"currency"`
	Opening  Total           `json:"opening"`
	Closing  Total           `json:"closing"`
}

// Line is an entry with what it did to the balance in its currency.
type Line struct {
	Entry
	Change  domain.Amount `json:"change"`
	Balance Total         `json:"balance"`
}

// StatementFilter selects an account's entries. Any other zero field selects all.
type StatementFilter struct {
	Account  domain.Account
	Currency domain.Currency
	Posted   Period
}

// Statement lists an account's entries, oldest first.
func (r *Reader) Statement(ctx context.Context, view View, filter StatementFilter, page Page) (Statement, error) {
	view, err := r.settle(ctx, view, pastModels...)
	if err != nil {
		return Statement{}, err
	}
	debitNormal, err := r.debitNormal(ctx, view, filter.Account)
	if err != nil {
		return Statement{}, err
	}
	within, err := r.stretchOf(ctx, view, filter.Posted, page.Cursor)
	if err != nil {
		return Statement{}, err
	}
	balances, err := r.balancesOver(ctx, view, filter, within)
	if err != nil {
		return Statement{}, err
	}
	entries, err := entryShape.page(ctx, r, journal(view, within, filter.Account, filter.Currency), page)
	statement := Statement{Account: filter.Account, List: List[Line]{Next: entries.Next}}
	opening := byCurrency(balances[within.start])
	for _, closing := range balances[within.end] {
		statement.Balances = append(statement.Balances, PeriodBalance{closing.Currency, opening[closing.Currency], closing.Balance})
	}
	statement.run(entries.Data, byCurrency(balances[within.next]), debitNormal)
	return statement, err
}

func (s *Statement) run(entries []Entry, running map[domain.Currency]Total, debitNormal bool) {
	for _, entry := range entries {
		line, before := Line{Entry: entry, Change: entry.Amount}, running[entry.Currency]
		if (entry.Debit == s.Account) != debitNormal {
			line.Change = -entry.Amount
		}
		line.Balance.Add(&before.Int, big.NewInt(int64(line.Change)))
		running[entry.Currency], s.Data = line.Balance, append(s.Data, line)
	}
}

// debitNormal fails for an account that is neither open nor one of the ledger's own.
func (r *Reader) debitNormal(ctx context.Context, view View, account domain.Account) (bool, error) {
	if account.Reserved() && domain.ValidateText("name", string(account)) == nil {
		return account.DebitNormal(), nil
	}
	setup, err := r.Account(ctx, view, account)
	return setup.Type.DebitNormal(), err
}

func (r *Reader) balancesOver(ctx context.Context, view View, filter StatementFilter, within stretch) (_ map[place][]Balance, err error) {
	balances := map[place][]Balance{{}: nil} // there are none before the journal's start
	for _, at := range []place{within.start, within.next, within.end} {
		if _, known := balances[at]; known {
			continue
		}
		s := balancesAt(view, at, time.Time{}).equal("account", string(filter.Account)).equal("currency", string(filter.Currency.Canonical()))
		if balances[at], err = balanceShape.fetch(ctx, r, s, maxCurrencies); err != nil {
			return nil, err
		}
	}
	return balances, nil
}

func byCurrency(balances []Balance) map[domain.Currency]Total {
	totals := make(map[domain.Currency]Total, len(balances))
	for _, balance := range balances {
		totals[balance.Currency] = balance.Balance
	}
	return totals
}
