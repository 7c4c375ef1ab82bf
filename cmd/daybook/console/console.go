// Package console serves the pages under /console/. It is a client of the API: whatever a page
// lists or does is a request to the API's own handler, under the key with which its user signed in.
package console

import (
	"embed"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"daybook/cmd/daybook/api"
	"daybook/commands"
	"daybook/domain"
	"daybook/eventstore/vault"
	"daybook/queries"
)

// Root is the path under which the console is served.
const Root = "/console/"

const (
	// maxVisits bounds the pages that a node works on at once for one tenant, and the attempts to sign in.
	maxVisits = 64
	// readTimeout bounds what the console reads without the API, which has its own.
	readTimeout = 15 * time.Second

	contentPolicy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

//go:embed assets
var assets embed.FS

// Config is what the console works with.
type Config struct {
	API    http.Handler
	Access *commands.Access
	// Reader serves the chart and the timelines. A page turns to it only after the API has admitted a query of that page.
	Reader  *queries.Reader
	Tallies *api.Tallies
	// Vault seals the cookies, and remembers who has signed out.
	Vault *vault.Vault
	Meter api.Meter
	Log   *slog.Logger
}

type console struct {
	Config
	sealer sealer
	// measure takes the time of a page. All count as one route, since their parts are measured by the API.
	measure func(time.Duration)
	visits  sync.Map // domain.TenantName → *semaphore.Weighted
	// failureLog keeps an outage from writing a line for every request.
	failureLog rate.Sometimes
}

// handler answers a visit, or returns an error to be shown as a page.
type handler func(*visit) error

// New returns the handler of every path under Root.
func New(config Config) http.Handler {
	c := &console{
		Config: config, sealer: newSealer(config.Vault.Key("console")), measure: config.Meter.Route("any", Root),
		failureLog: rate.Sometimes{First: 10, Interval: time.Second},
	}
	router := http.NewServeMux()
	router.Handle("GET /console/assets/{file}", http.StripPrefix(Root, http.FileServerFS(assets)))
	router.Handle("GET /console/sign-in", c.serve(showSignIn))
	router.Handle("POST /console/sign-in", c.serve(signIn))
	router.Handle("POST /console/sign-out", c.serve(signOut))
	for pattern, page := range routes() {
		router.Handle(pattern, c.serve(signedIn(page)))
	}

	origins := http.NewCrossOriginProtection()
	origins.SetDenyHandler(c.serve(func(*visit) error { return errCrossOrigin }))
	return guarded(origins.Handler(router))
}

func routes() map[string]handler {
	return map[string]handler{
		"/console/":           func(*visit) error { return errNoPage },
		"GET /console/{$}":    showOverview,
		"GET /console/search": showSearch,
		"GET /console/audit":  showAudit,

		"GET /console/payments":      listing[domain.Payment]("payments", "/v1/payments", "status", "currency", "account", "reference", "from", "to"),
		"GET /console/payments/{id}": showPayment,
		"GET /console/transfers":     listing[domain.Debit]("debits", "/v1/transfers", debitFilters...),
		"GET /console/holds":         listing[domain.Debit]("debits", "/v1/holds", debitFilters...),
		"GET /console/payouts":       listing[domain.Debit]("debits", "/v1/payouts", debitFilters...),
		"GET /console/disputes":      listing[queries.Dispute]("disputes", "/v1/disputes", "status"),
		"GET /console/operations":    listing[domain.Operation]("operations", "/v1/operations", "status", "type", "needs_operator"),

		"GET /console/transfers/{id}":  showDebit("/v1/transfers/"),
		"GET /console/holds/{id}":      showDebit("/v1/holds/"),
		"GET /console/payouts/{id}":    showDebit("/v1/payouts/"),
		"GET /console/operations/{id}": showOperation,

		"GET /console/balances":      listing[queries.Balance]("balances", "/v1/balances", "prefix", "currency", "as_of", "tz"),
		"GET /console/accounts":      listing[domain.AccountSetup]("accounts", "/v1/accounts", "prefix"),
		"GET /console/accounts/{id}": showStatement,
		"GET /console/journal":       listing[queries.Entry]("journal", "/v1/entries", "account", "currency", "from", "to", "tz"),
		"GET /console/daily":         listing[queries.DailyTotals]("daily", "/v1/reports/daily", "currency", "from", "to", "tz"),
		"GET /console/trial-balance": showTrialBalance,

		"GET /console/settlements":          listing[queries.Settlement]("settlements", "/v1/settlements"),
		"GET /console/settlements/lines":    listing[queries.SettlementLine]("lines", "/v1/settlements/lines", "batch"),
		"GET /console/settlements/upload":   showUpload,
		"POST /console/settlements/upload":  upload,
		"GET /console/settlements/imported": showImported,
		"GET /console/discrepancies":        listing[queries.Discrepancy]("discrepancies", "/v1/discrepancies", "status"),
		"GET /console/discrepancies/{id}":   showDiscrepancy,

		"GET /console/deliveries":      showDeliveries,
		"GET /console/deliveries/{id}": showDelivery,

		"/console/payments/{id}/refund":       refund.serve,
		"/console/operations/{id}/observe":    observe.serve,
		"/console/operations/{id}/resolve":    resolve.serve,
		"/console/discrepancies/{id}/resolve": resolveDiscrepancy.serve,
		"/console/deliveries/{id}/replay":     replay.serve,
	}
}

// guarded sets the headers that every answer carries.
func guarded(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Frame-Options", "DENY")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	}
}

func (c *console) serve(page handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		started := time.Now()
		v := &visit{console: c, w: w, r: r, requestID: api.NameRequest(w, r), values: r.URL.Query(), status: http.StatusOK}
		if err := page(v); err != nil {
			v.fail(err)
		}
		took := time.Since(started)
		c.measure(took)
		c.Log.DebugContext(r.Context(), "page", "request_id", v.requestID, "route", r.Pattern, "took", took)
	}
}
