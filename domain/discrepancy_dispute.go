package domain

// UnbookedDispute flags a processor's dispute that the ledger could not take, so that its money is not missed.
type UnbookedDispute struct {
	DisputeReport
	Cause *InvalidError
}

// decide proposes nothing: a later report repeats these movements, and would propose them again.
func (c UnbookedDispute) decide(h *History, _ Occasion) ([]MoneyFact, error) {
	if !h.Payment.Exists() {
		return nil, ErrNotFound
	}
	booked, _ := h.dispute(c.Reference)
	var net Amount
	for _, movement := range c.Movements {
		net = withinLimit(net + withinLimit(movement.Amount) - withinLimit(movement.Fee))
	}
	currency := c.Currency.Canonical()
	if currency == "" {
		currency = h.Payment.Currency
	} else if !currency.InUse() {
		currency = ""
	}
	return h.raise(Discrepancy{
		Kind: MissingInLedger, Detail: "a dispute could not be booked, because its " + c.Cause.Error(),
		InLedger:    Side{string(booked.Status), -booked.Withdrawn - booked.Fees, booked.Currency, booked.Reference},
		AtProcessor: Side{storableReference(string(c.Status)), net, currency, storableReference(c.Reference)},
	}), nil
}

func withinLimit(amount Amount) Amount { return max(-MaxAmount, min(amount, MaxAmount)) }
