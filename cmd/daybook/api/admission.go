package api

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/time/rate"

	"daybook/commands"
	"daybook/domain"
)

const (
	// maxInFlight bounds the requests that a node works on, and with them its memory.
	maxInFlight = 8192
	// maxWebhooks is their share of that. Anyone may send one, and slowly, since it is read before it is trusted.
	maxWebhooks = 1024
)

// admission decides whether there is room for a request.
type admission struct {
	perSecond int
	inFlight  atomic.Int32
	webhooks  atomic.Int32
	limiters  sync.Map // allowance → *rate.Limiter
}

// allowance is what is rate-limited: one tenant's commands, or its queries.
type allowance struct {
	tenant  domain.TenantID
	command bool
}

func (a *admission) allow(of allowance) bool {
	limiter, known := a.limiters.Load(of)
	if !known {
		limiter, _ = a.limiters.LoadOrStore(of, rate.NewLimiter(rate.Limit(a.perSecond), a.perSecond))
	}
	return limiter.(*rate.Limiter).Allow()
}

// admit hands a request to its route once it has passed the checks on load, key, role and rate.
func (s *server) admit(w http.ResponseWriter, r *http.Request, route route) error {
	if route.role == public {
		return route.handle(w, r, domain.Key{})
	}
	defer s.admission.inFlight.Add(-1)
	if s.admission.inFlight.Add(1) > maxInFlight {
		return newProblem(http.StatusServiceUnavailable, codeOverloaded, "this node is at its limit of requests in progress")
	}
	if route.role == signed {
		defer s.admission.webhooks.Add(-1)
		if s.admission.webhooks.Add(1) > maxWebhooks {
			return newProblem(http.StatusServiceUnavailable, codeOverloaded, "this node is at its limit of webhooks in progress")
		}
		return route.handle(w, r, domain.Key{})
	}
	key, err := s.authenticate(r)
	if err == nil {
		err = s.allow(key, route.role, route.method == http.MethodPost)
	}
	if err == nil && route.method == http.MethodPost {
		err = s.Imports.CheckFinished(r.Context(), key.Tenant)
	}
	if err != nil {
		return err
	}
	return route.handle(w, r, key)
}

// allow checks a key's role, and counts a command or a query against its tenant's rate.
func (s *server) allow(key domain.Key, role domain.Role, command bool) error {
	switch {
	case !key.Role.Allows(role):
		return newProblem(http.StatusForbidden, codeForbidden, fmt.Sprintf("this needs the role %s, and the key has %s", role, key.Role))
	case !s.admission.allow(allowance{key.Tenant, command}):
		return newProblem(http.StatusTooManyRequests, codeRateLimited, fmt.Sprintf("the tenant is over its limit of %d a second", s.RateLimit))
	}
	return nil
}

func (s *server) authenticate(r *http.Request) (domain.Key, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	secret := domain.KeySecret(strings.TrimSpace(token))
	if !strings.EqualFold(scheme, "Bearer") || !secret.WellFormed() {
		return domain.Key{}, newProblem(http.StatusUnauthorized, codeUnauthorized, "send an API key as Authorization: Bearer dbk_…")
	}
	key, err := s.Access.Authenticate(r.Context(), secret)
	if errors.Is(err, commands.ErrNoSuchKey) {
		return domain.Key{}, newProblem(http.StatusUnauthorized, codeUnauthorized, "the API key is unknown or revoked")
	}
	return key, err
}
