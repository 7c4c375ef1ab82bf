package gateway

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"strings"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const (
	secretPrefix = "whsec_"
	keyBytes     = 32
	// minKeyBytes is the least that Standard Webhooks allows. Its library does not check.
	minKeyBytes = 24
)

var errBadSecret = errors.New("a shared secret must be whsec_ and the base64 of at least 24 bytes")

// NewSecret returns a Standard Webhooks secret, to be both the bearer token and the webhook key.
func NewSecret() string {
	key := make([]byte, keyBytes)
	rand.Read(key)
	return secretPrefix + base64.StdEncoding.EncodeToString(key)
}

// Keys returns the webhook key of each secret.
func Keys(secrets ...string) ([]*standardwebhooks.Webhook, error) {
	keys := make([]*standardwebhooks.Webhook, len(secrets))
	for i, secret := range secrets {
		raw, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, secretPrefix))
		if err != nil || len(raw) < minKeyBytes || !isPrintable(secret) {
			return nil, errBadSecret
		}
		if keys[i], err = standardwebhooks.NewWebhookRaw(raw); err != nil {
			return nil, err
		}
	}
	return keys, nil
}

// bareSecrets returns the part of each secret that any echo of it would hold.
func bareSecrets(secrets []string) []string {
	bare := make([]string, len(secrets))
	for i, secret := range secrets {
		bare[i] = strings.TrimRight(strings.TrimPrefix(secret, secretPrefix), "=")
	}
	return bare
}
