package stripe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"

	sdk "github.com/stripe/stripe-go/v85"

	"daybook/domain"
)

// fault is an error in this package's own words, and so safe to store.
type fault string

func (f fault) Error() string { return string(f) }

var notFound = domain.Outcome{Verdict: domain.NotFound}

func declined(reason string) domain.Outcome {
	return domain.Outcome{Verdict: domain.Declined, Reason: reason}
}

func unsure(reason string) domain.Outcome {
	return domain.Outcome{Verdict: domain.Unsure, Reason: reason}
}

// classify says what a failed write shows.
func classify(err error) domain.Outcome {
	outcome := unsure(describe(err))
	if answer, ok := errors.AsType[*sdk.Error](err); ok {
		outcome.Verdict = verdictOf(answer)
		if answer.PaymentIntent != nil {
			outcome.Reference = answer.PaymentIntent.ID
		}
	}
	return outcome
}

func verdictOf(answer *sdk.Error) domain.Verdict {
	switch answer.HTTPStatusCode {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests:
		return domain.NotExecuted
	case http.StatusBadRequest, http.StatusPaymentRequired, http.StatusNotFound:
		// The other type here is idempotency_error, which hides what the key's first use did.
		if answer.Type == sdk.ErrorTypeCard || answer.Type == sdk.ErrorTypeInvalidRequest {
			return domain.Declined
		}
	}
	return domain.Unsure
}

// describe never uses an error's own text: Stripe's messages quote
// payment methods and keys, and the library's quote whole answers.
func describe(err error) string {
	if answer, ok := errors.AsType[*sdk.Error](err); ok {
		return describeAnswer(answer)
	}
	if own, ok := errors.AsType[fault](err); ok {
		return string(own)
	}
	network, ok := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, context.Canceled):
		return "the call to Stripe was cut short"
	case ok && network.Timeout():
		return "Stripe did not answer in time"
	case ok:
		return "the connection to Stripe failed"
	default:
		return "Stripe's answer cannot be read"
	}
}

func describeAnswer(answer *sdk.Error) string {
	reason := cmp.Or(code(answer.DeclineCode), code(answer.Code), code(answer.Type), "error")
	if answer.Type == sdk.ErrorTypeCard {
		return reason
	}
	if param := code(answer.Param); param != "" {
		reason += ": " + param
	}
	if answer.HTTPStatusCode == 0 { // an intent's last_payment_error
		return reason
	}
	return fmt.Sprintf("%s (HTTP %d)", reason, answer.HTTPStatusCode)
}

var codeShape = regexp.MustCompile(`^[a-z_]{1,64}$`)

// code returns one of Stripe's enumerated words, or nothing if the text looks like anything else.
func code[T ~string](text T) string {
	if !codeShape.MatchString(string(text)) {
		return ""
	}
	return string(text)
}
