package stripetest

import "maps"

const maxMetadataKeys = 50

// captureIntent updates the metadata even if it then refuses. Stripe promises nothing better.
func (s *Server) captureIntent(in *intent, c call) reply {
	metadata := maps.Clone(in.metadata)
	if maps.Copy(metadata, c.metadata()); len(metadata) > maxMetadataKeys {
		return invalid("", "Metadata can have up to 50 keys.")
	}
	in.metadata = metadata
	amount, final := c.number("amount_to_capture", in.capturable()), c.Get("final_capture") != "false"
	switch {
	case in.status != requiresCapture:
		return unexpectedState(in)
	case amount > in.capturable():
		return invalid("amount_too_large", "That is more than can be captured.")
	case amount < 0, amount == 0 && (in.received == 0 || !final):
		return invalid("amount_too_small", "The amount is too small.")
	case !final && !in.multicapture:
		return invalid("payment_intent_invalid_parameter", "This intent cannot be captured twice.")
	}
	s.capture(in, amount, final)
	return showIntent(in, c)
}

// CaptureDirectly makes a final capture, as in Stripe's dashboard.
func (s *Server) CaptureDirectly(intentID string, amount int64) {
	defer s.lock()()
	s.capture(must(s, s.intents, intentID), amount, true)
}

func (s *Server) capture(in *intent, amount int64, final bool) {
	if in.received += amount; final || in.capturable() == 0 {
		s.release(in, "")
		return
	}
	s.move(in, requiresCapture, "amount_capturable_updated")
}

func (s *Server) cancelIntent(in *intent, c call) reply {
	if in.received > 0 || in.status == processing || in.status == canceled {
		return unexpectedState(in)
	}
	s.release(in, c.Get("cancellation_reason"))
	return showIntent(in, c)
}

// release closes an intent, which succeeds if any of it was captured.
func (s *Server) release(in *intent, reason string) {
	if in.received > 0 {
		s.emit("charge.captured", in.chargeView())
		s.move(in, succeeded, "succeeded")
		return
	}
	in.cancellation = reason
	s.move(in, canceled, "canceled")
}

func unexpectedState(in *intent) reply {
	return invalid("payment_intent_unexpected_state", "This PaymentIntent has the status "+in.status+".")
}
