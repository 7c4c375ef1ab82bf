package webhooks

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"daybook/domain"
	"daybook/eventstore"
)

// maxAnswerBytes bounds an answer's headers, and what is read of its body so that the connection can be used again.
const maxAnswerBytes = 32 << 10

// destination is the confidential part of an endpoint. It is zero if the vault lacks that.
type destination struct {
	url  string
	keys []*standardwebhooks.Webhook
}

// caller makes attempts. It ignores proxy variables and follows no redirect, either of which would get around the guard.
type caller struct {
	client  *http.Client
	timeout time.Duration
}

func newCaller(guard Guard, timeout time.Duration) caller {
	return caller{timeout: timeout, client: &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext: guard.DialContext, TLSHandshakeTimeout: timeout, MaxResponseHeaderBytes: maxAnswerBytes, DisableCompression: true,
			MaxIdleConns: maxLanes, MaxIdleConnsPerHost: 4 * MaxCalls, IdleConnTimeout: 30 * time.Second,
		},
	}}
}

func (c caller) call(ctx context.Context, to destination, event eventstore.Event) Attempt {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	started := time.Now()
	attempt := Attempt{At: domain.Instant(started)}
	if to.url == "" {
		attempt.Fault = NotInVault
	} else if answer, err := c.post(ctx, to, event, started); err != nil {
		attempt.Fault = faultOf(err)
	} else {
		_, _ = io.CopyN(io.Discard, answer.Body, maxAnswerBytes) // the status has said it all
		answer.Body.Close()
		attempt.Status, attempt.retryAfter = answer.StatusCode, retryAfter(answer.Header.Get("Retry-After"))
	}
	attempt.DurationMS = time.Since(started).Milliseconds()
	return attempt
}

func (c caller) post(ctx context.Context, to destination, event eventstore.Event, now time.Time) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.url, bytes.NewReader(event.Data))
	if err != nil {
		return nil, err
	}
	id, signatures := event.ID.String(), make([]string, len(to.keys))
	for i, key := range to.keys {
		if signatures[i], err = key.Sign(id, now, event.Data); err != nil {
			return nil, err
		}
	}
	request.Header = http.Header{
		"Content-Type":      {"application/json"},
		"User-Agent":        {"Daybook"},
		"Webhook-Id":        {id},
		"Webhook-Timestamp": {strconv.FormatInt(now.Unix(), 10)},
		"Webhook-Signature": {strings.Join(signatures, " ")},
		"Idempotency-Key":   nil, // not sent, but lets net/http try again if an idle connection turns out to be closed
	}
	return c.client.Do(request)
}

func faultOf(err error) Fault {
	_, unresolved := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, ErrAddressRefused):
		return AddressRefused
	case unresolved:
		return NameUnresolved
	case untrusted:
		return BadCertificate
	case errors.Is(err, context.DeadlineExceeded):
		return TimedOut
	default:
		return ConnectionFailed
	}
}

// retryAfter reads seconds or a date, and returns zero for anything else.
func retryAfter(value string) time.Duration {
	if value == "" {
		return 0
	}
	if date, err := http.ParseTime(value); err == nil {
		return min(max(time.Until(date), 0), MaxPause)
	}
	seconds, _ := strconv.ParseUint(value, 10, 32) // the largest value, if it is larger still
	return min(time.Duration(seconds)*time.Second, MaxPause)
}
