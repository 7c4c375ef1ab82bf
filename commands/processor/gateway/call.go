package gateway

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
)

const (
	maxAnswerBytes = 64 << 10
	maxHeaderBytes = 64 << 10
	// maxIdleConnections lets a burst of calls keep its connections, and not run out of ports by redialling.
	maxIdleConnections = 2048
	connectTimeout     = 10 * time.Second
	// idleTimeout is below that of common proxies, since a PUT that meets a closing connection ends unknown.
	idleTimeout = 30 * time.Second
)

// These errors become reasons in the log. None quotes net/http or the decoder, which quote the processor.
var (
	errNotSent    = errors.New("could not connect to the processor")
	errNoAnswer   = errors.New("no answer from the processor")
	errUnreadable = errors.New("the processor's answer cannot be read")
	errNotFound   = errors.New("the processor answered HTTP 404")
)

func newClient() *http.Client {
	return &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy:                  http.ProxyFromEnvironment,
			DialContext:            (&net.Dialer{Timeout: connectTimeout}).DialContext,
			TLSHandshakeTimeout:    connectTimeout,
			ForceAttemptHTTP2:      true,
			HTTP2:                  &http.HTTP2Config{SendPingTimeout: idleTimeout},
			MaxIdleConnsPerHost:    maxIdleConnections,
			IdleConnTimeout:        idleTimeout,
			MaxResponseHeaderBytes: maxHeaderBytes,
			DisableCompression:     true,
		},
	}
}

// call decodes a 200 into answer. Anything else is an error.
func (a *Adapter) call(ctx context.Context, method, path string, body []byte, answer any) error {
	response, err := a.do(ctx, method, path, body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes+1))
	switch {
	case err != nil:
		return explain(errNoAnswer, err)
	case len(content) > maxAnswerBytes:
		return fmt.Errorf("%w: HTTP %d with over %d bytes", errUnreadable, response.StatusCode, maxAnswerBytes)
	}
	return decode(response.StatusCode, content, answer)
}

// do fails with errNotSent only if the request never had a connection. The error alone cannot
// show that: net/http may lose one connection, dial again by itself, and report only the dial.
func (a *Adapter) do(ctx context.Context, method, path string, body []byte) (*http.Response, error) {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	request, err := http.NewRequestWithContext(ctx, method, a.base+path, bytes.NewReader(body))
	if err != nil {
		return nil, errNotSent
	}
	request.Header = a.header(body != nil)
	response, err := a.client.Do(request)
	switch {
	case err == nil:
		return response, nil
	case connected.Load():
		return nil, explain(errNoAnswer, err)
	}
	return nil, explain(errNotSent, err)
}

// header has no Idempotency-Key, which would let net/http repeat a PUT with no attempt stored.
func (a *Adapter) header(hasBody bool) http.Header {
	header := http.Header{"Authorization": {a.bearer}, "Accept": {"application/json"}, "User-Agent": {"Daybook"}}
	if hasBody {
		header.Set("Content-Type", "application/json")
	}
	return header
}

func decode(code int, content []byte, answer any) error {
	switch {
	case code == http.StatusNotFound && saysNotFound(content):
		return errNotFound
	case code != http.StatusOK:
		return fmt.Errorf("the processor answered HTTP %d", code)
	case json.Unmarshal(content, answer) != nil:
		return fmt.Errorf("%w: it is not the protocol's JSON", errUnreadable)
	}
	return nil
}

// saysNotFound tells the processor's own 404 from that of a proxy or a wrong path.
func saysNotFound(content []byte) bool {
	var answer Answer
	return json.Unmarshal(content, &answer) == nil && answer.Status == NotFound
}

// explain adds the cause of a failure, in our own words.
func explain(failure, cause error) error {
	var (
		network     net.Error
		lookup      *net.DNSError
		certificate *tls.CertificateVerificationError
	)
	switch {
	case errors.Is(cause, context.Canceled):
		return fmt.Errorf("%w: the call was abandoned", failure)
	case errors.As(cause, &lookup):
		return fmt.Errorf("%w: its name did not resolve", failure)
	case errors.As(cause, &certificate):
		return fmt.Errorf("%w: its certificate is not valid", failure)
	case errors.As(cause, &network) && network.Timeout():
		return fmt.Errorf("%w: timed out", failure)
	case errors.Is(cause, syscall.ECONNREFUSED):
		return fmt.Errorf("%w: connection refused", failure)
	}
	return fmt.Errorf("%w: the connection failed", failure)
}
