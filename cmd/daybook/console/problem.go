package console

import (
	"errors"
	"net/http"
	"strings"

	"daybook/commands"
	"daybook/domain"
	"daybook/queries"
)

// problem is the API's answer to a request that it did not carry out, or the console's own in the same form.
type problem struct {
	Status    int               `json:"status"`
	Code      string            `json:"code"`
	Detail    string            `json:"detail"`
	Field     string            `json:"field"`
	RequestID string            `json:"request_id"`
	Operation *domain.Operation `json:"operation"`
}

var (
	errNoPage      = &problem{Status: http.StatusNotFound, Detail: "the console has no such page"}
	errCrossOrigin = &problem{Status: http.StatusForbidden, Detail: "the form was sent from another site, so nothing was done"}
	errBadForm     = &problem{Status: http.StatusBadRequest, Detail: "the form is too large, or did not arrive whole; nothing was done"}
	errBusy        = &problem{Status: http.StatusServiceUnavailable, Detail: "this node is at its limit of pages in progress"}
)

func (p *problem) Error() string { return p.Detail }

// Sentence is the detail, with a field's name in words.
func (p *problem) Sentence() string {
	if rest, named := strings.CutPrefix(p.Detail, p.Field+" "); named {
		return sentence(phrase(p.Field) + " " + rest)
	}
	return sentence(p.Detail)
}

// Heading is the title of the problem's page.
func (p *problem) Heading() string {
	switch p.Status {
	case http.StatusNotFound:
		return "Not found"
	case http.StatusForbidden, http.StatusUnauthorized:
		return "Not allowed"
	case http.StatusTooManyRequests:
		return "Too many requests"
	case http.StatusServiceUnavailable:
		return "Not available just now"
	case http.StatusInternalServerError:
		return "Something went wrong"
	default:
		return "That cannot be done"
	}
}

// Passing reports whether the same request may work later.
func (p *problem) Passing() bool {
	return p.Status == http.StatusTooManyRequests || p.Status >= http.StatusInternalServerError
}

// KeyReused reports that the form was sent before, with other values.
func (p *problem) KeyReused() bool { return p.Status == http.StatusConflict && p.Operation != nil }

// explain translates an error. Causes inside the server are logged, never shown.
func (v *visit) explain(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	if invalid, ok := errors.AsType[*domain.InvalidError](err); ok {
		return &problem{Status: http.StatusBadRequest, Detail: invalid.Error(), Field: invalid.Field}
	}
	if errors.Is(err, queries.ErrNotFound) {
		return errNoPage
	}
	p := &problem{Status: http.StatusInternalServerError, Detail: "the cause is in the server's log", RequestID: v.requestID}
	if errors.Is(err, queries.ErrUnavailable) || errors.Is(err, commands.ErrUnavailable) {
		p.Status, p.Detail = http.StatusServiceUnavailable, "the ledger cannot be read just now"
	}
	v.report(p.Status, err)
	return p
}

// report counts and logs a failure of the console's own, unless the browser has gone, which is then the likely cause.
func (v *visit) report(status int, err error) {
	if v.r.Context().Err() == nil {
		v.console.Meter.Failed(status)
		v.console.failureLog.Do(func() {
			v.console.Log.Error("a page failed", "request_id", v.requestID, "route", v.r.Pattern, "error", err)
		})
	}
}

// reject keeps an error to show above the page's form, which comes back as it was typed, except for card data.
func (v *visit) reject(err error) {
	v.Fault = v.explain(err)
	v.status = v.Fault.Status
	if v.Fault.Code == "card_data_rejected" {
		v.values.Del(v.Fault.Field)
	}
}

// fail answers with an error's own page.
func (v *visit) fail(err error) {
	p := v.explain(err)
	v.status, v.Fault, v.Done = p.Status, nil, nil
	if err := show(v, "error", p); err != nil {
		http.Error(v.w, v.explain(err).Detail, http.StatusInternalServerError)
	}
}

func needs(role domain.Role) *problem {
	return &problem{Status: http.StatusForbidden, Detail: "this needs a key with the role " + string(role)}
}
