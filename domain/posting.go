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

// Processor names a tenant's connection to whoever moves the money.
type Processor string

// ExternalProcessor records money that moved elsewhere, so its operations succeed at once.
const ExternalProcessor Processor = "external"

// Account holds what the processor owes the tenant.
func (p Processor) Account() Account { return "processor:" + Account(p) }

// Posting is one debit and one credit of the same amount. It is the only way in which
// a balance changes, so the books cannot be out of balance.
type Posting struct {
	Debit    Account  `json:"debit"`
	Credit   Account  `json:"credit"`
	Amount   Amount   `json:"amount"`
	Currency Currency `json:"currency"`
}
