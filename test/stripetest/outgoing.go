package stripetest

import "slices"

// Available is the most that one transfer or payout finds in the account's balance.
const Available = 10_000_000

// outgoing is what transfers and payouts have in common.
type outgoing struct {
	record
	amount                int64
	currency, destination string
	metadata              map[string]string
}

func (s *Server) newOutgoing(prefix string, c call) outgoing {
	return outgoing{s.newRecord(prefix), c.number("amount", 0), c.Get("currency"), c.Get("destination"), c.metadata()}
}

func (o outgoing) fields(kind string) object {
	return object{
		"object": kind, "id": o.id, "created": o.created.Unix(),
		"amount": o.amount, "currency": o.currency, "destination": o.destination, "metadata": o.metadata,
	}
}

func refuseOutgoing(c call, destinations ...string) (answer reply, refused bool) {
	switch amount := c.number("amount", 0); {
	case !slices.Contains(destinations, c.Get("destination")):
		return invalid("resource_missing", "No such destination: '"+c.Get("destination")+"'"), true
	case amount < 1:
		return invalid("amount_too_small", "The amount is too small."), true
	case amount > Available:
		return invalid("balance_insufficient", "The balance is too low."), true
	default:
		return reply{}, false
	}
}
