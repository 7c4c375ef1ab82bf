package stripetest

import "time"

// The external accounts that payouts can go to. A payout stays pending until a control moves it.
const (
	BankAccount = "ba_checking"
	DebitCard   = "card_debit"
)

const paid = "paid"

// transitTime is how far ahead a new payout's arrival date is.
const transitTime = 48 * time.Hour

type payout struct {
	outgoing
	status  string
	arrival time.Time
	// returned is zero until the money is back in the account's balance.
	returned time.Time
}

func (p *payout) view(withReturn bool) object {
	view := p.fields("payout")
	view["status"], view["arrival_date"] = p.status, p.arrival.Unix()
	if p.status == failed {
		view["failure_code"] = "account_closed"
	}
	if id := "txn_failure_" + p.id; !p.returned.IsZero() {
		view["failure_balance_transaction"] = id
		if withReturn {
			view["failure_balance_transaction"] = object{"id": id, "created": p.returned.Unix()}
		}
	}
	return view
}

func (s *Server) createPayout(c call) reply {
	if answer, refused := refuseOutgoing(c, BankAccount, DebitCard); refused {
		return answer
	}
	return success(s.payOut(s.newOutgoing("po", c)).view(false))
}

func (s *Server) payOut(money outgoing) *payout {
	p := &payout{outgoing: money, status: pending, arrival: s.now().Add(transitTime)}
	s.payouts = append(s.payouts, p)
	s.emit("payout.created", p.view(false))
	return p
}

func (s *Server) showPayout(c call) reply {
	p, ok := byID(s.payouts, c.id)
	if !ok {
		return missing(c.id)
	}
	return success(p.view(c.expands("failure_balance_transaction")))
}

// PayOutElsewhere makes a payout of ten dollars that is not Daybook's, as Stripe's own schedule does.
func (s *Server) PayOutElsewhere() {
	defer s.lock()()
	s.payOut(outgoing{record: s.newRecord("po"), amount: 1000, currency: "usd", destination: BankAccount})
}

// SubmitPayout hands a payout to the bank, so that it is in transit.
func (s *Server) SubmitPayout(payoutID string) { s.movePayout(payoutID, "in_transit", "updated") }

// SettlePayout lets a payout arrive now.
func (s *Server) SettlePayout(payoutID string) { s.movePayout(payoutID, paid, paid) }

// FailPayout fails a payout, even one that has been paid.
func (s *Server) FailPayout(payoutID string) { s.movePayout(payoutID, failed, failed) }

// CancelPayout cancels a payout, as in Stripe's dashboard.
func (s *Server) CancelPayout(payoutID string) { s.movePayout(payoutID, canceled, canceled) }

func (s *Server) movePayout(id, status, event string) {
	defer s.lock()()
	p := must(s, s.payouts, id)
	switch p.status = status; status {
	case paid:
		p.arrival = s.now()
	case failed, canceled:
		p.returned = s.now()
	}
	s.emit("payout."+event, p.view(false))
}
