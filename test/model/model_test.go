package model

// The model follows docs/payments.md and docs/idempotency.md, and shares no code with the ledger.

// request is a command. Two are the same request exactly when they are equal.
type request struct {
	route    string // payment, capture, void or refund
	payment  *payment
	amount   int64
	currency string
	manual   bool
	final    bool
	expires  int // the hour, or 0 for the default
}

type payment struct {
	id                 string // the ledger's name for it
	owner              *tenant
	currency           string
	amount             int64
	captured, refunded int64
	expires            int
	releasedBy         string // final, voided or expired
}

type operation struct {
	id      string // the ledger's name for it
	request request
	payment *payment
	amount  int64
	outcome string // succeeded, or a refusal's code
}

type scopedKey struct{ route, key string }

type tenant struct {
	keys       map[scopedKey]*operation
	payments   []*payment
	operations []*operation
}

// submit returns the operation with "new" or "replayed", or else why nothing is stored.
func (t *tenant) submit(key string, r request, hour int) (*operation, string) {
	first, known := t.keys[scopedKey{r.route, key}]
	switch {
	case known && first.request == r:
		return first, "replayed"
	case known:
		return first, "reused"
	case r.route != "payment" && r.payment.owner != t:
		return nil, "not found"
	case r.expires != 0 && r.expires <= hour:
		return nil, "invalid"
	}
	o := &operation{request: r, payment: r.payment, amount: r.amount, outcome: "succeeded"}
	switch r.route {
	case "payment":
		o.payment = t.create(r, hour)
	case "capture":
		o.outcome = r.payment.capture(r, hour)
	case "void":
		o.amount = r.payment.capturable()
		o.outcome = r.payment.void()
	case "refund":
		o.outcome = r.payment.refund(r.amount)
	}
	t.keys[scopedKey{r.route, key}], t.operations = o, append(t.operations, o)
	return o, "new"
}

func (t *tenant) create(r request, hour int) *payment {
	p := &payment{owner: t, currency: r.currency, amount: r.amount, expires: r.expires}
	if r.expires == 0 {
		p.expires = hour + 7*24
	}
	if !r.manual {
		p.captured = r.amount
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

func (p *payment) due(hour int) bool { return p.capturable() > 0 && hour >= p.expires }

func (p *payment) capture(r request, hour int) string {
	switch {
	case p.due(hour) || p.status() == "expired":
		return "authorization_expired"
	case p.releasedBy != "":
		return "invalid_state"
	case p.captured+r.amount > p.amount:
		return "capture_exceeds_authorized"
	}
	if p.captured += r.amount; r.final && p.captured < p.amount {
		p.releasedBy = "final"
	}
	return "succeeded"
}

func (p *payment) void() string {
	switch {
	case p.status() == "voided":
		return "already_voided"
	case p.capturable() == 0:
		return "invalid_state"
	}
	p.releasedBy = "voided"
	return "succeeded"
}

func (p *payment) refund(amount int64) string {
	if p.refunded+amount > p.captured {
		return "refund_exceeds_captured"
	}
	p.refunded += amount
	return "succeeded"
}

func (p *payment) expire() *operation {
	o := &operation{payment: p, amount: p.capturable(), outcome: "succeeded"}
	p.releasedBy, p.owner.operations = "expired", append(p.owner.operations, o)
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
