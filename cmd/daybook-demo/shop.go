package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"daybook/commands/client"
	"daybook/domain"
	"daybook/queries"
)

const (
	keyFile = "demo.key"
	sandbox = domain.Processor("sandbox")

	// patience is how long the demo waits for an outcome that may never come.
	patience       = 6 * time.Second
	requestTimeout = 30 * time.Second
	maxAnswerBytes = 64 << 20
)

// shop is the demo tenant's one client.
type shop struct {
	*client.Client
	// hasty is for the commands that are meant to stay open.
	hasty                     *client.Client
	url, key                  string
	sandboxURL, sandboxSecret string
}

func (c *cli) openShop() (*shop, error) {
	s := &shop{url: c.url()}
	for name, into := range map[string]*string{keyFile: &s.key, "sandbox.url": &s.sandboxURL, "sandbox.secret": &s.sandboxSecret} {
		content, err := os.ReadFile(filepath.Join(c.DataDir, name))
		if err != nil {
			return nil, fmt.Errorf("the demo needs a server with a sandbox and a private PostgreSQL, as `make run` starts: %w", err)
		}
		*into = strings.TrimSpace(string(content))
	}
	var err error
	if s.Client, err = client.New(client.Config{URL: s.url, APIKey: domain.KeySecret(s.key)}); err != nil {
		return nil, err
	}
	s.hasty, err = client.New(client.Config{URL: s.url, APIKey: domain.KeySecret(s.key), Patience: patience})
	return s, err
}

// keyOf keeps the demo's keys apart from a reader's own.
func keyOf(format string, args ...any) domain.IdempotencyKey {
	return domain.IdempotencyKey("demo-" + fmt.Sprintf(format, args...))
}

// staged passes over the ends that the demo brings about on purpose: a stored "no", and an outcome that is still open.
func staged(_ client.Result, err error) error {
	if problem, ok := errors.AsType[*client.Problem](err); ok && problem.Operation != nil {
		return nil
	}
	if errors.Is(err, client.ErrGaveUp) || errors.Is(err, client.ErrNeedsOperator) || errors.Is(err, client.ErrRequiresAction) {
		return nil
	}
	return err
}

// command sends one that the client has no method for.
func (s *shop) command(ctx context.Context, key domain.IdempotencyKey, path string, command domain.Keyed) (result client.Result, err error) {
	body, err := json.Marshal(command)
	if err != nil {
		return result, err
	}
	answer, err := exchange(ctx, http.MethodPost, s.url+path, http.Header{"Authorization": {"Bearer " + s.key}, "Idempotency-Key": {string(key)}}, body)
	if err == nil {
		err = json.Unmarshal(answer, &result)
	}
	return result, err
}

// list returns the first page of one of the API's lists.
func list[T any](ctx context.Context, s *shop, path string) ([]T, error) {
	var page queries.List[T]
	answer, err := exchange(ctx, http.MethodGet, s.url+path, http.Header{"Authorization": {"Bearer " + s.key}}, nil)
	if err == nil {
		err = json.Unmarshal(answer, &page)
	}
	return page.Data, err
}

func exchange(ctx context.Context, method, url string, header http.Header, body []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if header != nil {
		request.Header = header
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s answered %s: %.500s", method, request.URL.Path, response.Status, answer)
	}
	return answer, err
}
