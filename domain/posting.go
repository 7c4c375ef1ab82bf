package domain

import "strings"

// Account names a balance within a tenant.
type Account string

// MainAccount is the account that every tenant has.
const MainAccount Account = "main"

// DebitNormal reports whether the account's balance is its debits less its credits.
func (a Account) DebitNormal() bool {
	prefix, _, ok := strings.Cut(string(a), ":")
	return ok && (prefix == "processor" || prefix == "bank" || prefix == "fees" || prefix == "fx")
}

// PendingRefunds holds refunds that are accepted and not yet confirmed.
const PendingRefunds Account = "pending:refunds"

// Posting is one debit and one credit of the same amount. It is the only way in which
// a balance changes, so the books cannot be out of balance.
type Posting struct {
	Debit    Account  `json:"debit"`
	Credit   Account  `json:"credit"`
	Amount   Amount   `json:"amount"`
	Currency Currency `json:"currency"`
}

// move returns the posting of an amount, turned round if it is negative, and none if it is zero.
func move(debit, credit Account, amount Amount, currency Currency) []Posting {
	switch {
	case amount > 0:
		return []Posting{{debit, credit, amount, currency}}
	case amount < 0:
		return []Posting{{credit, debit, -amount, currency}}
	default:
		return nil
	}
}
