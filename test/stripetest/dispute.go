package stripetest

import "cmp"

// Withdrawal is what a dispute takes from the account's balance.
type Withdrawal struct {
	Amount, Fee int64
	// Currency is in lower case. It is the charge's if left out.
	Currency string
}

type dispute struct {
	record
	intent       *intent
	status       string
	taken        Withdrawal
	transactions []object
}

func (d *dispute) view(withIntent bool) object {
	return object{
		"object": "dispute", "id": d.id, "status": d.status, "amount": d.intent.received, "currency": d.intent.currency,
		"balance_transactions": d.transactions, "payment_intent": d.intent.link(withIntent),
	}
}

func (s *Server) showDispute(c call) reply {
	d, ok := byID(s.disputes, c.id)
	if !ok {
		return missing(c.id)
	}
	return success(d.view(c.expands("payment_intent")))
}

// OpenDispute starts a chargeback, or with no withdrawal an inquiry, and returns its ID.
func (s *Server) OpenDispute(intentID string, withdrawal Withdrawal) string {
	defer s.lock()()
	d := &dispute{record: s.newRecord("du"), intent: must(s, s.intents, intentID), status: "warning_needs_response", taken: withdrawal}
	s.disputes = append(s.disputes, d)
	if withdrawal.Amount != 0 {
		d.status = "needs_response"
		s.transact(d, -withdrawal.Amount, withdrawal.Fee, "funds_withdrawn")
	}
	s.emit("charge.dispute.created", d.view(false))
	return d.id
}

// CloseDispute ends a dispute. Winning, even after losing, returns the amount but not the fee. An inquiry just closes.
func (s *Server) CloseDispute(disputeID string, won bool) {
	defer s.lock()()
	d := must(s, s.disputes, disputeID)
	switch {
	case d.taken.Amount == 0:
		d.status = "warning_closed"
	case won:
		d.status = "won"
		s.transact(d, d.taken.Amount, 0, "funds_reinstated")
	default:
		d.status = "lost"
	}
	s.emit("charge.dispute.closed", d.view(false))
}

func (s *Server) transact(d *dispute, amount, fee int64, event string) {
	d.transactions = append(d.transactions, object{
		"object": "balance_transaction", "id": s.newID("txn"), "amount": amount, "fee": fee, "net": amount - fee,
		"currency": cmp.Or(d.taken.Currency, d.intent.currency),
	})
	s.emit("charge.dispute."+event, d.view(false))
}
