// Package api serves the ledger over HTTP. openapi.yaml is its reference.
package api

import (
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/gorilla/mux"
	"golang.org/x/time/rate"

	"daybook/commands"
	"daybook/domain"
	"daybook/queries"
)

// Config is what the API serves.
type Config struct {
	Ledger *commands.Ledger
	Access *commands.Access
	Reader *queries.Reader
	// Readiness fails if the node cannot serve.
	Readiness ReadinessCheck
	// RateLimit is how many commands, and how many queries, a tenant may send each second.
	RateLimit int
	Log       *slog.Logger
}

type server struct {
	Config
	admission admission
	// failureLog keeps an outage from writing a line for every request.
	failureLog rate.Sometimes
}

// handler answers for the holder of a key, or returns an error to be answered as a problem.
type handler func(w http.ResponseWriter, r *http.Request, key domain.Key) error

// These stand for the role on routes that take no API key.
const (
	public domain.Role = "anyone"
	signed domain.Role = "anyone with a valid signature"
)

type route struct {
	method, path string
	role         domain.Role
	handle       handler
}

// routes are tried in order, so the busiest come first.
func (s *server) routes() []route {
	return []route{
		{http.MethodPost, "/v1/payments", domain.RoleWrite, command(s.Ledger.Create)},
		{http.MethodGet, "/v1/balances", domain.RoleRead, query(s.listBalances)},
		{http.MethodPost, "/v1/payments/{id}/captures", domain.RoleWrite, changePayment[domain.Capture](s.Ledger)},
		{http.MethodPost, "/v1/payments/{id}/refunds", domain.RoleWrite, changePayment[domain.Refund](s.Ledger)},
		{http.MethodPost, "/v1/payments/{id}/voids", domain.RoleWrite, changePayment[domain.Void](s.Ledger)},
		{http.MethodGet, "/v1/payments", domain.RoleRead, query(s.listPayments)},
		{http.MethodGet, "/v1/payments/{id}", domain.RoleRead, byID(s.Reader.Payment)},
		{http.MethodGet, "/v1/payments/{id}/events", domain.RoleRead, query(s.listTimeline)},
		{http.MethodGet, "/v1/operations", domain.RoleRead, query(s.listOperations)},
		{http.MethodGet, "/v1/operations/{id}", domain.RoleRead, byID(s.operation)},
		{http.MethodGet, "/v1/entries", domain.RoleRead, query(s.listEntries)},
		{http.MethodGet, "/v1/events", domain.RoleRead, query(s.listEvents)},
		{http.MethodPost, "/v1/processors/{tenant}/{name}/webhook", signed, s.receiveWebhook},
		{http.MethodPost, "/v1/payments/{id}/disputes", domain.RoleWrite, changePayment[domain.RecordDispute](s.Ledger)},
		{http.MethodPost, "/v1/operations/{id}/reversals", domain.RoleWrite, commandOn(s.Ledger.Reverse)},
		{http.MethodPost, "/v1/operations/{id}/resolutions", domain.RoleAdmin, commandOn(s.Ledger.Resolve)},
		{http.MethodPost, "/v1/operations/{id}/observations", domain.RoleAdmin, commandOn(s.Ledger.Observe)},
		{http.MethodGet, "/v1/disputes", domain.RoleRead, query(s.listDisputes)},
		{http.MethodGet, "/v1/disputes/{id}", domain.RoleRead, byID(s.Reader.Dispute)},
		{http.MethodGet, "/v1/discrepancies", domain.RoleRead, query(s.listDiscrepancies)},
		{http.MethodGet, "/v1/discrepancies/{id}", domain.RoleRead, byID(s.Reader.Discrepancy)},
		{http.MethodGet, "/healthz", public, live},
		{http.MethodGet, "/readyz", public, s.ready},
		{http.MethodGet, "/openapi.yaml", public, describe},
	}
}

// New returns the API's router.
func New(config Config) *mux.Router {
	s := &server{Config: config, failureLog: rate.Sometimes{First: 10, Interval: time.Second}}
	s.admission.perSecond = config.RateLimit

	router := mux.NewRouter().SkipClean(true)
	for _, route := range s.routes() {
		router.Methods(route.method).Path(route.path).Handler(s.serve(route))
	}
	router.NotFoundHandler = unrouted(router)
	router.MethodNotAllowedHandler = router.NotFoundHandler
	return router
}

// serve logs a request by its route and never by its URL, which may hold anything.
func (s *server) serve(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		started := time.Now()
		err := s.admit(w, r, route)
		var code problemCode
		if err != nil {
			p := problemFor(err)
			p.write(w)
			code = p.Code
			if p.Status >= http.StatusInternalServerError && r.Context().Err() == nil {
				s.failureLog.Do(func() { s.Log.Error("a request failed", "method", route.method, "route", route.path, "error", err) })
			}
		}
		s.Log.LogAttrs(r.Context(), slog.LevelDebug, "request", slog.String("method", route.method), slog.String("route", route.path),
			slog.String("problem", string(code)), slog.Duration("took", time.Since(started)))
	}
}

func unrouted(router *mux.Router) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		allowed := slices.DeleteFunc([]string{http.MethodGet, http.MethodPost}, func(method string) bool {
			var match mux.RouteMatch
			return !router.Match(&http.Request{Method: method, URL: r.URL}, &match) || match.MatchErr != nil
		})
		if len(allowed) == 0 {
			newProblem(http.StatusNotFound, codeNotFound, "there is no such route; /openapi.yaml lists them").write(w)
			return
		}
		w.Header()["Allow"] = allowed
		newProblem(http.StatusMethodNotAllowed, codeMethodNotAllowed, "this path does not take that method").write(w)
	}
}
