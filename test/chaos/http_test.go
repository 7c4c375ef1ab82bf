package chaos_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"daybook/test/rig"
)

const retryPause = 50 * time.Millisecond

var errNodeDown = errors.New("the node is down")

// request is a query if it has no body.
type request struct {
	path, key string
	body      []byte
}

// reply has the status 0 if no whole answer came.
type reply struct {
	status   int
	replayed bool
	body     []byte
}

// unsure reports whether the manual asks for the same request again.
func (r reply) unsure() bool { return r.status == 0 || r.status == http.StatusServiceUnavailable }

func (w *world) open(ctx context.Context, n *node, r request) (*http.Response, error) {
	address, method := n.address.Load(), http.MethodGet
	if address == nil {
		return nil, errNodeDown
	} else if r.body != nil {
		method = http.MethodPost
	}
	sent, err := http.NewRequestWithContext(ctx, method, "http://"+*address+r.path, bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	sent.Header.Set("Authorization", "Bearer "+string(w.tenant.Key))
	if r.key != "" {
		sent.Header.Set("Idempotency-Key", r.key)
		sent.GetBody = nil // or the transport would send it again unseen
	}
	return w.http.Do(sent)
}

func (w *world) try(n *node, r request, timeout time.Duration) reply {
	ctx, cancel := context.WithTimeout(w.t.Context(), timeout)
	defer cancel()
	response, err := w.open(ctx, n, r)
	if err != nil {
		return reply{body: []byte(err.Error())}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return reply{body: []byte(err.Error())}
	}
	return reply{response.StatusCode, response.Header.Get("Idempotent-Replayed") == "true", body}
}

// alternate calls attempt with one node and then the other, until it is content or patience runs out.
func (w *world) alternate(n *node, attempt func(*node) (content bool)) bool {
	deadline := time.Now().Add(rig.Patience)
	for wait := time.Duration(0); !attempt(n); wait = min(wait+retryPause, 10*retryPause) {
		if n = w.other(n); !pause(w.t.Context(), wait) || time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// fetch returns the body of a request that must succeed in the end.
func (w *world) fetch(n *node, r request) ([]byte, error) {
	var last reply
	w.alternate(n, func(n *node) bool {
		last = w.try(n, r, rig.Patience)
		return !last.unsure() && last.status != http.StatusTooManyRequests // an import may not get its turn
	})
	if last.status != http.StatusOK {
		return nil, fmt.Errorf("%s was answered with %d %.300s", r.path, last.status, last.body)
	}
	return last.body, nil
}
