package commands_test

import (
	"context"
	"net/http"
	"sync"

	"daybook/commands/processor"
	"daybook/domain"
)

// bank is a processor that says what a test tells it to, and notes what it is sent.
type bank struct {
	traits processor.Traits
	// hang, if set, holds up each Send until it is closed.
	hang chan struct{}

	mu               sync.Mutex
	onSend, onLookup domain.Verdict
	finding          processor.Finding
	sent             []processor.Request
}

func (b *bank) say(onSend, onLookup domain.Verdict) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.onSend, b.onLookup = onSend, onLookup
}

// tokens has the payment method of each request that was sent.
func (b *bank) tokens() (tokens []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, request := range b.sent {
		tokens = append(tokens, request.PaymentMethod)
	}
	return tokens
}

func outcome(verdict domain.Verdict, request processor.Request) domain.Outcome {
	return domain.Outcome{Verdict: verdict, Amount: request.Amount, Currency: request.Currency, NextAction: domain.NextAction{ClientSecret: "shh"}}
}

func (b *bank) Traits() processor.Traits { return b.traits }

func (b *bank) Send(_ context.Context, request processor.Request) domain.Outcome {
	b.mu.Lock()
	b.sent = append(b.sent, request)
	verdict := b.onSend
	b.mu.Unlock()
	if b.hang != nil {
		<-b.hang
	}
	return outcome(verdict, request)
}

func (b *bank) Observe(_ context.Context, request processor.Request) domain.Outcome {
	b.mu.Lock()
	defer b.mu.Unlock()
	return outcome(b.onLookup, request)
}

func (b *bank) ReadWebhook(_ http.Header, body []byte) (domain.Notice, error) {
	return domain.Notice{WebhookID: string(body), Kind: domain.NoticeOperation, Object: "object"}, nil
}

func (b *bank) Inspect(context.Context, domain.Notice) (processor.Finding, error) {
	return b.finding, nil
}
