package queries

import (
	"context"
	"maps"
	"slices"

	"daybook/domain"
)

// isPresent reports a filter for one account's balances as they are now, which is the commonest query of all.
func (f BalanceFilter) isPresent() bool {
	return f == BalanceFilter{Account: f.Account, Currency: f.Currency} && f.Account.WellFormed()
}

// presentBalances returns an account's balances, in one currency or in all.
func (r *Reader) presentBalances(ctx context.Context, view View, account domain.Account, only domain.Currency) ([]Balance, error) {
	stateOf := r.standings.State
	if view.Eventual {
		stateOf = r.standings.Stored
	}
	state, err := stateOf(ctx, view.Tenant, account)
	if err != nil {
		return nil, unavailable(err)
	}
	var balances []Balance
	for _, currency := range slices.Sorted(maps.Keys(state.Funds)) {
		if only == "" || currency == only {
			b := Balance{Account: account, Currency: currency}
			b.Debits.Set(state.Debits.In(currency))
			b.Credits.Add(&b.Debits.Int, b.Balance.Set(state.Funds[currency]))
			if account.DebitNormal() || state.Setup.Type.DebitNormal() {
				b.Balance.Neg(&b.Balance.Int)
			}
			balances = append(balances, b)
		}
	}
	return balances, nil
}
