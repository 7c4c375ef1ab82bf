package api

import (
	"cmp"
	"net/http"

	"daybook/commands"
	"daybook/domain"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

func writeJSON[T any](w http.ResponseWriter, status int, body *T) {
	writeAs(w, "application/json", status, body)
}

// answerOptions tolerates invalid UTF-8 because a problem may name a field that the client misspelt so.
var answerOptions = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

func setHeaders(w http.ResponseWriter, contentType string) {
	header := w.Header()
	header.Set("Content-Type", contentType)
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
}

func writeAs[T any](w http.ResponseWriter, contentType string, status int, body *T) {
	setHeaders(w, contentType)
	w.WriteHeader(status)
	// These fail only if the client has gone, and then there is nobody to tell.
	_ = json.MarshalWrite(w, body, answerOptions)
	_, _ = w.Write([]byte{'\n'})
}

// judge says what became of a stored operation, with a problem if it did not succeed and
// never will. The operation's status alone decides, so a repeat is answered alike.
func judge(result commands.Result) (int, *problem) {
	var p *problem
	switch operation := &result.Operation; {
	case operation.Status == domain.Succeeded:
		return http.StatusCreated, nil
	case operation.Status.Open():
		return http.StatusAccepted, nil
	case operation.Status == domain.Refused:
		p = newProblem(http.StatusUnprocessableEntity, problemCode(operation.Refusal.Code), operation.Refusal.Message)
	case operation.Type.Opens() && result.Payment.Status == domain.StatusDeclined:
		p = newProblem(http.StatusPaymentRequired, codeDeclined, cmp.Or(operation.Failure, "the payment is declined"))
	default:
		p = newProblem(http.StatusPaymentRequired, problemCode(operation.Status), cmp.Or(operation.Failure, "the operation is "+string(operation.Status)))
	}
	p.Operation = &operationRef{result.Operation.ID, new(result.Operation)}
	p.Target, p.Payment, p.DebitRef = result.Target, result.Payment, result.DebitRef
	return p.Status, p
}

func answer(w http.ResponseWriter, result commands.Result) error {
	if result.Replayed {
		w.Header().Set("Idempotent-Replayed", "true")
	}
	status, p := judge(result)
	if p != nil {
		return p
	}
	if status == http.StatusAccepted {
		w.Header().Set("Retry-After", "1")
	}
	w.Header().Set("Location", "/v1/operations/"+result.Operation.ID.String())
	writeJSON(w, status, &result)
	return nil
}
