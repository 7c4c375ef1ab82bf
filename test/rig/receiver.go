package rig

import (
	"crypto/rand"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/projections/webhooks"
	"daybook/queries"
)

// AllowLoopback is the flag that lets a node call a Receiver.
const AllowLoopback = "--webhook-allow=127.0.0.1/32"

// Call is a webhook as it arrived.
type Call struct {
	Event
	Request *http.Request
}

// SignedWith reports whether the Standard Webhooks library accepts the call under a secret.
func (c Call) SignedWith(secret domain.SigningSecret) bool {
	key, err := standardwebhooks.NewWebhook(string(secret))
	return err == nil && key.Verify(c.Raw, c.Request.Header) == nil
}

// Receiver is a webhook endpoint on loopback. It answers 200 until it is told otherwise.
type Receiver struct {
	URL string
	// ID and Secret are set by Subscribe.
	ID     domain.EndpointID
	Secret domain.SigningSecret

	mu     sync.Mutex
	calls  []Call
	answer http.HandlerFunc
}

// NewReceiver serves until the test ends.
func NewReceiver(t testing.TB) *Receiver {
	r := &Receiver{answer: Status(http.StatusOK)}
	server := httptest.NewServer(r)
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	r.URL = server.URL
	return r
}

func (r *Receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	call := Call{Request: request}
	if body, err := io.ReadAll(request.Body); err != nil || json.Unmarshal(body, &call.Event) != nil {
		w.WriteHeader(http.StatusBadRequest) // the sender was killed
		return
	}
	r.mu.Lock()
	r.calls = append(r.calls, call)
	answer := r.answer
	r.mu.Unlock()
	answer(w, request)
}

// Status answers with nothing but a status.
func Status(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
}

// Answer sets how the calls from now on are answered.
func (r *Receiver) Answer(answer http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

// Calls returns all that have arrived.
func (r *Receiver) Calls() []Call {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.calls)
}

// Await returns the calls once there are at least n.
func (r *Receiver) Await(t testing.TB, n int) []Call {
	t.Helper()
	Await(t, "webhooks", func() bool { return len(r.Calls()) >= n })
	return r.Calls()
}

// Path is where the API keeps the endpoint.
func (r *Receiver) Path() string { return "/v1/webhook-endpoints/" + r.ID.String() }

// Subscribe makes a new receiver one of the tenant's endpoints.
func (c *Client) Subscribe(types ...domain.EventType) *Receiver {
	c.t.Helper()
	r := NewReceiver(c.t)
	answer := c.Must(Post(rand.Text(), "/v1/webhook-endpoints", domain.CreateEndpoint{URL: domain.EndpointURL(r.URL), Types: types}))
	r.ID, r.Secret = answer.Endpoint.ID, answer.Secret
	return r
}

// Deliveries returns a receiver's that pass a filter, newest first.
func (c *Client) Deliveries(r *Receiver, filter string) []queries.Delivery {
	c.t.Helper()
	return List[queries.Delivery](c, "/v1/webhook-deliveries?endpoint_id="+r.ID.String()+"&"+filter)
}

// AwaitDeliveries returns a receiver's deliveries that have a status, once there are at least n.
func (c *Client) AwaitDeliveries(r *Receiver, status webhooks.Status, n int) (found []queries.Delivery) {
	c.t.Helper()
	Await(c.t, "deliveries to be "+string(status), func() bool {
		found = c.Deliveries(r, "status="+string(status))
		return len(found) >= n
	})
	return found
}

// CheckWebhooks is for a receiver of every type. It waits until that has got all the events after its
// creation, and requires one delivery for each, and in every call the event's own bytes, signed.
func (c *Client) CheckWebhooks(r *Receiver) {
	c.t.Helper()
	var want, delivered []domain.EventID
	bodies := make(map[string]string)
	for _, event := range c.Events("cursor=" + domain.EventID(r.ID).String()) {
		if event.Type != domain.ReplayRequestedType {
			want, bodies[event.ID.String()] = append(want, event.ID), string(event.Raw)
		}
	}
	c.AwaitDeliveries(r, webhooks.Succeeded, len(want))
	for _, delivery := range slices.Backward(c.Deliveries(r, "")) {
		delivered = append(delivered, delivery.Event)
	}
	require.Equal(c.t, want, delivered)

	arrived := make(map[string]string)
	for _, call := range r.Calls() {
		require.True(c.t, call.SignedWith(r.Secret))
		arrived[call.Request.Header.Get("Webhook-Id")] = string(call.Raw)
	}
	require.Equal(c.t, bodies, arrived)
}
