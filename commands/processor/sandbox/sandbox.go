// Package sandbox is a processor to develop and test against. It speaks the protocol of
// package gateway, keeps books of its own, and misbehaves as the payment method tells it to.
//
// It borrows the ledger's names for amounts and statuses and none of its rules,
// so that comparing the two sets of books proves something.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// Config sets up a sandbox.
type Config struct {
	// Secret is the bearer token and the webhook key, as from gateway.NewSecret. It is required.
	Secret string
	// WebhookURL is where webhooks go. While there is none they are dropped.
	WebhookURL string
	// Delay is added to each PUT.
	Delay time.Duration
	// StateFile, if set, keeps the books across a restart or a kill.
	StateFile string
	Log       *slog.Logger
}

// Sandbox is an http.Handler, to be served at the root of its address. It is safe for concurrent use.
type Sandbox struct {
	delay   time.Duration
	log     *slog.Logger
	routes  http.Handler
	bearer  atomic.Pointer[string]
	gate    *gate
	courier *courier

	// alive ends with Close, and with it every wait.
	alive context.Context
	stop  context.CancelFunc

	mu    sync.Mutex
	state *state
}

// The ways in which a control fails.
var (
	ErrNotFound = errors.New("the sandbox has no such thing")
	ErrInvalid  = errors.New("the request is not valid")
	ErrState    = errors.New("the sandbox's books do not allow that")
	ErrFull     = errors.New("the sandbox is full")

	errClosed = errors.New("the sandbox is closed")
)

// New returns a sandbox, with the books of the state file if there is one.
func New(config Config) (*Sandbox, error) {
	s := &Sandbox{delay: config.Delay, log: cmp.Or(config.Log, slog.New(slog.DiscardHandler)), gate: newGate()}
	s.alive, s.stop = context.WithCancel(context.Background())
	s.courier = newCourier(s.alive, s.log)
	s.routes = s.newRoutes()
	err := errors.Join(s.SetSecret(config.Secret), s.SetWebhookURL(config.WebhookURL))
	if err == nil {
		s.state, err = openState(config.StateFile)
	}
	if err != nil {
		s.stop()
		return nil, err
	}
	s.resume()
	return s, nil
}

func (s *Sandbox) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.routes.ServeHTTP(w, r) }

// Close drops stalled calls and undelivered webhooks. Call it before closing the server, which waits for those calls.
func (s *Sandbox) Close() error {
	s.stop()
	s.courier.close()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state.close()
}

// update runs a change under the lock, and has it in the state file before anyone can see it.
// A change that fails must fail before it alters the books.
func (s *Sandbox) update(change func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.state.broken != nil {
		return s.state.broken
	}
	if err := change(); err != nil {
		return err
	}
	return s.state.commit()
}

// pause waits, unless the caller leaves or the sandbox closes first.
func (s *Sandbox) pause(ctx context.Context, wait time.Duration) {
	if wait <= 0 {
		return
	}
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	case <-s.alive.Done():
	}
}
