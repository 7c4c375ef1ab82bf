package rig

import (
	"net/http"

	"daybook/domain"
)

// Request is a command or a query. It can be sent any number of times, through any client.
type Request struct {
	Method, Path string
	// Key is the idempotency key. An empty one is not sent.
	Key string
	// Body is sent as it is if it is a string, and otherwise as JSON.
	Body any
	// Header overrides the client's own headers.
	Header http.Header
}

// Get is a query. The path may end in a query string.
func Get(path string) Request { return Request{Method: http.MethodGet, Path: path} }

// Post is any command.
func Post(key, path string, body any) Request {
	return Request{Method: http.MethodPost, Path: path, Key: key, Body: body}
}

// Create asks for a payment: in USD and on the external processor, unless it says otherwise.
func Create(key string, payment domain.CreatePayment) Request {
	if payment.Currency == "" {
		payment.Currency = "USD"
	}
	if payment.Processor == "" {
		payment.Processor = domain.ExternalProcessor
	}
	return Post(key, "/v1/payments", payment)
}

// Sale asks for a payment that is captured at once.
func Sale(key string, amount domain.Amount) Request {
	return Create(key, domain.CreatePayment{Amount: amount})
}

// Authorize asks for a payment that is captured later.
func Authorize(key string, amount domain.Amount) Request {
	return Create(key, domain.CreatePayment{Amount: amount, Capture: domain.CaptureManual})
}

// Capture takes some of an authorization and leaves the rest.
func Capture(key string, payment domain.PaymentID, amount domain.Amount) Request {
	return Post(key, PaymentPath(payment)+"/captures", domain.Capture{Amount: amount})
}

// FinalCapture takes some of an authorization and releases the rest.
func FinalCapture(key string, payment domain.PaymentID, amount domain.Amount) Request {
	return Post(key, PaymentPath(payment)+"/captures", domain.Capture{Amount: amount, Final: true})
}

// Void releases what is not captured.
func Void(key string, payment domain.PaymentID) Request {
	return Post(key, PaymentPath(payment)+"/voids", nil)
}

// Refund returns some of what is captured.
func Refund(key string, payment domain.PaymentID, amount domain.Amount) Request {
	return Post(key, PaymentPath(payment)+"/refunds", domain.Refund{Amount: amount})
}

// Resolve settles an open operation on the sender's word.
func Resolve(key string, operation domain.OperationID, outcome domain.OperationStatus) Request {
	return Post(key, OperationPath(operation)+"/resolutions", domain.Resolve{Outcome: outcome, Reason: "the bank says so"})
}

// Observe has the processor asked about an operation.
func Observe(key string, operation domain.OperationID) Request {
	return Post(key, OperationPath(operation)+"/observations", nil)
}

// OperationPath is where the API keeps an operation.
func OperationPath(id domain.OperationID) string { return "/v1/operations/" + id.String() }

// PaymentPath is where the API keeps a payment.
func PaymentPath(id domain.PaymentID) string { return "/v1/payments/" + id.String() }
