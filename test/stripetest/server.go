// Package stripetest is a stateful stand-in for Stripe on loopback. It keeps Stripe's awkward
// habits, such as saved errors, keys that expire and a search that lags, and fails on request.
//
// It is written from Stripe's documentation and has never been compared with Stripe itself.
// It shares no code with the adapter or its library. Every amount is in Stripe's units.
package stripetest

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"
)

// Server is one Stripe account. It is safe for concurrent use.
type Server struct {
	URL, APIKey, WebhookSecret string

	t testing.TB

	mu        sync.Mutex
	ahead     time.Duration
	serial    int
	intents   []*intent
	refunds   []*refund
	disputes  []*dispute
	transfers []*transfer
	payouts   []*payout
	webhooks  []Webhook
	keys      map[string]*keyUse
	writes    int
	trouble
}

// Start serves a new, empty account until the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	s := &Server{APIKey: "sk_test_" + rand.Text(), WebhookSecret: "whsec_" + rand.Text(), t: t, keys: map[string]*keyUse{}}
	listener := httptest.NewServer(s.routes())
	t.Cleanup(listener.Close)
	s.URL = listener.URL
	return s
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	for pattern, handle := range map[string]endpoint{
		"POST /v1/payment_intents":              s.createIntent,
		"POST /v1/payment_intents/{id}/capture": s.onIntent(s.captureIntent),
		"POST /v1/payment_intents/{id}/cancel":  s.onIntent(s.cancelIntent),
		"POST /v1/refunds":                      s.createRefund,
		"POST /v1/transfers":                    s.createTransfer,
		"POST /v1/payouts":                      s.createPayout,
		"GET /v1/payment_intents":               s.listIntents,
		"GET /v1/payment_intents/search":        s.searchIntents,
		"GET /v1/payment_intents/{id}":          s.onIntent(showIntent),
		"GET /v1/refunds":                       s.listRefunds,
		"GET /v1/refunds/{id}":                  s.showRefund,
		"GET /v1/disputes/{id}":                 s.showDispute,
		"GET /v1/transfers":                     s.listTransfers,
		"GET /v1/transfers/{id}":                s.showTransfer,
		"GET /v1/payouts":                       s.listPayouts,
		"GET /v1/payouts/{id}":                  s.showPayout,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.admit(r, handle).write(w) })
	}
	return mux
}

// Advance moves the account's clock, so that keys and holds expire and search catches up.
// Webhooks are still signed with the real time.
func (s *Server) Advance(d time.Duration) {
	defer s.lock()()
	s.ahead += d
	for _, in := range s.intents {
		if in.status == requiresCapture && s.now().After(in.captureBefore) {
			s.release(in, "expired")
		}
	}
}

// lock returns the function that unlocks.
func (s *Server) lock() func() {
	s.mu.Lock()
	return s.mu.Unlock
}

func (s *Server) now() time.Time { return time.Now().Add(s.ahead) }

func (s *Server) newID(prefix string) string {
	s.serial++
	return fmt.Sprintf("%s_fake%d", prefix, s.serial)
}

// record is what every object has.
type record struct {
	id      string
	created time.Time
}

type recorded interface{ header() record }

func (r record) header() record { return r }

func (s *Server) newRecord(prefix string) record { return record{s.newID(prefix), s.now()} }

func byID[T recorded](objects []T, id string) (found T, ok bool) {
	for _, object := range objects {
		if object.header().id == id {
			return object, true
		}
	}
	return found, false
}

// must is for the controls, where an unknown ID is a mistake in the test.
func must[T recorded](s *Server, objects []T, id string) T {
	found, ok := byID(objects, id)
	if !ok {
		s.t.Fatalf("stripetest: no such object: %q", id)
	}
	return found
}
