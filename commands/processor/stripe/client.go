package stripe

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"net/url"
	"time"

	sdk "github.com/stripe/stripe-go/v85"
)

const (
	maxIdleConnections = 1024
	// maxAnswerBytes leaves ample room for a full page of a list.
	maxAnswerBytes = 4 << 20
	// maxCallTime is a last resort, for a context without a deadline.
	maxCallTime = 5 * time.Minute
)

const errRedirect fault = "Stripe's address answered with a redirect"

func newClient(address, key string) (*sdk.Client, error) {
	base, err := url.Parse(cmp.Or(address, sdk.APIURL))
	if err != nil || !isOrigin(base) {
		return nil, errors.New("stripe: the URL must be http:// or https:// and a host, with nothing more")
	}
	backends := sdk.NewBackendsWithConfig(&sdk.BackendConfig{
		URL:               new(base.Scheme + "://" + base.Host),
		HTTPClient:        newHTTPClient(),
		MaxNetworkRetries: new(int64(0)),
		EnableTelemetry:   new(false),
		LeveledLogger:     &sdk.LeveledLogger{Level: sdk.LevelNull},
	})
	return sdk.NewClient(key, sdk.WithBackends(backends)), nil
}

func isOrigin(u *url.URL) bool {
	return (u.Scheme == "https" || u.Scheme == "http") && u.Hostname() != "" &&
		u.User == nil && (u.Path == "" || u.Path == "/") && u.RawQuery == ""
}

func newHTTPClient() *http.Client {
	return &http.Client{
		Timeout:       maxCallTime,
		CheckRedirect: func(*http.Request, []*http.Request) error { return errRedirect },
		Transport: transport{&http.Transport{
			Proxy:                  http.ProxyFromEnvironment,
			DialContext:            (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
			TLSHandshakeTimeout:    10 * time.Second,
			MaxIdleConnsPerHost:    maxIdleConnections,
			IdleConnTimeout:        30 * time.Second,
			MaxResponseHeaderBytes: 64 << 10,
		}},
	}
}

// transport sends each write once, and bounds each answer.
type transport struct{ next http.RoundTripper }

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodPost {
		// When a used connection breaks, net/http silently repeats a request that has an Idempotency-Key,
		// if it can rewind the body. A 429 to that repeat would pass for "nothing was executed".
		request = request.Clone(request.Context())
		request.GetBody = nil
	}
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	response.Body = http.MaxBytesReader(nil, response.Body, maxAnswerBytes)
	return response, nil
}
