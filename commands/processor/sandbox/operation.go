package sandbox

import (
	"crypto/rand"

	"daybook/commands/processor/gateway"
	"daybook/domain"
)

// order is what a PUT asks for. It is the same on every PUT of one operation.
type order struct {
	ID       string          `json:"id"`
	Payment  string          `json:"payment"`
	Type     gateway.Type    `json:"type"`
	Amount   domain.Amount   `json:"amount"`
	Currency domain.Currency `json:"currency"`
	Final    bool            `json:"final,omitzero"`
}

type operation struct {
	order
	// Script is the part of the payment's script that is aimed at this operation.
	Script script `json:"script,omitzero"`

	// Status is NotFound until a request gets through.
	Status    gateway.Status `json:"status"`
	Reference string         `json:"reference"`
	Reason    string         `json:"reason,omitzero"`
	// Stated and StatedIn are the amount and currency that answers give.
	Stated   domain.Amount   `json:"stated"`
	StatedIn domain.Currency `json:"stated_in"`
	// Ticket is the secret in the customer's link.
	Ticket string `json:"ticket,omitzero"`
	// Version counts changes, and so tells one webhook from the next.
	Version int `json:"version"`

	// Hidden makes every call about the operation fail.
	Hidden bool `json:"hidden,omitzero"`
	// Due is what is still to happen to it.
	Due []appointment `json:"due,omitzero"`

	Puts    int `json:"puts"`
	Effects int `json:"effects"`
	// Settled counts its movements that are in a settlement file.
	Settled int `json:"settled,omitzero"`
}

func newOperation(asked order, rules script) *operation {
	return &operation{
		order: asked, Script: rules, Status: gateway.NotFound, Reference: newID("sbx_"),
		Stated: asked.Amount, StatedIn: asked.Currency, Hidden: rules.has(unknowable),
	}
}

func newID(prefix string) string { return prefix + rand.Text() }

func (o *operation) undecided() bool {
	return o.Status == gateway.Pending || o.Status == gateway.RequiresAction
}

// answer leaves ActionURL as a path, since only a request shows the sandbox's address.
func (o *operation) answer(p *payment) gateway.Answer {
	if o.Status == gateway.NotFound {
		return gateway.Answer{Status: gateway.NotFound}
	}
	answer := gateway.Answer{
		Status: o.Status, Amount: o.Stated, Currency: o.StatedIn,
		Reference: o.Reference, Reason: o.Reason, Type: o.Type, PaymentID: o.Payment,
	}
	if o.Status == gateway.RequiresAction {
		answer.ActionURL = customerPath(o)
	}
	if o.Type == gateway.Authorize && p != nil {
		answer.ExpiresAt, answer.Multicapture = p.ExpiresAt, new(!p.Script.has(singleCapture))
	}
	return answer
}

// execute takes up an operation whose request has got through.
func (s *Sandbox) execute(o *operation) {
	switch reason := s.objection(o); {
	case reason != "":
		s.mark(o, gateway.Declined, reason)
	case o.Script.has(requiresAction):
		o.Ticket = rand.Text()
		s.mark(o, gateway.RequiresAction, "")
	case o.Script.has(pending):
		s.mark(o, gateway.Pending, "")
		s.plan(o, pending)
	default:
		s.conclude(o)
	}
}

// conclude ends an operation as its script has it.
func (s *Sandbox) conclude(o *operation) {
	if o.Script.has(decline) {
		s.mark(o, gateway.Declined, "card_declined")
	} else {
		s.carryOut(o)
	}
}

// carryOut checks the operation again, since a pending one reserves nothing.
func (s *Sandbox) carryOut(o *operation) {
	if reason := s.objection(o); reason != "" {
		s.mark(o, gateway.Declined, reason)
		return
	}
	p := s.state.payments[o.Payment]
	s.mark(o, gateway.Succeeded, "")
	if o.Script.has(alreadyCaptured) && o.Type == gateway.Capture && p.Unclaimed == 0 {
		p.captureDirectly(o.Amount)
	}
	p.apply(o)
	o.misstate()
	if o.Type == gateway.Void {
		s.cancel(s.state.operations[p.Opener])
	}
	s.plan(o, failsLate, disputed, amountChangesLate)
}

// cancel makes sure that a voided payment cannot go through afterwards.
func (s *Sandbox) cancel(opener *operation) {
	if opener.undecided() || opener.Status == gateway.NotFound {
		s.mark(opener, gateway.Declined, "canceled")
	}
}

func (s *Sandbox) objection(o *operation) string {
	if p, ok := s.state.payments[o.Payment]; ok {
		return p.objection(o)
	}
	return "unknown_payment"
}

func (s *Sandbox) mark(o *operation, status gateway.Status, reason string) {
	o.Status, o.Reason = status, reason
	o.Version++
	s.state.touch(o)
}

func (o *operation) misstate() {
	if o.Script.has(wrongAmount) {
		o.Stated = anotherAmount(o.Amount)
	}
	if o.Script.has(wrongCurrency) {
		o.StatedIn = anotherCurrency(o.Currency)
	}
}

// anotherAmount is a tenth less, or one more where a tenth is nothing.
func anotherAmount(amount domain.Amount) domain.Amount {
	if amount < 10 {
		return amount + 1
	}
	return amount - amount/10
}

func anotherCurrency(currency domain.Currency) domain.Currency {
	if currency == "EUR" {
		return "USD"
	}
	return "EUR"
}
