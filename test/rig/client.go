package rig

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"daybook/domain"
)

// Client speaks to one node with one API key. Any answer that departs from the OpenAPI file fails its test.
// Methods that return an error are safe on any goroutine; the others belong to the test's own.
type Client struct {
	t    testing.TB
	addr string
	key  domain.KeySecret
	http *http.Client
}

// Client returns a client of this node. An empty key is not sent.
func (n *Node) Client(t testing.TB, key domain.KeySecret) *Client {
	c := &Client{t: t, addr: n.Addr, key: key, http: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 128}, Timeout: Patience}}
	t.Cleanup(c.http.CloseIdleConnections)
	return c
}

// Answer is what the API said. Fields that its body lacks are zero.
type Answer struct {
	Status   int         `json:"-"`
	Header   http.Header `json:"-"`
	Body     string      `json:"-"`
	Replayed bool        `json:"-"`

	// Code and Field are a problem's.
	Code      string           `json:"code"`
	Field     string           `json:"field"`
	Operation domain.Operation `json:"operation"`
	Target    domain.Operation `json:"target"`
	Payment   domain.Payment   `json:"payment"`
	domain.DebitRef
	Account  domain.AccountSetup  `json:"account"`
	Endpoint domain.Endpoint      `json:"endpoint"`
	Secret   domain.SigningSecret `json:"secret"`
}

// Retryable reports whether the API asks for the same request again.
func (a Answer) Retryable() bool { return a.Header.Get("Retry-After") != "" }

// Try sends a request, and sends it again only to outlast a stall. An error means that no whole answer came.
func (c *Client) Try(r Request) (answer Answer, err error) {
	Outlast(func() bool {
		answer, err = c.exchange(r)
		return answer.unavailable()
	})
	return answer, err
}

func (a Answer) unavailable() bool { return a.Status == http.StatusServiceUnavailable }

func (c *Client) exchange(r Request) (Answer, error) {
	request, err := c.encode(r)
	if err != nil {
		return Answer{}, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return Answer{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return Answer{}, err
	}
	answer := Answer{
		Status: response.StatusCode, Header: response.Header, Body: string(body),
		Replayed: response.Header.Get("Idempotent-Replayed") == "true",
	}
	if err := conform(request, answer); err != nil {
		c.t.Errorf("%s %s was answered with %d %.1000s: %v", r.Method, r.Path, answer.Status, body, err)
	}
	if (r.Method == http.MethodPost && len(body) > 0) || answer.Status >= http.StatusBadRequest {
		err = json.Unmarshal(body, &answer)
	}
	return answer, err
}

func (c *Client) encode(r Request) (*http.Request, error) {
	var body []byte
	if text, ok := r.Body.(string); ok {
		body = []byte(text)
	} else if r.Body != nil {
		var err error
		if body, err = json.Marshal(r.Body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(context.Background(), r.Method, "http://"+c.addr+r.Path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if c.key != "" {
		request.Header.Set("Authorization", "Bearer "+string(c.key))
	}
	if r.Key != "" {
		request.Header.Set("Idempotency-Key", r.Key)
	}
	maps.Copy(request.Header, r.Header)
	return request, nil
}

// Persist sends a request again and again, as a careful client would, until its answer is final.
func (c *Client) Persist(r Request) (Answer, error) {
	deadline, ticks := time.Now().Add(Patience), time.Tick(pollInterval)
	for {
		answer, err := c.exchange(r)
		if err == nil && !answer.Retryable() {
			return answer, nil
		}
		if (<-ticks).After(deadline) {
			if err == nil {
				err = fmt.Errorf("still %d %s", answer.Status, answer.Body)
			}
			return answer, fmt.Errorf("%s %s: %w", r.Method, r.Path, err)
		}
	}
}

// Once sends a request exactly once, and requires an answer. It is for tests that look for a 503.
func (c *Client) Once(r Request) Answer {
	c.t.Helper()
	answer, err := c.exchange(r)
	require.NoError(c.t, err)
	return answer
}

// Send tries a request, and requires an answer. It also outlasts a stall after which the node hangs up.
func (c *Client) Send(r Request) (answer Answer) {
	c.t.Helper()
	var err error
	Outlast(func() bool {
		answer, err = c.exchange(r)
		return err != nil || answer.unavailable()
	})
	require.NoError(c.t, err)
	return answer
}

// Must sends a request, and requires it to succeed.
func (c *Client) Must(r Request) Answer {
	c.t.Helper()
	answer := c.Send(r)
	require.Contains(c.t, []int{http.StatusOK, http.StatusCreated}, answer.Status, "%s %s: %s", r.Method, r.Path, answer.Body)
	return answer
}

// Race sends the requests all at once, persists with each, and returns their answers in the same order.
func (c *Client) Race(requests ...Request) []Answer {
	c.t.Helper()
	answers, start := make([]Answer, len(requests)), make(chan struct{})
	var racers errgroup.Group
	for i, request := range requests {
		racers.Go(func() (err error) {
			<-start
			answers[i], err = c.Persist(request)
			return err
		})
	}
	close(start)
	require.NoError(c.t, racers.Wait())
	return answers
}
