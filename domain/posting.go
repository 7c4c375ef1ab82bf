package domain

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
