package api

import (
	"cmp"
	"context"
	"net/http"
	"regexp"
	"strings"

	"daybook/commands"
	"daybook/domain"
)

const keyHeader = "Idempotency-Key"

// command makes a handler of a function that runs a request.
func command[R any](run func(context.Context, commands.Intent, R) (commands.Result, error)) handler {
	return func(w http.ResponseWriter, r *http.Request, key domain.Key) error {
		intent, request, err := readCommand[R](w, r, key)
		if err != nil {
			return err
		}
		result, err := run(r.Context(), intent, request)
		if err != nil {
			return err
		}
		return answer(w, result)
	}
}

// commandOn is command for a route whose path has an ID.
func commandOn[ID any, Pointer textual[ID], R any](run func(context.Context, commands.Intent, ID, R) (commands.Result, error)) handler {
	return func(w http.ResponseWriter, r *http.Request, key domain.Key) error {
		return command(func(ctx context.Context, intent commands.Intent, request R) (commands.Result, error) {
			id, err := pathID[ID, Pointer](r)
			if err != nil {
				return commands.Result{}, err
			}
			return run(ctx, intent, id, request)
		})(w, r, key)
	}
}

func changePayment[R domain.Request](ledger *commands.Ledger) handler {
	return commandOn(func(ctx context.Context, intent commands.Intent, id domain.PaymentID, request R) (commands.Result, error) {
		return ledger.Change(ctx, intent, id, request)
	})
}

func readCommand[C any](w http.ResponseWriter, r *http.Request, key domain.Key) (intent commands.Intent, command C, err error) {
	intent = commands.Intent{Tenant: key.Tenant, Actor: key.Name}
	if intent.Key, err = idempotencyKey(r.Header); err != nil {
		return intent, command, err
	}
	if r.URL.RawQuery != "" {
		if err := readParameters(r).finish(); err != nil {
			return intent, command, err
		}
	}
	err = readBody(w, r, &command)
	return intent, command, err
}

var (
	// quotedKey is a structured-field string, the form in which the IETF's draft sends a key.
	quotedKey = regexp.MustCompile(`^"((?:[^"\\]|\\["\\])*)"$`)
	unescape  = strings.NewReplacer(`\"`, `"`, `\\`, `\`)
)

func idempotencyKey(header http.Header) (domain.IdempotencyKey, error) {
	values := header[keyHeader]
	switch {
	case len(values) > 1:
		return "", domain.Invalid(keyHeader, "is given more than once")
	case len(values) == 0 || values[0] == "":
		return "", newProblem(http.StatusBadRequest, codeKeyRequired,
			"send the header "+keyHeader+", new for each intent and the same on each retry")
	}
	key := domain.IdempotencyKey(values[0])
	if quoted := quotedKey.FindStringSubmatch(values[0]); quoted != nil {
		key = domain.IdempotencyKey(unescape.Replace(quoted[1]))
	}
	if err := key.Validate(); err != nil {
		return "", domain.Invalid(keyHeader, "%v", err)
	}
	return key, nil
}

// answer says what became of a stored operation. Its status alone decides, so a repeat is answered alike.
func answer(w http.ResponseWriter, result commands.Result) error {
	operation := &result.Operation
	if result.Replayed {
		w.Header().Set("Idempotent-Replayed", "true")
	}
	switch operation.Status {
	case domain.Refused:
		return operationProblem(http.StatusUnprocessableEntity, problemCode(operation.Refusal.Code), operation.Refusal.Message, result)
	case domain.Failed, domain.Reversed:
		code := problemCode(operation.Status)
		if result.Payment.Status == domain.StatusDeclined && operation.Type.Opens() {
			code = codeDeclined
		}
		return operationProblem(http.StatusPaymentRequired, code, cmp.Or(operation.Failure, "the operation is "+string(code)), result)
	default:
	}
	status := http.StatusCreated
	if operation.Status.Open() {
		status = http.StatusAccepted
		w.Header().Set("Retry-After", "1")
	}
	w.Header().Set("Location", "/v1/operations/"+operation.ID.String())
	writeJSON(w, status, &result)
	return nil
}

func operationProblem(status int, code problemCode, detail string, result commands.Result) *problem {
	p := newProblem(status, code, detail)
	p.Operation, p.Target, p.Payment = &operationRef{result.Operation.ID, &result.Operation}, result.Target, result.Payment
	return p
}
