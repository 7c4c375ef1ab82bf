package sandbox

import (
	"context"
	"fmt"
	"slices"

	"daybook/commands/processor/gateway"
)

// maxReordered is how many of a payment's webhooks are sent again, newest first.
const maxReordered = 10

// message is a webhook. Its ID stays the same until what it is about changes.
type message struct {
	id   string
	body gateway.Webhook
}

func (o *operation) message() message {
	return message{fmt.Sprintf("msg_%s_%d", o.Reference, o.Version), gateway.Webhook{OperationID: o.ID}}
}

func (d *dispute) message() message {
	return message{fmt.Sprintf("msg_%s_%d", d.ID, d.Version), gateway.Webhook{DisputeID: d.ID}}
}

// copies returns the message as many times as the script would have it sent.
func (s script) copies(m message) []message {
	switch {
	case s.has(noWebhook):
		return nil
	case s.has(webhookTwice):
		return []message{m, m}
	}
	return []message{m}
}

// scriptedWebhooks are those that go with an operation's first answer. Most operations have none.
func (s *Sandbox) scriptedWebhooks(o *operation) (before, after []message) {
	var messages []message
	switch {
	case o.Script.has(webhookOutOfOrder):
		messages = s.newestFirst(o)
	case o.Script.has(webhook, webhookEarly, webhookTwice, alreadyCaptured):
		messages = o.Script.copies(o.message())
	}
	if o.Script.has(webhookEarly, alreadyCaptured) {
		return messages, nil
	}
	return nil, messages
}

// newestFirst holds back a payment's first webhook, so that it can follow the second.
func (s *Sandbox) newestFirst(latest *operation) (messages []message) {
	if opens(latest.Type) {
		return nil
	}
	operations := s.state.payments[latest.Payment].operations
	for _, o := range slices.Backward(operations[max(0, len(operations)-maxReordered):]) {
		messages = append(messages, latest.Script.copies(o.message())...)
	}
	return messages
}

// announce tells of a change that no answer carries.
func (s *Sandbox) announce(o *operation) { s.courier.post(o.Script.copies(o.message())) }

// ResendWebhook sends the latest webhook of an operation or dispute, under its own ID
// or a new one. It tries once, and returns the HTTP status that the receiver gave.
func (s *Sandbox) ResendWebhook(ctx context.Context, id string, underNewID bool) (int, error) {
	m, err := s.latestMessage(id)
	if err != nil {
		return 0, err
	}
	if underNewID {
		m.id = newID("msg_")
	}
	return s.courier.attempt(ctx, m)
}

func (s *Sandbox) latestMessage(id string) (message, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if d, ok := s.state.disputes[id]; ok {
		return d.message(), nil
	}
	o, err := find(s.state.operations, id)
	if err != nil {
		return message{}, err
	}
	return o.message(), nil
}

// AwaitWebhooks returns once no webhook is on its way: each was acknowledged or given up.
func (s *Sandbox) AwaitWebhooks(ctx context.Context) error { return s.courier.drain(ctx) }
