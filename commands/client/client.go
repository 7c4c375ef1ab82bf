// Package client calls Daybook's HTTP API, and retries so that money moves once.
//
// Every command takes an idempotency key, which names one intent. Use an ID that the intent
// has already, such as an order's, or draw one with NewKey and store it before the call.
// A command ends in one of four ways:
//
//   - nil: the operation succeeded.
//   - *Problem: the server said no.
//   - *UnsureError: the outcome is not known yet. Call again with the same key, never a new one.
//   - any other error: the request was malformed, and was not sent.
package client

import (
	"cmp"
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"daybook/domain"
)

// Config says where Daybook is and how long to keep trying. Only URL and APIKey are required.
type Config struct {
	// URL is the server's, without /v1.
	URL    string
	APIKey domain.KeySecret
	// Transport defaults to http.DefaultTransport.
	Transport http.RoundTripper
	// Patience bounds a call with all its retries. The default is a minute.
	Patience time.Duration
	// AttemptTimeout bounds one request with its answer. The default is 20 seconds.
	AttemptTimeout time.Duration
}

// Client acts for the tenant of one API key. It is safe for concurrent use.
type Client struct {
	base     string
	apiKey   domain.KeySecret
	patience time.Duration
	http     *http.Client
}

// New checks the configuration, and sends nothing.
func New(config Config) (*Client, error) {
	base, err := url.Parse(config.URL)
	switch {
	case err != nil || (base.Scheme != "http" && base.Scheme != "https") || base.Host == "" || strings.ContainsAny(config.URL, "?#"):
		return nil, errors.New("the URL must be like https://daybook.example, without a query")
	case !config.APIKey.WellFormed():
		return nil, errors.New("the API key must be dbk_ and 48 digits, with no space or newline around it")
	case config.Patience < 0 || config.AttemptTimeout < 0:
		return nil, errors.New("a timeout must not be negative")
	}
	return &Client{
		base: strings.TrimRight(config.URL, "/"), apiKey: config.APIKey, patience: cmp.Or(config.Patience, time.Minute),
		http: &http.Client{
			Transport: config.Transport,
			Timeout:   cmp.Or(config.AttemptTimeout, 20*time.Second),
			// A redirect could turn a command into a GET, or take it to another ledger, where its key is new.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// NewKey draws an idempotency key. Draw it once for an intent, outside any loop that retries.
func NewKey() domain.IdempotencyKey { return domain.IdempotencyKey(rand.Text()) }
