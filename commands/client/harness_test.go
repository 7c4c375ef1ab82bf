package client_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"daybook/commands/client"
	"daybook/domain"
)

var (
	apiKey      = domain.KeySecretOf([24]byte{7})
	paymentID   = domain.PaymentID{1}
	operationID = domain.OperationID{2}
	sale        = domain.CreatePayment{Amount: 1000, Currency: "USD", Processor: "external"}
)

// sent is what the server saw of a request.
type sent struct{ target, authorization, key, body string }

// script is a server that gives its replies in turn, and the last one from then on.
type script struct {
	replies []http.HandlerFunc

	mu       sync.Mutex
	requests []sent
	times    []time.Time
}

func (s *script) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.mu.Lock()
	reply := s.replies[min(len(s.requests), len(s.replies)-1)]
	s.requests = append(s.requests, sent{
		r.Method + " " + r.URL.RequestURI(), r.Header.Get("Authorization"), r.Header.Get("Idempotency-Key"), string(body),
	})
	s.times = append(s.times, time.Now())
	s.mu.Unlock()
	reply(w, r)
}

// RoundTrip serves without a network, for tests on a simulated clock.
func (s *script) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	s.ServeHTTP(recorder, r)
	return recorder.Result(), r.Context().Err()
}

func (s *script) seen() []sent {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func serve(t *testing.T, replies ...http.HandlerFunc) (*client.Client, *script) {
	t.Helper()
	s := &script{replies: replies}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	c, err := client.New(client.Config{URL: server.URL + "/", APIKey: apiKey, Transport: server.Client().Transport})
	require.NoError(t, err)
	return c, s
}

func simulate(t *testing.T, replies ...http.HandlerFunc) (*client.Client, *script) {
	t.Helper()
	s := &script{replies: replies}
	c, err := client.New(client.Config{URL: "http://daybook.test", APIKey: apiKey, Transport: s})
	require.NoError(t, err)
	return c, s
}

// reply takes headers as "Name: value".
func reply(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for _, header := range headers {
			name, value, _ := strings.Cut(header, ": ")
			w.Header().Set(name, value)
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

// showing is a body whose operation has these members beside its ID.
func showing(members string) string {
	return fmt.Sprintf(`{"operation":{"id":"%s",%s},"payment":{"id":"%s","status":"captured"}}`, operationID, members, paymentID)
}

var (
	succeeded = reply(http.StatusCreated, showing(`"status":"succeeded"`))
	pending   = reply(http.StatusAccepted, showing(`"status":"pending"`), "Retry-After: 1")
)

func errorAs[E error](t *testing.T, err error) (target E) {
	t.Helper()
	require.ErrorAs(t, err, &target)
	return target
}
