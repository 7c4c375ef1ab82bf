package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"

	"daybook/domain"
	"daybook/eventstore/routine"
)

const (
	maxAnswerBytes = 4 << 20
	firstPause     = 100 * time.Millisecond
	maxPause       = 4 * time.Second
)

var errUnreadable = errors.New("the answer cannot be read")

// request is the same, byte for byte, on each attempt.
type request struct {
	method, path string
	key          domain.IdempotencyKey
	body         []byte
}

type answer struct {
	status int
	header http.Header
	body   []byte
}

// send makes one attempt. It returns a 2xx answer, or an error: a *Problem for any other status.
func (c *Client) send(ctx context.Context, r request) (answer, error) {
	message, err := http.NewRequestWithContext(ctx, r.method, c.base+r.path, bytes.NewReader(r.body))
	if err != nil {
		return answer{}, err
	}
	message.Header.Set("Authorization", "Bearer "+string(c.apiKey))
	if r.key != "" {
		message.Header.Set("Content-Type", "application/json")
		// In quotes, a key keeps any spaces and quotes of its own.
		message.Header.Set("Idempotency-Key", strconv.Quote(string(r.key)))
		message.GetBody = nil // or net/http would resend by itself, and hide an attempt that may have arrived
	}
	response, err := c.http.Do(message)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()

	a := answer{status: response.StatusCode, header: response.Header}
	a.body, err = io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes+1))
	switch {
	case err != nil:
		return a, fmt.Errorf("%w: %w", errUnreadable, err)
	case a.status >= http.StatusMultipleChoices:
		return a, problemOf(a)
	case len(a.body) > maxAnswerBytes:
		return a, fmt.Errorf("%w: it is over %d bytes", errUnreadable, maxAnswerBytes)
	}
	return a, nil
}

// transient reports whether another attempt may end otherwise than in this error.
func transient(err error) bool {
	problem, answered := errors.AsType[*Problem](err)
	return !answered || problem.Status == http.StatusTooManyRequests || problem.Status >= http.StatusInternalServerError
}

// retryAfter is the least wait that the answer asks for.
func (a answer) retryAfter() time.Duration {
	value := a.header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(a.header.Get("Date")) // the server's clock, where it is known
	if err != nil {
		now = time.Now()
	}
	return min(max(until.Sub(now), 0), 1<<32*time.Second)
}

// persist repeats an attempt until it is done, and otherwise returns ErrGaveUp or the context's error.
func (c *Client) persist(ctx context.Context, attempt func(context.Context) (last answer, done bool)) error {
	giveUp := time.Now().Add(c.patience)
	ctx, cancel := context.WithDeadlineCause(ctx, giveUp, ErrGaveUp)
	defer cancel()
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval, pauses.Multiplier = firstPause, maxPause, 2
	for {
		last, done := attempt(ctx)
		if done {
			return nil
		}
		// The jittered pause comes on top, or all who were told the same time would return together.
		pause := last.retryAfter() + pauses.NextBackOff()
		if ctx.Err() == nil && pause >= time.Until(giveUp) {
			return ErrGaveUp
		}
		if !routine.Rest(ctx, pause) {
			return context.Cause(ctx)
		}
	}
}
