package rig

import (
	"math/big"
	"slices"

	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/queries"
)

// books is all that the API says about a tenant's money, oldest first.
type books struct {
	payments      []domain.Payment
	accounts      map[domain.Account]domain.AccountSetup
	debits        map[domain.Subject]domain.Debit
	operations    []domain.Operation
	disputes      []queries.Dispute
	discrepancies []queries.Discrepancy
	entries       []queries.Entry
	balances      map[holding]totals
}

type holding struct {
	account  domain.Account
	currency domain.Currency
}

// totals are decimal numbers, which unlike big.Int values can be compared.
type totals struct{ debits, credits, balance string }

// CheckBooks is how every scenario ends. It requires that the tenant's debits equal its credits in each
// currency, that no payment or guarded debit is overdrawn, and that a replay of its log
// gives what its queries give. The auditor must accept that log, or it could not be imported.
func (c *Client) CheckBooks() {
	c.t.Helper()
	var (
		events []Event
		served books
	)
	Await(c.t, "the log to stand still", func() bool {
		events, served = c.Events(""), c.readBooks()
		return len(c.Events("cursor="+events[len(events)-1].ID.String())) == 0
	})
	c.audit(events)
	replayed := replay(c.t, events)
	requireSame(c, "payments", replayed.payments, served.payments)
	require.Equal(c.t, replayed.accounts, served.accounts, "accounts")
	require.Equal(c.t, replayed.debits, served.debits, "transfers, holds and payouts")
	requireSame(c, "operations", replayed.operations, served.operations)
	requireSame(c, "disputes", replayed.disputes, served.disputes)
	requireSame(c, "discrepancies", replayed.discrepancies, served.discrepancies)
	requireSame(c, "entries", replayed.entries, served.entries)
	require.Equal(c.t, replayed.balances, served.balances, "balances")
}

func (c *Client) audit(events []Event) {
	c.t.Helper()
	auditor := domain.NewAuditor()
	for _, event := range events {
		decoded, err := domain.Decode(event.Raw)
		require.NoError(c.t, err)
		require.NoError(c.t, auditor.Check(decoded), "the audit of %s", event.Raw)
	}
}

func (c *Client) readBooks() books {
	c.t.Helper()
	b := books{
		payments: c.Payments(""), operations: c.Operations(""), disputes: c.Disputes(""), discrepancies: c.Discrepancies(""),
		entries: c.Entries(""), balances: map[holding]totals{},
		accounts: map[domain.Account]domain.AccountSetup{}, debits: map[domain.Subject]domain.Debit{},
	}
	for _, account := range c.Accounts("") {
		b.accounts[account.Name] = account
	}
	for _, debit := range slices.Concat(c.Transfers(""), c.Holds(""), c.Payouts("")) {
		b.debits[debit.ID] = debit
	}
	slices.Reverse(b.payments)
	slices.Reverse(b.operations)
	slices.Reverse(b.disputes)
	slices.Reverse(b.discrepancies)
	for i := range b.discrepancies {
		b.discrepancies[i].Age = 0 // from the clock, not the log
	}
	for i := range b.operations {
		b.operations[i].NextAction = domain.NextAction{} // from the vault, not the log
	}

	excess := sums[domain.Currency]{}
	for _, row := range c.Balances("") {
		b.balances[holding{row.Account, row.Currency}] = totals{row.Debits.String(), row.Credits.String(), row.Balance.String()}
		excess.add(row.Currency, new(big.Int).Sub(&row.Debits.Int, &row.Credits.Int))
	}
	for currency, sum := range excess {
		require.Equal(c.t, "0", sum.String(), "debits less credits in %s", currency)
	}
	return b
}

// requireSame shows only the first difference, since the lists may be long.
func requireSame[T any](c *Client, what string, replayed, served []T) {
	c.t.Helper()
	for i := range min(len(replayed), len(served)) {
		require.Equal(c.t, replayed[i], served[i], "%s, number %d", what, i)
	}
	require.Zero(c.t, len(served)-len(replayed), "%s served beyond those in the log", what)
}

type sums[K comparable] map[K]*big.Int

func (s sums[K]) add(key K, amount *big.Int) {
	if s[key] == nil {
		s[key] = new(big.Int)
	}
	s[key].Add(s[key], amount)
}
