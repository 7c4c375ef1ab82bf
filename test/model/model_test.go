package model

import (
	"cmp"
	"slices"
	"strings"
)

// The model follows docs/payments.md, docs/accounts.md and docs/idempotency.md, and shares no code with the ledger.

// request is a command. Two are the same request exactly when they are equal.
type request struct {
	route    string // the scope of its key
	payment  *payment
	target   *operation
	from, to string
	amount   int64
	currency string
	splits   [2]split
	manual   bool
	final    bool
	remote   bool
	expires  int // the hour, or 0 for the default
	settings account
}

type operation struct {
	id      string // the ledger's name for it
	request request
	// payment is the payment or hold that it is on, if any.
	payment *payment
	amount  int64
	outcome string // a status, or a refusal's code
	// paidOut is what a refund or a payout took from each account.
	paidOut parts
}

type scopedKey struct{ route, key string }

type tenant struct {
	keys       map[scopedKey]*operation
	accounts   map[string]account
	books      turnover
	payments   []*payment
	holds      []*payment
	operations []*operation
}

func newTenant() *tenant {
	return &tenant{keys: map[scopedKey]*operation{}, accounts: map[string]account{"main": {}}, books: turnover{}}
}

// submit returns the operation with "new" or "replayed", or else why nothing is stored.
func (t *tenant) submit(key string, r request, hour int, round rounding) (*operation, string) {
	first, known := t.keys[scopedKey{r.route, key}]
	if known && first.request == r {
		return first, "replayed"
	} else if known {
		return first, "reused"
	} else if fault := t.fault(r, hour); fault != "" {
		return nil, fault
	}
	o := &operation{request: r, payment: r.payment, amount: r.amount}
	o.outcome = cmp.Or(t.carryOut(o, hour, round), "succeeded")
	t.keys[scopedKey{r.route, key}], t.operations = o, append(t.operations, o)
	return o, "new"
}

func (t *tenant) fault(r request, hour int) string {
	for _, name := range []string{r.from, r.to, r.splits[0].account, r.splits[1].account} {
		if _, open := t.accounts[name]; open || name == "" || r.route == "account" || strings.HasPrefix(name, "bank:") {
			continue
		} else if r.route == "account.change" {
			return "not found"
		}
		return "invalid"
	}
	switch {
	case r.payment != nil && r.payment.owner != t:
		return "not found"
	case r.target != nil && !slices.Contains(t.operations, r.target):
		return "not found"
	case r.expires != 0 && r.expires <= hour:
		return "invalid"
	}
	return ""
}

// carryOut returns the outcome, or nothing for a success.
func (t *tenant) carryOut(o *operation, hour int, round rounding) string {
	switch r := o.request; r.route {
	case "payment":
		o.payment = t.create(r, hour)
		return ""
	case "payment.capture", "hold.capture":
		return r.payment.capture(r, hour, round)
	case "payment.void", "hold.void":
		o.amount = r.payment.capturable()
		return r.payment.void()
	case "payment.refund":
		return r.payment.refund(o, round)
	case "payment.dispute":
		o.amount = 0
		r.payment.dispute(r.amount)
		return ""
	case "operation.reversal":
		o.payment, o.amount = r.target.payment, r.target.amount
		return t.reverse(r.target)
	case "adjustment":
		o.amount = 0
		t.books.post(r.from, r.to, r.currency, r.amount)
		return ""
	case "account", "account.change":
		return t.setUp(r)
	default:
		return t.debit(o, hour)
	}
}

func (t *tenant) reverse(target *operation) string {
	if target.paidOut == nil || target.outcome != "succeeded" {
		return "invalid_state"
	}
	currency := target.request.currency
	if p := target.payment; p != nil {
		currency, p.refunded = p.currency, p.refunded-target.amount
		p.kept.add(target.paidOut, 1)
	}
	t.books.spread(external, target.paidOut, currency)
	target.outcome = "reversed"
	return ""
}
