package stripetest

// ConnectedAccount is the one account that transfers can go to.
const ConnectedAccount = "acct_seller"

type transfer struct {
	outgoing
	group    string
	reversed int64
}

func (t *transfer) view(bool) object {
	view := t.fields("transfer")
	view["transfer_group"], view["amount_reversed"], view["reversed"] = t.group, t.reversed, t.reversed == t.amount
	return view
}

func (s *Server) createTransfer(c call) reply {
	if answer, refused := refuseOutgoing(c, ConnectedAccount); refused {
		return answer
	}
	t := &transfer{outgoing: s.newOutgoing("tr", c), group: c.Get("transfer_group")}
	s.transfers = append(s.transfers, t)
	s.emit("transfer.created", t.view(false))
	return success(t.view(false))
}

func (s *Server) showTransfer(c call) reply {
	t, ok := byID(s.transfers, c.id)
	if !ok {
		return missing(c.id)
	}
	return success(t.view(false))
}

// ReverseTransfer takes some or all of a transfer back, as in Stripe's dashboard.
func (s *Server) ReverseTransfer(transferID string, amount int64) {
	defer s.lock()()
	t := must(s, s.transfers, transferID)
	t.reversed = min(t.reversed+amount, t.amount)
	s.emit("transfer.reversed", t.view(false))
}
