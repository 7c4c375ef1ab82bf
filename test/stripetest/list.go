package stripetest

import (
	"regexp"
	"slices"
)

const maxPage = 100

type listed interface {
	recorded
	view(expanded bool) object
}

// page lists the newest objects first.
func page[T listed](c call, objects []T, matches func(T) bool) reply {
	limit := min(c.number("limit", 10), maxPage)
	data := []object{}
	begun := !c.Has("starting_after")
	for _, item := range slices.Backward(objects) {
		switch {
		case !begun:
			begun = item.header().id == c.Get("starting_after")
		case !matches(item):
		case int64(len(data)) == limit:
			return success(object{"data": data, "has_more": true})
		default:
			data = append(data, item.view(false))
		}
	}
	return success(object{"data": data, "has_more": false})
}

func (s *Server) listIntents(c call) reply {
	return page(c, s.intents, func(in *intent) bool { return in.created.Unix() >= c.number("created[gte]", 0) })
}

func (s *Server) listRefunds(c call) reply {
	return page(c, s.refunds, func(r *refund) bool { return r.intent.id == c.Get("payment_intent") })
}

func (s *Server) listTransfers(c call) reply {
	return page(c, s.transfers, func(t *transfer) bool { return t.group == c.Get("transfer_group") })
}

func (s *Server) listPayouts(c call) reply {
	return page(c, s.payouts, func(p *payout) bool { return p.created.Unix() >= c.number("created[gte]", 0) })
}

var metadataQuery = regexp.MustCompile(`^metadata\['(\w+)'\]:'(\w+)'$`)

func (s *Server) searchIntents(c call) reply {
	terms := metadataQuery.FindStringSubmatch(c.Get("query"))
	if terms == nil || s.noSearch {
		return invalid("", "This search is not available.")
	}
	return page(c, s.intents, func(in *intent) bool {
		return in.metadata[terms[1]] == terms[2] && s.now().Sub(in.created) >= s.searchLag
	})
}
