package stripetest

import (
	"net/http"
	"slices"
	"time"
)

// The payment methods that the account knows.
const (
	Card             = "pm_card_visa"
	CardDeclined     = "pm_card_chargeDeclinedInsufficientFunds"
	CardMulticapture = "pm_card_multicapture"
	// CardThreeDSecure waits for the customer, and CardProcessing for the bank, until Approve or Reject.
	CardThreeDSecure = "pm_card_threeDSecure2Required"
	CardProcessing   = "pm_card_processing"
	// CardSlowRefund leaves each refund pending until SettleRefund or FailRefund.
	CardSlowRefund = "pm_card_pendingRefund"
)

// HoldLife is how long an authorization lasts.
const HoldLife = 7 * 24 * time.Hour

const maxAmount = 99_999_999

var methods = []string{Card, CardDeclined, CardMulticapture, CardThreeDSecure, CardProcessing, CardSlowRefund}

func (s *Server) createIntent(c call) reply {
	switch amount := c.number("amount", 0); {
	case c.Get("confirm") != "true":
		return invalid("", "This stand-in only makes intents that are confirmed at once.")
	case amount < 1:
		return invalid("amount_too_small", "The amount is too small.")
	case amount > maxAmount:
		return invalid("amount_too_large", "The amount is too large.")
	case !slices.Contains(methods, c.Get("payment_method")):
		return invalid("resource_missing", "No such PaymentMethod: '"+c.Get("payment_method")+"'")
	case !c.Has("return_url") && c.Get("automatic_payment_methods[allow_redirects]") != "never":
		return invalid("", "Some payment methods redirect, so you must provide a return_url.")
	}
	in := s.newIntent(c)
	s.confirm(in)
	if in.lastError != nil {
		return failure(http.StatusPaymentRequired, object{
			"type": "card_error", "code": "card_declined", "decline_code": "insufficient_funds",
			"message": in.method + " was declined.", "payment_intent": in.view(false),
		})
	}
	return showIntent(in, c)
}

func (s *Server) newIntent(c call) *intent {
	in := &intent{
		record: s.newRecord("pi"), amount: c.number("amount", 0), currency: c.Get("currency"),
		method: c.Get("payment_method"), customer: c.Get("customer"), returnURL: c.Get("return_url"),
		metadata: c.metadata(), manual: c.Get("capture_method") == "manual",
	}
	in.multicapture = in.method == CardMulticapture && c.Get("payment_method_options[card][request_multicapture]") == "if_available"
	s.intents = append(s.intents, in)
	return in
}

func (s *Server) confirm(in *intent) {
	switch in.method {
	case CardDeclined:
		s.reject(in, object{"type": "card_error", "code": "card_declined", "decline_code": "insufficient_funds"})
	case CardThreeDSecure:
		s.move(in, requiresAction, "requires_action")
	case CardProcessing:
		s.move(in, processing, "processing")
	default:
		s.approve(in)
	}
}

// Approve has the customer pass 3-D Secure, or the bank finish processing. Too late, it does nothing.
func (s *Server) Approve(intentID string) {
	defer s.lock()()
	if in := must(s, s.intents, intentID); in.waiting() {
		s.approve(in)
	}
}

// Reject is the opposite of Approve.
func (s *Server) Reject(intentID string) {
	defer s.lock()()
	if in := must(s, s.intents, intentID); in.waiting() {
		s.reject(in, object{"type": "invalid_request_error", "code": "payment_intent_authentication_failure"})
	}
}

func (in *intent) waiting() bool { return in.status == requiresAction || in.status == processing }

func (s *Server) approve(in *intent) {
	in.charge = s.newID("ch")
	if in.manual {
		in.captureBefore = s.now().Add(HoldLife)
		s.move(in, requiresCapture, "amount_capturable_updated")
		return
	}
	in.received = in.amount
	s.move(in, succeeded, "succeeded")
}

func (s *Server) reject(in *intent, problem object) {
	problem["message"] = in.method + " did not work."
	in.lastError = problem
	s.move(in, requiresPaymentMethod, "payment_failed")
}
