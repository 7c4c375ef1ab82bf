package model

import (
	"time"

	"daybook/domain"
)

// keyLife is how long the acquirer knows a repeat for one. After that it would act again.
const keyLife = 2 * time.Hour

// acquirer is a processor with one payment. It borrows the ledger's words, and none of its rules.
type acquirer struct {
	orders    []*order
	movements []domain.Movement
	// balance is what it owes the merchant.
	balance domain.Amount
}

type order struct {
	id      domain.OperationID
	kind    domain.OperationType
	amount  domain.Amount
	seen    time.Time
	state   domain.Verdict
	effects int
}

func (a *acquirer) find(id domain.OperationID) *order {
	for _, o := range a.orders {
		if o.id == id {
			return o
		}
	}
	return nil
}

// take receives an order, and brings a new one to the given state.
func (a *acquirer) take(asked order, now time.Time, state domain.Verdict) {
	o := a.find(asked.id)
	if o != nil && now.Sub(o.seen) < keyLife {
		return
	} else if o == nil {
		o, a.orders = &asked, append(a.orders, &asked)
	}
	o.seen = now
	a.move(o, state)
}

func (a *acquirer) move(o *order, state domain.Verdict) {
	if o.state = state; state != domain.Done {
		return
	}
	o.effects++
	switch opening := a.orders[0]; o.kind {
	case "sale", "capture":
		a.balance += o.amount
	case "refund":
		a.balance -= o.amount
	case "void", "expire":
		if opening.open() {
			opening.state = domain.Declined
		} else if opening.kind == "sale" {
			o.state = domain.Declined // too late
		}
	default:
	}
}

func (o *order) open() bool { return o.state == domain.InProgress || o.state == domain.AwaitsCustomer }

// bounce brings a refund's money back.
func (a *acquirer) bounce(o *order) {
	if o.kind == "refund" && o.state == domain.Done {
		o.state, a.balance = domain.Undone, a.balance+o.amount
	}
}

func (a *acquirer) outcome(id domain.OperationID) domain.Outcome {
	if o := a.find(id); o != nil {
		return domain.Outcome{Verdict: o.state, Amount: o.amount, Currency: "USD"}
	}
	return domain.Outcome{Verdict: domain.NotFound}
}

// escalate takes the payment's one dispute a step on: it withdraws 3 for a fee of 1, and then gives the 3 back.
func (a *acquirer) escalate() {
	if steps := []domain.Movement{{ID: "out", Amount: -3, Fee: 1}, {ID: "back", Amount: 3}}; len(a.movements) < len(steps) {
		next := steps[len(a.movements)]
		a.movements, a.balance = steps[:len(a.movements)+1], a.balance+next.Amount-next.Fee
	}
}

func (a *acquirer) dispute() domain.DisputeReport {
	status := []domain.DisputeStatus{"inquiry", "open", "won"}[len(a.movements)]
	return domain.DisputeReport{Reference: "dp_1", Status: status, Movements: a.movements}
}
