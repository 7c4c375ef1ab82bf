package sandbox

import (
	"cmp"
	"fmt"

	"daybook/commands/processor/gateway"
	"daybook/domain"
)

// Confirm carries out an operation that is pending or awaits the customer, and sends a webhook.
// One that no longer fits its payment is declined.
func (s *Sandbox) Confirm(operationID string) error {
	return s.updateOperation(operationID, func(o *operation) error { return s.decide(o, s.carryOut) })
}

// Decline declines an operation that is pending or awaits the customer, and sends a webhook.
func (s *Sandbox) Decline(operationID string) error {
	return s.updateOperation(operationID, func(o *operation) error {
		return s.decide(o, func(o *operation) { s.mark(o, gateway.Declined, "card_declined") })
	})
}

// FailRefund brings back the money of a refund, or a payout, that had succeeded, and sends a webhook.
func (s *Sandbox) FailRefund(operationID string) error {
	return s.updateOperation(operationID, s.reverse)
}

// Misreport has answers state another amount or, if one is given, currency, and sends a webhook. The books stay.
func (s *Sandbox) Misreport(operationID string, amount domain.Amount, currency domain.Currency) error {
	return s.updateOperation(operationID, func(o *operation) error { return s.restate(o, amount, currency) })
}

// Reveal lets calls about an unknowable operation through. It sends no webhook.
func (s *Sandbox) Reveal(operationID string) error {
	return s.updateOperation(operationID, func(o *operation) error {
		o.Hidden = false
		s.state.touch(o)
		return nil
	})
}

// RefundDirectly refunds as from the processor's own dashboard, sends a webhook, and returns the refund's ID.
func (s *Sandbox) RefundDirectly(paymentID string, amount domain.Amount) (id string, err error) {
	err = s.updatePayment(paymentID, func(p *payment) error {
		o := newOperation(order{ID: newID("re_"), Payment: p.ID, Type: gateway.Refund, Amount: amount, Currency: p.Currency}, nil)
		if err := cmp.Or(checkAmount(amount), refusal(p.objection(o)), s.state.room()); err != nil {
			return err
		}
		s.state.add(o)
		s.carryOut(o)
		s.courier.post(p.Script.on(gateway.Refund).copies(o.message()))
		id = o.ID
		return nil
	})
	return id, err
}

// CaptureDirectly captures as from the processor's own dashboard, and sends the authorization's webhook.
// The next capture takes nothing more, and is answered with this amount.
func (s *Sandbox) CaptureDirectly(paymentID string, amount domain.Amount) error {
	return s.updatePayment(paymentID, func(p *payment) error {
		if err := cmp.Or(checkAmount(amount), refusal(p.objectionToCapture(amount))); err != nil {
			return err
		}
		p.captureDirectly(amount)
		s.revise(s.state.operations[p.Opener])
		return nil
	})
}

func (p *payment) captureDirectly(amount domain.Amount) {
	p.Captured += amount
	p.Unclaimed += amount
}

func (s *Sandbox) decide(o *operation, end func(*operation)) error {
	if !o.undecided() {
		return fmt.Errorf("%w: the operation's status is %s", ErrState, o.Status)
	}
	end(o)
	s.announce(o)
	return nil
}

func (s *Sandbox) reverse(o *operation) error {
	if o.Status != gateway.Succeeded || (o.Type != gateway.Refund && o.Type != gateway.Payout) {
		return fmt.Errorf("%w: only a refund or payout that has succeeded can fail", ErrState)
	}
	s.state.payments[o.Payment].undo(o)
	s.mark(o, gateway.Reversed, "returned")
	s.announce(o)
	return nil
}

func (s *Sandbox) restate(o *operation, amount domain.Amount, currency domain.Currency) error {
	if err := checkAmount(amount); err != nil {
		return err
	}
	o.Stated, o.StatedIn = amount, cmp.Or(currency, o.Currency)
	s.revise(o)
	return nil
}

// revise announces a change that leaves the status as it is.
func (s *Sandbox) revise(o *operation) {
	s.mark(o, o.Status, o.Reason)
	s.announce(o)
}

func refusal(objection string) error {
	if objection == "" {
		return nil
	}
	return fmt.Errorf("%w: %s", ErrState, objection)
}

func (s *Sandbox) updateOperation(id string, change func(*operation) error) error {
	return s.update(func() error {
		o, err := find(s.state.operations, id)
		if err != nil {
			return err
		}
		return change(o)
	})
}

func (s *Sandbox) updatePayment(id string, change func(*payment) error) error {
	return s.update(func() error {
		p, err := find(s.state.payments, id)
		if err != nil {
			return err
		}
		return change(p)
	})
}
