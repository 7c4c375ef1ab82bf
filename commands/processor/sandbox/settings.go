package sandbox

import (
	"crypto/subtle"
	"fmt"
	"net/http"
	"net/url"

	"daybook/commands/processor/gateway"
)

const maxSigners = 8

// SetSecret rotates the secret: from now on it is the only bearer token and the only webhook key.
func (s *Sandbox) SetSecret(secret string) error {
	if err := s.SignWith(secret); err != nil {
		return err
	}
	s.bearer.Store(new("Bearer " + secret))
	return nil
}

// SignWith has each webhook signed with all of these secrets, in this order. The bearer token stays.
func (s *Sandbox) SignWith(secrets ...string) error {
	if len(secrets) == 0 || len(secrets) > maxSigners {
		return fmt.Errorf("%w: give 1 to %d secrets", ErrInvalid, maxSigners)
	}
	keys, err := gateway.Keys(secrets...)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	s.courier.keys.Store(&keys)
	return nil
}

// SetWebhookURL says where webhooks go, including those being retried. With "" new ones are dropped.
func (s *Sandbox) SetWebhookURL(address string) error {
	parsed, err := url.Parse(address)
	if address != "" && (err != nil || parsed.Host == "" || (parsed.Scheme != "http" && parsed.Scheme != "https")) {
		return fmt.Errorf("%w: the webhook URL must be http or https", ErrInvalid)
	}
	s.courier.url.Store(&address)
	return nil
}

func (s *Sandbox) authorized(r *http.Request) bool {
	return equalSecrets(r.Header.Get("Authorization"), *s.bearer.Load())
}

func equalSecrets(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
