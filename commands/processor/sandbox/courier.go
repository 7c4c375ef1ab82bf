package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/go-json-experiment/json"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const (
	// maxDeliveries bounds the webhooks that are on their way. Further ones are dropped.
	maxDeliveries      = 4096
	webhookConnections = 64
	webhookTries       = 10
	// firstRetry doubles with each try, so the tries span about 50 seconds.
	firstRetry     = 100 * time.Millisecond
	webhookTimeout = 10 * time.Second
)

// courier signs webhooks and delivers them.
type courier struct {
	alive  context.Context
	log    *slog.Logger
	client *http.Client
	url    atomic.Pointer[string]
	keys   atomic.Pointer[[]*standardwebhooks.Webhook]

	mu       sync.Mutex
	underway int
	// idle is closed while nothing is under way.
	idle chan struct{}
}

func newCourier(alive context.Context, log *slog.Logger) *courier {
	c := &courier{alive: alive, log: log, idle: make(chan struct{}), client: &http.Client{
		Timeout:       webhookTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport:     &http.Transport{MaxConnsPerHost: webhookConnections, MaxIdleConnsPerHost: webhookConnections},
	}}
	close(c.idle)
	return c
}

// post delivers the messages in order, in the background. The channel closes when that is over.
func (c *courier) post(messages []message) <-chan struct{} {
	done := make(chan struct{})
	if len(messages) == 0 || *c.url.Load() == "" || !c.begin() {
		close(done)
		return done
	}
	go func() {
		defer close(done)
		defer c.end()
		for _, m := range messages {
			c.deliver(m)
		}
	}()
	return done
}

func (c *courier) begin() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.underway == maxDeliveries {
		c.log.Warn("sandbox dropped a webhook, because too many are on their way")
		return false
	}
	if c.underway++; c.underway == 1 {
		c.idle = make(chan struct{})
	}
	return true
}

func (c *courier) end() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.underway--; c.underway == 0 {
		close(c.idle)
	}
}

func (c *courier) drain(ctx context.Context) error {
	c.mu.Lock()
	idle := c.idle
	c.mu.Unlock()
	select {
	case <-idle:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// close waits for the deliveries that the end of alive has cut short.
func (c *courier) close() {
	_ = c.drain(context.Background()) // fails only with its context
	c.client.CloseIdleConnections()
}

func (c *courier) deliver(m message) {
	delays := &backoff.ExponentialBackOff{InitialInterval: firstRetry, Multiplier: 2, MaxInterval: time.Minute}
	_, err := backoff.Retry(c.alive, func() (int, error) {
		status, err := c.attempt(c.alive, m)
		if err == nil && status/100 != 2 {
			err = fmt.Errorf("the receiver answered HTTP %d", status)
		}
		return status, err
	}, backoff.WithBackOff(delays), backoff.WithMaxTries(webhookTries))
	if err != nil && !errors.Is(err, context.Canceled) {
		c.log.Warn("sandbox gave up on a webhook", "webhook", m.id, "error", err)
	}
}

func (c *courier) attempt(ctx context.Context, m message) (status int, err error) {
	request, err := c.signedRequest(ctx, m)
	if err != nil {
		return 0, err
	}
	response, err := c.client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxBodyBytes) // only so that the connection is kept
	return response.StatusCode, nil
}

func (c *courier) signedRequest(ctx context.Context, m message) (*http.Request, error) {
	url := *c.url.Load()
	if url == "" {
		return nil, fmt.Errorf("%w: there is no webhook URL", ErrState)
	}
	body, err := json.Marshal(m.body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	return request, c.sign(request.Header, m.id, body)
}

func (c *courier) sign(header http.Header, id string, body []byte) error {
	now := time.Now()
	var signatures []string
	for _, key := range *c.keys.Load() {
		signature, err := key.Sign(id, now, body)
		if err != nil {
			return err
		}
		signatures = append(signatures, signature)
	}
	header.Set("Content-Type", "application/json")
	header.Set(standardwebhooks.HeaderWebhookID, id)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return nil
}
