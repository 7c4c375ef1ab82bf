package sandbox

import (
	"net/http"

	"github.com/go-json-experiment/json"

	"daybook/domain"
)

// The bodies of the controls, and of their answers.
type (
	nothing    struct{}
	amountBody struct {
		Amount domain.Amount `json:"amount"`
	}
	moneyBody struct {
		Amount   domain.Amount   `json:"amount"`
		Currency domain.Currency `json:"currency"`
	}
	moveBody struct {
		Status domain.DisputeStatus `json:"status"`
		Fee    domain.Amount        `json:"fee"`
	}
	resendBody struct {
		NewID bool `json:"new_id"`
	}
	modeBody struct {
		Mode Mode `json:"mode"`
	}
	secretBody struct {
		Secret string `json:"secret"`
	}
	signersBody struct {
		Secrets []string `json:"secrets"`
	}
	urlBody struct {
		URL string `json:"url"`
	}
	created struct {
		ID string `json:"id"`
	}
	resent struct {
		Status int `json:"receiver_status"`
	}
)

func (s *Sandbox) controlRoutes() map[string]handler {
	return map[string]handler{
		"GET /controls/books":           view(func(string) any { return s.Books() }),
		"GET /controls/payments/{id}":   view(func(id string) any { return s.Payment(id) }),
		"GET /controls/operations":      view(func(string) any { return s.Operations() }),
		"GET /controls/operations/{id}": view(func(id string) any { return s.Operation(id) }),

		"POST /controls/operations/{id}/confirm":   act(func(id string, _ nothing) error { return s.Confirm(id) }),
		"POST /controls/operations/{id}/decline":   act(func(id string, _ nothing) error { return s.Decline(id) }),
		"POST /controls/operations/{id}/fail":      act(func(id string, _ nothing) error { return s.FailRefund(id) }),
		"POST /controls/operations/{id}/reveal":    act(func(id string, _ nothing) error { return s.Reveal(id) }),
		"POST /controls/operations/{id}/misreport": act(func(id string, b moneyBody) error { return s.Misreport(id, b.Amount, b.Currency) }),
		"POST /controls/operations/{id}/webhook":   control(s.controlResend),

		"POST /controls/payments/{id}/capture": act(func(id string, b amountBody) error { return s.CaptureDirectly(id, b.Amount) }),
		"POST /controls/payments/{id}/refund":  control(s.controlRefund),
		"POST /controls/payments/{id}/dispute": control(s.controlDispute),
		"POST /controls/disputes/{id}/move":    act(func(id string, b moveBody) error { return s.MoveDispute(id, b.Status, b.Fee) }),
		"POST /controls/disputes/{id}/webhook": control(s.controlResend),

		"POST /controls/settlements": s.controlSettle,

		"POST /controls/mode":        act(func(_ string, b modeBody) error { return s.SetMode(b.Mode) }),
		"POST /controls/secret":      act(func(_ string, b secretBody) error { return s.SetSecret(b.Secret) }),
		"POST /controls/signers":     act(func(_ string, b signersBody) error { return s.SignWith(b.Secrets...) }),
		"POST /controls/webhook-url": act(func(_ string, b urlBody) error { return s.SetWebhookURL(b.URL) }),
	}
}

func (s *Sandbox) controlResend(r *http.Request, body resendBody) (any, error) {
	status, err := s.ResendWebhook(r.Context(), r.PathValue("id"), body.NewID)
	return resent{status}, err
}

func (s *Sandbox) controlRefund(r *http.Request, body amountBody) (any, error) {
	id, err := s.RefundDirectly(r.PathValue("id"), body.Amount)
	return created{id}, err
}

func (s *Sandbox) controlDispute(r *http.Request, terms DisputeTerms) (any, error) {
	id, err := s.OpenDispute(r.PathValue("id"), terms)
	return created{id}, err
}

// control serves a function of a request's body. It refuses unknown fields, so that a slip is noticed.
func control[Body any](do func(*http.Request, Body) (any, error)) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		var body Body
		if err := readJSON(w, r, &body, json.RejectUnknownMembers(true)); err != nil {
			return err
		}
		answer, err := do(r, body)
		if err == nil {
			writeJSON(w, http.StatusOK, answer)
		}
		return err
	}
}

// act serves a control that has nothing to tell.
func act[Body any](do func(id string, body Body) error) handler {
	return control(func(r *http.Request, body Body) (any, error) { return nothing{}, do(r.PathValue("id"), body) })
}

func view(read func(id string) any) handler {
	return control(func(r *http.Request, _ nothing) (any, error) { return read(r.PathValue("id")), nil })
}
