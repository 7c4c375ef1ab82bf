package stripetest

import (
	"maps"
	"time"
)

// The statuses of a payment intent.
const (
	requiresPaymentMethod = "requires_payment_method"
	requiresAction        = "requires_action"
	processing            = "processing"
	requiresCapture       = "requires_capture"
	succeeded             = "succeeded"
	canceled              = "canceled"
)

// intent is a payment intent and its one charge.
type intent struct {
	record
	amount, received                      int64
	currency, method, customer, returnURL string
	metadata                              map[string]string
	manual, multicapture                  bool

	status, cancellation string
	lastError            object
	// charge is empty until the payment is approved.
	charge        string
	captureBefore time.Time
}

func (in *intent) capturable() int64 {
	if in.status != requiresCapture {
		return 0
	}
	return in.amount - in.received
}

func (in *intent) view(withCharge bool) object {
	view := object{
		"object": "payment_intent", "id": in.id, "created": in.created.Unix(), "status": in.status,
		"amount": in.amount, "amount_received": in.received, "amount_capturable": in.capturable(), "currency": in.currency,
		"client_secret": in.id + "_secret_fake", "metadata": maps.Clone(in.metadata),
		"capture_method": "automatic", "cancellation_reason": in.cancellation, "last_payment_error": in.lastError,
	}
	if in.manual {
		view["capture_method"] = "manual"
	}
	if in.status == requiresAction {
		view["next_action"] = in.nextAction()
	}
	if in.charge != "" {
		view["latest_charge"] = in.charge
		if withCharge {
			view["latest_charge"] = in.chargeView()
		}
	}
	return view
}

func (in *intent) nextAction() object {
	if in.returnURL == "" {
		return object{"type": "use_stripe_sdk"}
	}
	redirect := object{"url": "https://stripe.invalid/authenticate/" + in.id, "return_url": in.returnURL}
	return object{"type": "redirect_to_url", "redirect_to_url": redirect}
}

func (in *intent) chargeView() object {
	card := object{"multicapture": object{"status": "unavailable"}}
	if in.multicapture {
		card["multicapture"] = object{"status": "available"}
	}
	if in.manual {
		card["capture_before"] = in.captureBefore.Unix()
	}
	return object{
		"object": "charge", "id": in.charge, "status": succeeded, "payment_intent": in.id,
		"amount": in.amount, "amount_captured": in.received, "currency": in.currency,
		"payment_method_details": object{"type": "card", "card": card},
	}
}

// link is how another object refers to the intent.
func (in *intent) link(expanded bool) any {
	if expanded {
		return in.view(false)
	}
	return in.id
}

func (s *Server) onIntent(handle func(*intent, call) reply) endpoint {
	return func(c call) reply {
		in, ok := byID(s.intents, c.id)
		if !ok {
			return missing(c.id)
		}
		return handle(in, c)
	}
}

func showIntent(in *intent, c call) reply { return success(in.view(c.expands("latest_charge"))) }

func (s *Server) move(in *intent, status, event string) {
	in.status = status
	s.emit("payment_intent."+event, in.view(false))
}
