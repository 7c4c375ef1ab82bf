package stripetest

const (
	pending = "pending"
	failed  = "failed"
)

type refund struct {
	record
	intent   *intent
	amount   int64
	status   string
	metadata map[string]string
	// left is set once the money has left the account's balance.
	left bool
}

func (r *refund) view(withIntent bool) object {
	view := object{
		"object": "refund", "id": r.id, "status": r.status, "amount": r.amount, "currency": r.intent.currency,
		"metadata": r.metadata, "payment_intent": r.intent.link(withIntent),
	}
	if r.left {
		view["balance_transaction"] = "txn_" + r.id
	}
	if r.status == failed {
		view["failure_reason"] = "expired_or_canceled_card"
		if r.left {
			view["failure_balance_transaction"] = "txn_failure_" + r.id
		}
	}
	return view
}

func (s *Server) createRefund(c call) reply {
	in, ok := byID(s.intents, c.Get("payment_intent"))
	if !ok {
		return missing(c.Get("payment_intent"))
	}
	left := in.received - s.refunded(in)
	amount := c.number("amount", left)
	switch {
	case in.received == 0:
		return invalid("charge_not_refundable", "Nothing has been captured.")
	case left == 0:
		return invalid("charge_already_refunded", "The charge has already been refunded.")
	case amount < 1 || amount > left:
		return invalid("amount_too_large", "That is more than is left to refund.")
	}
	return success(s.refund(in, amount, c.metadata()).view(false))
}

func (s *Server) refund(in *intent, amount int64, metadata map[string]string) *refund {
	r := &refund{record: s.newRecord("re"), intent: in, amount: amount, status: succeeded, metadata: metadata, left: true}
	if in.method == CardSlowRefund {
		r.status, r.left = pending, false
	}
	s.refunds = append(s.refunds, r)
	s.emit("refund.created", r.view(false))
	s.emit("charge.refunded", in.chargeView())
	return r
}

// refunded counts the refunds that are pending too.
func (s *Server) refunded(in *intent) (total int64) {
	for _, r := range s.refunds {
		if r.intent == in && r.status != failed {
			total += r.amount
		}
	}
	return total
}

func (s *Server) showRefund(c call) reply {
	r, ok := byID(s.refunds, c.id)
	if !ok {
		return missing(c.id)
	}
	return success(r.view(c.expands("payment_intent")))
}

// RefundDirectly refunds as in Stripe's dashboard, and returns the refund's ID.
func (s *Server) RefundDirectly(intentID string, amount int64) string {
	defer s.lock()()
	return s.refund(must(s, s.intents, intentID), amount, nil).id
}

// SettleRefund lets a pending refund succeed.
func (s *Server) SettleRefund(refundID string) {
	defer s.lock()()
	r := must(s, s.refunds, refundID)
	r.status, r.left = succeeded, true
	s.emit("refund.updated", r.view(false))
}

// FailRefund fails a refund, even one that has succeeded.
func (s *Server) FailRefund(refundID string) {
	defer s.lock()()
	r := must(s, s.refunds, refundID)
	r.status = failed
	s.emit("refund.failed", r.view(false))
}
