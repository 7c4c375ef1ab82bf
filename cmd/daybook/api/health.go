package api

import (
	"context"
	_ "embed"
	"errors"
	"net/http"
	"time"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/projections"
	"daybook/queries"
)

const readinessTimeout = 2 * time.Second

// Spec is the OpenAPI description of every route.
//
//go:embed openapi.yaml
var Spec []byte

// Readiness says how far the log's followers are behind it, in positions. A node is
// ready however far that is, because it can take commands all the same.
type Readiness struct {
	ReadModelLag map[projections.Name]eventstore.Position `json:"read_model_lag"`
	// RelayLag is nil while events are not reaching NATS.
	RelayLag *eventstore.Position `json:"relay_lag"`
}

// ReadinessCheck fails if the log or the database cannot be reached.
type ReadinessCheck func(context.Context) (Readiness, error)

func live(w http.ResponseWriter, _ *http.Request, _ domain.Key) error {
	writeJSON(w, http.StatusOK, &map[string]string{"status": "ok"})
	return nil
}

func (s *server) ready(w http.ResponseWriter, r *http.Request, _ domain.Key) error {
	// The route needs no key, so checks that overlap share one, or they could take the pool from commands.
	checked, err, _ := s.readinessChecks.Do("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), readinessTimeout)
		defer cancel()
		return s.Readiness(ctx)
	})
	if err != nil {
		return errors.Join(queries.ErrUnavailable, err)
	}
	writeJSON(w, http.StatusOK, new(checked.(Readiness)))
	return nil
}

func describe(w http.ResponseWriter, _ *http.Request, _ domain.Key) error {
	w.Header().Set("Content-Type", "application/yaml")
	_, _ = w.Write(Spec) // fails only if the client has gone
	return nil
}
