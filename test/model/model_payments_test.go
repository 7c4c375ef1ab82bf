package model

import "strings"

// payment is also a hold, which differs in where its money comes from and in taking no refunds.
type payment struct {
	id                           string // the ledger's name for it
	owner                        *tenant
	source, rest, currency       string
	amount                       int64
	captured, refunded, disputed int64
	// promised is what each account has still to get, and kept what it has got and not refunded.
	promised, kept parts
	disputes       map[int64]bool
	expires        int
	releasedBy     string // final, voided or expired
}

func (t *tenant) authorize(r request, source string, hour int) *payment {
	p := &payment{
		owner: t, source: source, rest: r.to, currency: r.currency, amount: r.amount, expires: r.expires,
		promised: r.parts(r.to), kept: parts{}, disputes: map[int64]bool{},
	}
	if r.expires == 0 {
		p.expires = hour + 7*24
	}
	return p
}

func (t *tenant) create(r request, hour int) *payment {
	p := t.authorize(r, external, hour)
	if !r.manual {
		p.take(r.amount, r.parts(p.rest))
	}
	t.payments = append(t.payments, p)
	return p
}

func (p *payment) capturable() int64 {
	if p.releasedBy != "" {
		return 0
	}
	return p.amount - p.captured
}

func (p *payment) refundable() int64 { return max(0, p.captured-p.refunded-p.disputed) }

func (p *payment) due(hour int) bool { return p.capturable() > 0 && hour >= p.expires }

func (p *payment) divide(r request, left parts, round rounding) parts {
	if r.splits == [2]split{} {
		return round(r.amount, left, p.rest)
	}
	return r.parts(p.rest)
}

func (p *payment) capture(r request, hour int, round rounding) string {
	switch {
	case p.due(hour) || p.status() == "expired":
		return "authorization_expired"
	case p.releasedBy != "":
		return "invalid_state"
	case p.captured+r.amount > p.amount:
		return "capture_exceeds_authorized"
	}
	if p.take(r.amount, p.divide(r, p.promised, round)); r.final && p.captured < p.amount {
		p.release("final")
	}
	return ""
}

func (p *payment) take(amount int64, shares parts) {
	p.captured += amount
	p.promised.add(shares, -1)
	p.kept.add(shares, 1)
	p.owner.books.spread(p.source, shares, p.currency)
}

func (p *payment) release(by string) {
	if holder, held := strings.CutPrefix(p.source, "held:"); held {
		p.owner.books.post(p.source, holder, p.currency, p.capturable())
	}
	p.releasedBy = by
}

func (p *payment) void() string {
	switch {
	case p.status() == "voided":
		return "already_voided"
	case p.capturable() == 0:
		return "invalid_state"
	}
	p.release("voided")
	return ""
}

func (p *payment) refund(o *operation, round rounding) string {
	if o.amount > p.refundable() {
		return "refund_exceeds_captured"
	}
	shares := p.divide(o.request, p.kept, round)
	for name, amount := range shares {
		if amount > p.kept[name] {
			return "refund_exceeds_captured"
		}
	}
	for name, amount := range shares {
		p.owner.books.post(name, external, p.currency, amount)
	}
	p.refunded, o.paidOut = p.refunded+o.amount, shares
	p.kept.add(shares, -1)
	return ""
}

// dispute knows a dispute by its amount, and withdraws that once.
func (p *payment) dispute(amount int64) {
	if !p.disputes[amount] {
		p.disputes[amount], p.disputed = true, p.disputed+amount
		p.owner.books.post(p.rest, external, p.currency, amount)
	}
}

func (p *payment) expire() *operation {
	o := &operation{payment: p, amount: p.capturable(), outcome: "succeeded"}
	p.release("expired")
	p.owner.operations = append(p.owner.operations, o)
	return o
}

func (p *payment) status() string {
	open := p.capturable() > 0
	switch {
	case p.captured == 0 && open:
		return "authorized"
	case p.captured == 0:
		return p.releasedBy
	case p.refunded == 0 && open:
		return "partially_captured"
	case p.refunded == 0:
		return "captured"
	case p.refunded < p.captured || open:
		return "partially_refunded"
	default:
		return "refunded"
	}
}
