package sandbox

import (
	"cmp"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"daybook/commands/processor/gateway"
	"daybook/domain"
)

// fault is what becomes of an answer on its way.
type fault int

const (
	delivered fault = iota
	dropped
	badGateway
)

// reply is an answer, and how it is to be given.
type reply struct {
	answer gateway.Answer
	fault  fault
	stall  time.Duration
	// before and after are the webhooks that go on either side of the answer.
	before, after []message
}

// put is idempotent on the ID. Faults strike only the first PUT, so that sending again gets through.
func (s *Sandbox) put(id string, request gateway.Operation) (r reply, err error) {
	err = s.update(func() error {
		o, err := s.admit(id, request)
		if err == nil {
			o.Puts++
			s.state.touch(o)
			r = s.receive(o)
		}
		return err
	})
	return r, err
}

func (s *Sandbox) receive(o *operation) (r reply) {
	if o.Status == gateway.NotFound && !o.blocked() {
		s.execute(o)
		r.before, r.after = s.scriptedWebhooks(o)
	}
	if o.Puts == 1 {
		r.stall = o.Script.wait(stall)
	}
	r.answer, r.fault = o.answer(s.state.payments[o.Payment]), o.fault()
	return r
}

// blocked reports whether the latest PUT is stopped short of the books.
func (o *operation) blocked() bool {
	return (o.Puts == 1 || o.Hidden) && o.Script.has(badGatewayBefore, loseRequest, lateRequest)
}

func (o *operation) fault() fault {
	switch {
	case o.Puts == 1 && o.Script.has(loseReply, loseRequest, lateRequest):
		return dropped
	case o.Hidden, o.Puts == 1 && o.Script.has(badGatewayBefore, badGatewayAfter):
		return badGateway
	}
	return delivered
}

// get changes nothing, except that a late request lands right behind the answer that it has not.
func (s *Sandbox) get(id string) (r reply, err error) {
	err = s.update(func() error {
		switch o := s.state.operations[id]; {
		case o == nil:
			r.answer.Status = gateway.NotFound
		case o.Hidden:
			r.fault = badGateway
		default:
			r.answer = o.answer(s.state.payments[o.Payment])
			r.after = s.landLate(o)
		}
		return nil
	})
	return r, err
}

func (s *Sandbox) landLate(o *operation) []message {
	if o.Status != gateway.NotFound || !o.Script.has(lateRequest) {
		return nil
	}
	s.execute(o)
	return slices.Concat(s.scriptedWebhooks(o))
}

// admit finds the operation, or enters it in the books as not yet arrived.
func (s *Sandbox) admit(id string, request gateway.Operation) (*operation, error) {
	asked := orderOf(id, request)
	if o, ok := s.state.operations[id]; ok {
		if o.order != asked {
			return nil, fmt.Errorf("%w: the ID belongs to another operation", ErrState)
		}
		return o, nil
	}
	if err := cmp.Or(asked.check(), s.state.room()); err != nil {
		return nil, err
	}
	o := newOperation(asked, s.scriptFor(asked, cmp.Or(request.PaymentMethod, request.Destination)))
	s.state.add(o)
	return o, nil
}

// scriptFor starts the payment if the order opens one.
func (s *Sandbox) scriptFor(asked order, paymentMethod string) script {
	p, ok := s.state.payments[asked.Payment]
	if !ok && !opens(asked.Type) {
		return nil
	}
	if !ok {
		rules, understood := parseScript(paymentMethod)
		p = &payment{ID: asked.Payment, Opener: asked.ID, Script: rules, Misspelt: !understood}
		p.Currency = asked.Currency
		s.state.payments[p.ID] = p
	}
	return p.Script.on(asked.Type)
}

func orderOf(id string, request gateway.Operation) order {
	if request.Type == gateway.Payout {
		request.PaymentID = cmp.Or(request.PaymentID, id)
	}
	return order{id, request.PaymentID, request.Type, request.Amount, request.Currency.Canonical(), request.Final}
}

func (o order) check() error {
	switch {
	case !isName(o.ID) || !isName(o.Payment):
		return fmt.Errorf("%w: the ID and payment_id must be text of 1 to %d bytes", ErrInvalid, domain.MaxNameBytes)
	case !slices.Contains(gateway.Types, o.Type):
		return fmt.Errorf("%w: type must be one of %v", ErrInvalid, gateway.Types)
	case len(o.Currency) != 3:
		return fmt.Errorf("%w: currency must be a code of three letters", ErrInvalid)
	case o.Type == gateway.Void && o.Amount == 0:
		return nil
	}
	return checkAmount(o.Amount)
}

func isName(text string) bool {
	return text != "" && len(text) <= domain.MaxNameBytes && utf8.ValidString(text)
}

func checkAmount(amount domain.Amount) error {
	if amount < 1 || amount > domain.MaxAmount {
		return fmt.Errorf("%w: amount must be from 1 to %d", ErrInvalid, domain.MaxAmount)
	}
	return nil
}
