package domain

import (
	"errors"
	"time"
)

type (
	// WebhookReceived keeps a processor's webhook until it has been looked into.
	WebhookReceived struct {
		Processor Processor `json:"processor"`
		Notice
	}
	// WebhookDeferred means that looking into it failed, and will be tried again.
	WebhookDeferred struct {
		Processor     Processor `json:"processor"`
		Reason        string    `json:"reason"`
		NextAttemptAt time.Time `json:"next_attempt_at"`
	}
	// WebhookHandled ends the matter. Whatever was learned is in the payment's stream.
	WebhookHandled struct {
		// Failure is set if it was given up.
		Failure string `json:"failure,omitzero"`
	}
)

// Type implements Fact.
func (*WebhookReceived) Type() EventType { return "processor_webhook.received" }

// Type implements Fact.
func (*WebhookDeferred) Type() EventType { return "processor_webhook.deferred" }

// Type implements Fact.
func (*WebhookHandled) Type() EventType { return "processor_webhook.handled" }

// Webhook is the state of a processor's webhook.
type Webhook struct {
	WebhookReceived
	// Length is the number of events folded.
	Length Revision

	subject Subject
	// next is zero once the webhook is handled.
	next time.Time
}

// Evolve applies one of the webhook's events.
func (w Webhook) Evolve(event Event) Webhook {
	w.Length, w.subject = event.Revision+1, event.Subject
	switch fact := event.Fact.(type) {
	case *WebhookReceived:
		w.WebhookReceived, w.next = *fact, event.Time
	case *WebhookDeferred:
		w.next = fact.NextAttemptAt
	case *WebhookHandled:
		w.next = time.Time{}
	}
	return w
}

// Due reports whether it is time to look into the webhook.
func (w Webhook) Due(now time.Time) bool { return !w.next.IsZero() && !now.Before(w.next) }

// Conclude says how looking into the webhook went. A failure is tried again, like a question
// about an operation, unless it is that the processor's answer does not fit the ledger.
func (w Webhook) Conclude(failure error, now time.Time, policy RecoveryPolicy) Fact {
	if failure == nil {
		return &WebhookHandled{}
	}
	reason, next := StorableReason(failure.Error()), policy.Next(now, int(w.Length), w.subject.Stream)
	if _, invalid := errors.AsType[*InvalidError](failure); invalid || next.IsZero() {
		return &WebhookHandled{Failure: reason}
	}
	return &WebhookDeferred{Processor: w.Processor, Reason: reason, NextAttemptAt: next}
}
