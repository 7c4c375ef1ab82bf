package sandbox

import (
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/go-json-experiment/json"

	"daybook/commands/processor/gateway"
)

const maxBodyBytes = 16 << 10

// handler leaves it to its caller to answer an error.
type handler func(http.ResponseWriter, *http.Request) error

func (s *Sandbox) newRoutes() http.Handler {
	routes := http.NewServeMux()
	routes.Handle("PUT /operations/{id}", s.guard(s.servePut))
	routes.Handle("GET /operations/{id}", s.guard(s.serveGet))
	routes.Handle("GET /disputes/{id}", s.guard(s.serveDispute))
	routes.HandleFunc("GET /customer/{id}/{ticket}", s.showCustomer)
	routes.HandleFunc("POST /customer/{id}/{ticket}", s.hearCustomer)
	for pattern, control := range s.controlRoutes() {
		routes.Handle(pattern, s.guard(control))
	}
	return routes
}

func (s *Sandbox) guard(serve handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !s.authorized(r) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			writeJSON(w, http.StatusUnauthorized, problem{"the bearer token must be the sandbox's secret"})
		} else if err := serve(w, r); err != nil {
			writeJSON(w, statusOf(err), problem{err.Error()})
		}
	}
}

func (s *Sandbox) servePut(w http.ResponseWriter, r *http.Request) error {
	var request gateway.Operation
	if err := readJSON(w, r, &request); err != nil {
		return err
	}
	if err := s.enter(r.Context()); err != nil {
		return err
	}
	reply, err := s.put(r.PathValue("id"), request)
	if err == nil {
		s.pause(r.Context(), s.delay)
		s.give(w, r, reply)
	}
	return err
}

func (s *Sandbox) serveGet(w http.ResponseWriter, r *http.Request) error {
	if err := s.enter(r.Context()); err != nil {
		return err
	}
	reply, err := s.get(r.PathValue("id"))
	if err == nil {
		s.give(w, r, reply)
	}
	return err
}

func (s *Sandbox) serveDispute(w http.ResponseWriter, r *http.Request) error {
	if err := s.enter(r.Context()); err != nil {
		return err
	}
	switch dispute, err := s.getDispute(r.PathValue("id")); {
	case errors.Is(err, ErrNotFound):
		writeJSON(w, http.StatusNotFound, gateway.Answer{Status: gateway.NotFound})
	case err != nil:
		return err
	default:
		writeJSON(w, http.StatusOK, dispute)
	}
	return nil
}

// give answers as the reply says, which may be late or not at all.
func (s *Sandbox) give(w http.ResponseWriter, r *http.Request, reply reply) {
	select {
	case <-s.courier.post(reply.before):
	case <-r.Context().Done():
	}
	s.pause(r.Context(), reply.stall)
	defer s.courier.post(reply.after)
	switch reply.fault {
	case dropped:
		panic(http.ErrAbortHandler) // net/http's way to close the connection unanswered
	case badGateway:
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(http.StatusBadGateway)
		fmt.Fprintln(w, "<html><body><h1>502 Bad Gateway</h1></body></html>")
	case delivered:
		writeAnswer(w, r, reply.answer)
	}
}

func writeAnswer(w http.ResponseWriter, r *http.Request, answer gateway.Answer) {
	if answer.ActionURL != "" {
		answer.ActionURL = origin(r) + answer.ActionURL
	}
	if answer.Status == gateway.NotFound {
		writeJSON(w, http.StatusNotFound, answer)
	} else {
		writeJSON(w, http.StatusOK, answer)
	}
}

func origin(r *http.Request) string {
	if r.TLS != nil {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

type problem struct {
	Error string `json:"error"`
}

func statusOf(err error) int {
	switch {
	case errors.Is(err, ErrInvalid):
		return http.StatusBadRequest
	case errors.Is(err, ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, ErrState):
		return http.StatusConflict
	case errors.Is(err, ErrFull):
		return http.StatusInsufficientStorage
	}
	return http.StatusServiceUnavailable
}

// readJSON takes an empty body as {}. It reads to the end, which lets net/http notice a caller that leaves.
func readJSON(w http.ResponseWriter, r *http.Request, into any, options ...json.Options) error {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if err != nil || (len(body) > 0 && json.Unmarshal(body, into, options...) != nil) {
		return fmt.Errorf("%w: the body must be a JSON object with this call's fields", ErrInvalid)
	}
	return nil
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, body, json.Deterministic(true)) // fails only if the caller has left
	fmt.Fprintln(w)
}
