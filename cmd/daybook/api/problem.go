package api

import (
	"errors"
	"net/http"
	"strings"

	"daybook/commands"
	"daybook/commands/logimport"
	"daybook/commands/notary"
	"daybook/commands/processor"
	"daybook/domain"
	"daybook/eventstore"
	"daybook/queries"
)

// problemCode is what clients match on, so it is never renamed or reused.
// Each domain.RefusalCode is one too, as are the statuses failed and reversed.
type problemCode string

const (
	codeInvalidRequest   problemCode = "invalid_request"
	codeCardData         problemCode = "card_data_rejected"
	codeKeyRequired      problemCode = "idempotency_key_required"
	codeKeyReused        problemCode = "idempotency_key_reused"
	codeUnauthorized     problemCode = "unauthorized"
	codeForbidden        problemCode = "forbidden"
	codeNotFound         problemCode = "not_found"
	codeMethodNotAllowed problemCode = "method_not_allowed"
	codeBodyTooLarge     problemCode = "body_too_large"
	codeRateLimited      problemCode = "rate_limited"
	codeTooManyRefusals  problemCode = "too_many_refusals"
	codeInProgress       problemCode = "operation_in_progress"
	codeDeclined         problemCode = "declined"
	codeBadSignature     problemCode = "invalid_signature"
	codeHistoryChanged   problemCode = "history_changed"
	codeOverloaded       problemCode = "overloaded"
	codeUnavailable      problemCode = "unavailable"
	codeInternal         problemCode = "internal_error"
)

// problem is an RFC 9457 answer, and an error that needs no further translation.
type problem struct {
	Type   string      `json:"type"`
	Title  string      `json:"title"`
	Status int         `json:"status"`
	Code   problemCode `json:"code"`
	Detail string      `json:"detail"`
	Field  string      `json:"field,omitzero"`
	// Line is the line of a settlement file that cannot be read.
	Line      int       `json:"line,omitzero"`
	RequestID requestID `json:"request_id,omitzero"`

	Operation *operationRef     `json:"operation,omitzero"`
	Target    *domain.Operation `json:"target,omitzero"`
	Payment   domain.Payment    `json:"payment,omitzero"`
	domain.DebitRef
}

// operationRef is an operation, or only its ID while nothing of it is stored.
type operationRef struct {
	ID domain.OperationID `json:"id"`
	*domain.Operation
}

func newProblem(status int, code problemCode, detail string) *problem {
	title := strings.ToUpper(string(code[:1])) + strings.ReplaceAll(string(code[1:]), "_", " ")
	return &problem{Type: "urn:daybook:problem:" + string(code), Title: title, Status: status, Code: code, Detail: detail}
}

func (p *problem) Error() string { return string(p.Code) + ": " + p.Detail }

// of returns the problem as one request's. A stored outcome belongs to its operation, and reads the same on every repeat.
func (p problem) of(request requestID) *problem {
	if p.Operation == nil || p.Code == codeKeyReused {
		p.RequestID = request
	}
	return &p
}

// problemFor translates an error. Causes inside the server are logged, never shown.
func problemFor(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	if invalid, ok := errors.AsType[*domain.InvalidError](err); ok {
		return invalidProblem(invalid)
	}
	if reused, ok := errors.AsType[*commands.KeyReusedError](err); ok {
		p := newProblem(http.StatusConflict, codeKeyReused, reused.Error()+"; look at that operation before you try a new key")
		p.Operation = &operationRef{reused.ID, reused.First}
		return p
	}
	switch {
	case errors.Is(err, domain.ErrNotFound), errors.Is(err, queries.ErrNotFound):
		return newProblem(http.StatusNotFound, codeNotFound, "the tenant has nothing with this ID")
	case errors.Is(err, domain.ErrTooManyRefusals):
		return newProblem(http.StatusTooManyRequests, codeTooManyRefusals, err.Error())
	case errors.Is(err, domain.ErrInProgress):
		return newProblem(http.StatusTooManyRequests, codeInProgress, err.Error()+"; send it again with the same key")
	case errors.Is(err, notary.ErrHistoryChanged):
		return newProblem(http.StatusConflict, codeHistoryChanged, err.Error())
	case errors.Is(err, logimport.ErrUnfinished):
		return newProblem(http.StatusServiceUnavailable, codeUnavailable, err.Error()+"; send this again with the same key")
	case errors.Is(err, processor.ErrBadSignature):
		return newProblem(http.StatusBadRequest, codeBadSignature, processor.ErrBadSignature.Error())
	case errors.Is(err, commands.ErrNoDispatch):
		return newProblem(http.StatusServiceUnavailable, codeUnavailable, "this needs the processor's answer, and this node runs with --no-dispatch")
	case errors.Is(err, processor.ErrMalformed):
		return invalidProblem(&domain.InvalidError{Field: "body", Problem: "is not a webhook that can be read"})
	case errors.Is(err, eventstore.ErrOverloaded):
		return newProblem(http.StatusServiceUnavailable, codeOverloaded, "too many requests are waiting; send this one again")
	case errors.Is(err, commands.ErrUnavailable):
		return newProblem(http.StatusServiceUnavailable, codeUnavailable, "the log did not confirm this request; send it again, a command with the same key")
	case errors.Is(err, queries.ErrUnavailable):
		return newProblem(http.StatusServiceUnavailable, codeUnavailable, "an up-to-date answer cannot be given just now")
	default:
		return newProblem(http.StatusInternalServerError, codeInternal, "the cause is in the server's log")
	}
}

func invalidProblem(invalid *domain.InvalidError) *problem {
	code := codeInvalidRequest
	if invalid.CardData {
		code = codeCardData
	}
	p := newProblem(http.StatusBadRequest, code, invalid.Error())
	p.Field = invalid.Field
	return p
}

func (p *problem) write(w http.ResponseWriter) {
	switch p.Status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	}
	writeAs(w, "application/problem+json", p.Status, p)
}
