package api

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/gorilla/mux"

	"daybook/commands"
	"daybook/domain"
)

const keyHeader = "Idempotency-Key"

func (s *server) createPayment(w http.ResponseWriter, r *http.Request, key domain.Key) error {
	intent, command, err := readCommand[domain.CreatePayment](w, r, key)
	if err != nil {
		return err
	}
	result, err := s.Ledger.Create(r.Context(), intent, command)
	if err != nil {
		return err
	}
	return answer(w, result)
}

func changePayment[C domain.PaymentCommand](s *server) handler {
	return func(w http.ResponseWriter, r *http.Request, key domain.Key) error {
		intent, command, err := readCommand[C](w, r, key)
		if err != nil {
			return err
		}
		var payment domain.PaymentID
		if payment.UnmarshalText([]byte(mux.Vars(r)["id"])) != nil {
			return domain.ErrNoSuchPayment
		}
		result, err := s.Ledger.Change(r.Context(), intent, payment, command)
		if err != nil {
			return err
		}
		return answer(w, result)
	}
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
	if operation.Status == domain.Refused {
		p := newProblem(http.StatusUnprocessableEntity, problemCode(operation.Refusal.Code), operation.Refusal.Message)
		p.Operation, p.Payment = &operationRef{operation.ID, operation}, &result.Payment
		return p
	}
	w.Header().Set("Location", "/v1/operations/"+operation.ID.String())
	writeJSON(w, http.StatusCreated, &result)
	return nil
}
