package gateway

import (
	"slices"
	"strings"
)

// ReasonCodes are the reasons that are always kept, since they cannot hold a token.
var ReasonCodes = []string{
	"account_closed", "already_captured", "amount_too_large", "amount_too_small", "authentication_failed",
	"authorization_expired", "canceled", "card_declined", "currency_mismatch", "do_not_honor", "duplicate",
	"expired_card", "insufficient_funds", "invalid_payment_method", "invalid_state", "limit_exceeded",
	"lost_or_stolen", "processing_error", "returned", "suspected_fraud", "unknown_payment", "unsupported_currency",
}

const (
	withheld = "the processor's reason is withheld, because it is not a known code"
	redacted = "[redacted]"
	// minTokenBytes is the length below which a payment method can be part of a reference by chance.
	minTokenBytes = 8
)

// censor strikes secrets and the payment method from the parts of an answer that enter the log.
// Only the call that carries the payment method can look for it, so other calls keep no free text.
func (a *Adapter) censor(answer Answer, paymentMethod string) Answer {
	echoed := len(paymentMethod) >= minTokenBytes && strings.Contains(answer.Reference, paymentMethod)
	if echoed || a.holdsSecret(answer.Reference) {
		answer.Reference = ""
	}
	switch {
	case answer.Reason == "" || slices.Contains(ReasonCodes, answer.Reason):
	case paymentMethod == "" || a.holdsSecret(answer.Reason):
		answer.Reason = withheld
	default:
		answer.Reason = strings.ReplaceAll(cleanText(answer.Reason), paymentMethod, redacted)
	}
	return answer
}

func (a *Adapter) holdsSecret(text string) bool {
	text = cleanText(text)
	return slices.ContainsFunc(a.secrets, func(secret string) bool { return strings.Contains(text, secret) })
}

// cleanText drops NUL now, because dropping it later could join the halves of a token.
func cleanText(text string) string { return strings.ReplaceAll(text, "\x00", "") }
