package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"

	"daybook/domain"
)

// Result is an operation and what it is about, as they were when the server answered.
type Result struct {
	Operation domain.Operation `json:"operation"`
	Payment   domain.Payment   `json:"payment"`
	domain.DebitRef
	Account *domain.AccountSetup `json:"account"`
	// Replayed is set when an earlier request stored the operation, perhaps an attempt of this same call.
	Replayed bool `json:"-"`
}

// Create makes a sale or, with manual capture, an authorization.
func (c *Client) Create(ctx context.Context, key domain.IdempotencyKey, command domain.CreatePayment) (Result, error) {
	return c.run(ctx, key, "/v1/payments", command)
}

// Capture takes some of an authorization's money.
func (c *Client) Capture(ctx context.Context, key domain.IdempotencyKey, payment domain.PaymentID, command domain.Capture) (Result, error) {
	return c.run(ctx, key, paymentPath(payment)+"/captures", command)
}

// Void releases what is not captured.
func (c *Client) Void(ctx context.Context, key domain.IdempotencyKey, payment domain.PaymentID, command domain.Void) (Result, error) {
	return c.run(ctx, key, paymentPath(payment)+"/voids", command)
}

// Refund returns some of what is captured.
func (c *Client) Refund(ctx context.Context, key domain.IdempotencyKey, payment domain.PaymentID, command domain.Refund) (Result, error) {
	return c.run(ctx, key, paymentPath(payment)+"/refunds", command)
}

func paymentPath(id domain.PaymentID) string { return "/v1/payments/" + id.String() }

func (c *Client) run(ctx context.Context, key domain.IdempotencyKey, path string, command domain.Keyed) (Result, error) {
	if err := key.Validate(); err != nil {
		return Result{}, fmt.Errorf("the idempotency key %w", err)
	}
	body, err := json.Marshal(command)
	if err != nil {
		return Result{}, fmt.Errorf("encode the command: %w", err)
	}
	p := pursuit{key: key}
	stopped := c.persist(ctx, func(ctx context.Context) (answer, bool) {
		a, err := c.send(ctx, request{method: http.MethodPost, path: path, key: key, body: body})
		return a, p.learn(a, err)
	})
	return p.result, p.conclude(stopped)
}

// pursuit is what the attempts at one command have shown so far.
type pursuit struct {
	key    domain.IdempotencyKey
	result Result
	// fault is the last attempt's.
	fault error
	// awaits says whom an open operation is waiting for, if no retry can move it on.
	awaits error
	// inDoubt is set while some attempt may have stored an operation whose end is not known.
	inDoubt bool
}

// learn takes in an attempt, and reports whether it is the last.
func (p *pursuit) learn(a answer, err error) (done bool) {
	if err == nil {
		err = p.read(a)
	}
	p.fault = err
	problem, answered := errors.AsType[*Problem](err)
	switch {
	case err == nil:
		p.inDoubt = p.result.Operation.Status.Open()
		return !p.inDoubt || p.awaits != nil
	case !answered || problem.Status >= http.StatusInternalServerError:
		p.inDoubt = true
	case problem.Operation != nil && !transient(problem):
		// Only an answer that names the operation speaks for earlier attempts. A 401 does not.
		p.inDoubt, p.result = false, Result{}
	}
	return !transient(err)
}

// read accepts an operation that has succeeded or is open. Every other end is a problem's to tell.
func (p *pursuit) read(a answer) error {
	var result Result
	if err := json.Unmarshal(a.body, &result); err != nil {
		return fmt.Errorf("%w: %w", errUnreadable, err)
	}
	status := result.Operation.Status
	switch {
	case result.Operation.ID == (domain.OperationID{}) || (status != domain.Succeeded && !status.Open()):
		return fmt.Errorf("%w: it shows no operation that is open or has succeeded", errUnreadable)
	case status == domain.RequiresAction:
		p.awaits = ErrRequiresAction
	case status.Open() && result.Operation.Recovery != nil && result.Operation.NeedsOperator:
		p.awaits = ErrNeedsOperator
	}
	result.Replayed = a.header.Get("Idempotent-Replayed") == "true"
	p.result = result
	return nil
}

// conclude returns the command's error, given why the attempts were stopped early, if they were.
func (p *pursuit) conclude(stopped error) error {
	problem, answered := errors.AsType[*Problem](p.fault)
	if answered {
		problem.Key = p.key
	}
	if p.inDoubt {
		return &UnsureError{Key: p.key, Reason: cmp.Or(stopped, p.awaits, ErrGaveUp), Last: p.fault}
	}
	return p.fault
}
