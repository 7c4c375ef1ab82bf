package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"daybook/commands"
	"daybook/domain"
)

const (
	// tenantBytes bounds the weight of the requests that a node works on, and with it the node's memory.
	tenantBytes = 96 << 20
	// strangerBytes is for requests without a key. Anyone may send a webhook, and slowly, since it is read before it is trusted.
	strangerBytes = 32 << 20
	// spoolBytes bounds the temporary files of imports.
	spoolBytes = 2 << 30
	// importWait is how long a file waits for its tenant's earlier one. It is within the server's own read deadline.
	importWait = 15 * time.Second
	// maxHold is how long a command waits for its turn while the read models are behind.
	maxHold = 2 * time.Second

	importPath = "/v1/settlements"
)

var (
	errHeldBack  = newProblem(http.StatusServiceUnavailable, codeOverloaded, "commands are arriving faster than the read models can follow; send this one again")
	errImporting = newProblem(http.StatusServiceUnavailable, codeOverloaded, "this node is importing another of the tenant's files; send this one again")
)

// traffic is a tenant's commands or its queries. Each has a share, so that queries that pile up do not stop payments.
type traffic struct {
	tenant domain.TenantID
	method string
}

// admission decides whether there is room for a request.
type admission struct {
	perSecond int
	tenants   *room[traffic]
	// strangers are told apart by their routes, so that a flood of webhooks leaves room for health checks.
	strangers  *room[string]
	spools     *room[domain.TenantID]
	allowances sync.Map // domain.TenantID → *allowance
}

func newAdmission(perSecond int) *admission {
	return &admission{
		perSecond: perSecond, tenants: newRoom[traffic](tenantBytes),
		strangers: newRoom[string](strangerBytes), spools: newRoom[domain.TenantID](spoolBytes),
	}
}

// allowance is what one tenant may do on this node.
type allowance struct {
	commands, queries *rate.Limiter
	// braked lets one of the tenant's commands at a time wait at the brake, so that tenants take turns there.
	braked turnstile
	// importing keeps the tenant from holding all of the node's places for imports.
	importing turnstile
	// batched has the tenant's batches take turns at its workers.
	batched turnstile
}

func (a *admission) of(tenant domain.TenantID) *allowance {
	found, known := a.allowances.Load(tenant)
	if !known {
		found, _ = a.allowances.LoadOrStore(tenant, &allowance{
			commands: rate.NewLimiter(rate.Limit(a.perSecond), a.perSecond), queries: rate.NewLimiter(rate.Limit(a.perSecond), a.perSecond),
			braked: make(turnstile, 1), importing: make(turnstile, 1), batched: make(turnstile, tenantWorkers),
		})
	}
	return found.(*allowance)
}

// admit hands a request to its route once it has passed the checks on key, role, rate and load.
func (s *server) admit(w http.ResponseWriter, r *http.Request, route route) error {
	if route.role == public || route.role == signed {
		return s.admission.strangers.host(route.path, r, route, func() error { return route.handle(w, r, domain.Key{}) })
	}
	key, err := s.authenticate(r)
	if err == nil {
		err = authorize(key, route.role)
	}
	if err == nil {
		err = s.admission.count(key.Tenant, route.method)
	}
	if err != nil {
		return err
	}
	return s.admission.tenants.host(traffic{key.Tenant, route.method}, r, route, func() error { return s.handle(w, r, route, key) })
}

func (s *server) handle(w http.ResponseWriter, r *http.Request, route route, key domain.Key) error {
	if route.method == http.MethodPost {
		if err := s.Imports.CheckFinished(r.Context(), key.Tenant); err != nil {
			return err
		}
		if route.path == importPath {
			return s.handleImport(w, r, route, key)
		}
	}
	return route.handle(w, r, key)
}

// handleImport needs only one turn at the brake, because an import waits for the read models itself, chunk by chunk.
func (s *server) handleImport(w http.ResponseWriter, r *http.Request, route route, key domain.Key) error {
	ctx, cancel := context.WithTimeout(r.Context(), importWait)
	defer cancel()
	importing := s.admission.of(key.Tenant).importing
	if importing.enter(ctx) != nil {
		return errImporting
	}
	defer importing.leave()
	if err := s.awaitTurn(r.Context(), key.Tenant); err != nil {
		return err
	}
	file := s.admission.spools.claim(key.Tenant, r.Body, 1)
	defer file.release()
	r.Body = file
	return route.handle(w, r, key)
}

// paced holds a runner's commands back while the read models are behind.
func (s *server) paced(run runner) runner {
	return func(ctx context.Context, o order) (commands.Result, error) {
		if err := s.awaitTurn(ctx, o.intent.Tenant); err != nil {
			return commands.Result{}, err
		}
		return run(ctx, o)
	}
}

func (s *server) awaitTurn(ctx context.Context, tenant domain.TenantID) error {
	if !s.Brake.On() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, maxHold)
	defer cancel()
	braked := s.admission.of(tenant).braked
	if braked.enter(ctx) != nil {
		return errHeldBack
	}
	defer braked.leave()
	if s.Brake.Wait(ctx) != nil {
		return errHeldBack
	}
	return nil
}

func authorize(key domain.Key, role domain.Role) error {
	if !key.Role.Allows(role) {
		return newProblem(http.StatusForbidden, codeForbidden, fmt.Sprintf("this needs the role %s, and the key has %s", role, key.Role))
	}
	return nil
}

// count takes a command or a query from its tenant's rate.
func (a *admission) count(tenant domain.TenantID, method string) error {
	allowance := a.of(tenant)
	limiter := allowance.queries
	if method == http.MethodPost {
		limiter = allowance.commands
	}
	if !limiter.Allow() {
		return newProblem(http.StatusTooManyRequests, codeRateLimited, fmt.Sprintf("the tenant is over its limit of %d a second", a.perSecond))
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
