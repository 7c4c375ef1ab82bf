// Package api serves the ledger over HTTP. openapi.yaml is its reference.
package api

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/gorilla/mux"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"daybook/commands"
	"daybook/commands/logimport"
	"daybook/commands/notary"
	"daybook/projections"
	"daybook/queries"
)

// Config is what the API serves.
type Config struct {
	Ledger *commands.Ledger
	Access *commands.Access
	Reader *queries.Reader
	Notary *notary.Notary
	// Imports keeps commands from a tenant whose history is still being loaded.
	Imports *logimport.Register
	// Brake holds commands back while the read models are behind.
	Brake *projections.Brake
	// Readiness fails if the node cannot serve.
	Readiness ReadinessCheck
	// RateLimit is how many commands, and how many queries, a tenant may send each second.
	RateLimit int
	Tallies   *Tallies
	// Meter may be nil.
	Meter Meter
	Log   *slog.Logger
}

type server struct {
	Config
	admission       *admission
	readinessChecks singleflight.Group
	// failureLog keeps an outage from writing a line for every request.
	failureLog rate.Sometimes
}

// New returns the API's router.
func New(config Config) *mux.Router {
	s := &server{Config: config, failureLog: rate.Sometimes{First: 10, Interval: time.Second}}
	s.admission = newAdmission(config.RateLimit)

	router := mux.NewRouter().SkipClean(true)
	for _, route := range s.routes() {
		handler := s.serve(route)
		router.Methods(route.method).Path(route.path).Handler(handler)
		if route.role == public { // load balancers probe with HEAD
			router.Methods(http.MethodHead).Path(route.path).Handler(handler)
		}
	}
	router.NotFoundHandler = unrouted(router)
	router.MethodNotAllowedHandler = router.NotFoundHandler
	return router
}

// serve logs a request by its route and never by its URL, which may hold anything.
func (s *server) serve(route route) http.HandlerFunc {
	measure := s.meter().Route(route.method, route.path)
	return func(w http.ResponseWriter, r *http.Request) {
		started, r := time.Now(), identify(w, r)
		err := s.admit(w, r, route)
		var code problemCode
		if err != nil {
			p := s.explain(r.Context(), route.method, route.path, err)
			if _, begun := errors.AsType[cutShortError](err); begun {
				panic(http.ErrAbortHandler) // breaks the connection, so that the body has no proper end
			}
			p.write(w)
			code = p.Code
		}
		took := time.Since(started)
		measure(took)
		s.Log.LogAttrs(r.Context(), slog.LevelDebug, "request", slog.String("request_id", string(requestIDOf(r.Context()))),
			slog.String("method", route.method), slog.String("route", route.path), slog.String("problem", string(code)), slog.Duration("took", took))
	}
}

// explain turns an error into this request's problem, and logs it if it is the server's own.
func (s *server) explain(ctx context.Context, method, route string, err error) *problem {
	p := problemFor(err).of(requestIDOf(ctx))
	if errors.Is(ctx.Err(), context.Canceled) {
		return p // the client has gone, which is the likely cause
	}
	s.meter().Failed(p.Status)
	if p.Status >= http.StatusInternalServerError {
		s.failureLog.Do(func() {
			s.Log.Error("a request failed", "request_id", requestIDOf(ctx), "method", method, "route", route, "error", err)
		})
	}
	return p
}

func unrouted(router *mux.Router) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		id := requestIDOf(identify(w, r).Context())
		allowed := slices.DeleteFunc([]string{http.MethodGet, http.MethodHead, http.MethodPost}, func(method string) bool {
			var match mux.RouteMatch
			return !router.Match(&http.Request{Method: method, URL: r.URL}, &match) || match.MatchErr != nil
		})
		if len(allowed) == 0 {
			newProblem(http.StatusNotFound, codeNotFound, "there is no such route; /openapi.yaml lists them").of(id).write(w)
			return
		}
		w.Header()["Allow"] = allowed
		newProblem(http.StatusMethodNotAllowed, codeMethodNotAllowed, "this path does not take that method").of(id).write(w)
	}
}
