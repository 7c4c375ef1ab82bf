package client

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"

	"daybook/domain"
)

// Problem is the server's "no" to a request.
type Problem struct {
	Status int `json:"-"`
	// Code is stable. It is empty if the answer was not Daybook's, but a proxy's for instance.
	Code   string `json:"code"`
	Detail string `json:"detail"`
	// Field names what to correct.
	Field string `json:"field"`
	// Operation is the one that failed or was refused. After idempotency_key_reused it is
	// the key's first, which may have moved money, and of which only the ID may be known.
	Operation *domain.Operation `json:"operation"`
	Payment   *domain.Payment   `json:"payment"`
	// Key is the command's, and empty for a query.
	Key domain.IdempotencyKey `json:"-"`
}

func (p *Problem) Error() string {
	if p.Code == "" {
		return fmt.Sprintf("daybook answered %d %s", p.Status, http.StatusText(p.Status))
	}
	return fmt.Sprintf("daybook answered %d %s: %s", p.Status, p.Code, p.Detail)
}

func problemOf(a answer) *Problem {
	var problem Problem
	if json.Unmarshal(a.body, &problem) != nil {
		problem = Problem{}
	}
	problem.Status = a.status
	return &problem
}

// Why a call stopped before it had a final answer, beside the error of its context.
var (
	ErrGaveUp         = errors.New("no final answer came in time")
	ErrRequiresAction = errors.New("the operation waits for the customer")
	ErrNeedsOperator  = errors.New("the operation waits for an operator")
)

// UnsureError means that a command may have taken effect, or may yet. Sending it again under
// Key is safe at any later time; sending it under another key may move the money twice.
// If the server showed the open operation, the Result beside this error holds it.
type UnsureError struct {
	Key domain.IdempotencyKey
	// Reason is ErrGaveUp, ErrRequiresAction, ErrNeedsOperator or the context's error.
	Reason error
	// Last is what the last attempt met, if it was a fault. Unwrap leaves it out,
	// so that errors.As never finds a *Problem in an outcome that is not certain.
	Last error
}

func (e *UnsureError) Error() string {
	return fmt.Sprintf("the outcome is not known; send the command again with the key %q: %v", e.Key, cmp.Or(e.Last, e.Reason))
}

func (e *UnsureError) Unwrap() error { return e.Reason }
