package stripetest

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"time"

	"github.com/stretchr/testify/require"
)

// Webhook is one event. It can be delivered in any order, and any number of times.
type Webhook struct {
	ID, Type string
	Body     []byte
}

// emit uses an old API version, as an endpoint that was set up long ago would.
func (s *Server) emit(eventType string, subject object) {
	id := s.newID("evt")
	s.webhooks = append(s.webhooks, Webhook{ID: id, Type: eventType, Body: encode(object{
		"object": "event", "id": id, "type": eventType, "api_version": "2024-06-20", "data": object{"object": subject},
	})})
}

// TakeWebhooks returns the events since it was last called, oldest first.
func (s *Server) TakeWebhooks() []Webhook {
	defer s.lock()()
	taken := s.webhooks
	s.webhooks = nil
	return taken
}

// DeliverAll takes the waiting events and delivers them in order. Any answer but a 2xx fails the test.
func (s *Server) DeliverAll(url string) {
	s.t.Helper()
	for _, webhook := range s.TakeWebhooks() {
		status := s.Deliver(url, webhook, s.WebhookSecret)
		require.Equal(s.t, 2, status/100, "%s was answered with %d", webhook.Type, status)
	}
}

// Deliver posts one event, signed with each of the secrets, and returns the answer's status.
func (s *Server) Deliver(url string, webhook Webhook, secrets ...string) int {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, url, bytes.NewReader(webhook.Body))
	require.NoError(s.t, err)
	request.Header = Sign(webhook.Body, time.Now(), secrets...)
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	return response.StatusCode
}

// Sign returns a webhook's headers, with a signature for each secret.
func Sign(body []byte, at time.Time, secrets ...string) http.Header {
	signature := fmt.Appendf(nil, "t=%d", at.Unix())
	for _, secret := range secrets {
		mac := hmac.New(sha256.New, []byte(secret))
		fmt.Fprintf(mac, "%d.%s", at.Unix(), body)
		signature = fmt.Appendf(signature, ",v1=%x", mac.Sum(nil))
	}
	return http.Header{"Stripe-Signature": {string(signature)}, "Content-Type": {"application/json"}}
}
