package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"regexp"
	"strings"
	"time"
)

const (
	// A query is tried queryTries times, or until it has taken queryBudget.
	queryTries  = 30
	queryBudget = 3 * time.Second
	// keptBytes is how much of an answer is searched for IDs. An export is counted, not kept.
	keptBytes = 1 << 20
)

// visit is one request of a tour. In its path and its body, a name in braces stands for one of the tour's values.
type visit struct {
	path string
	// body makes it a POST. It is JSON unless the header says otherwise.
	body   string
	header http.Header
	// label tells visits of one path apart.
	label string
	// setUp is set if it only prepares for later visits, and is not timed.
	setUp bool
	// await, if set, makes it be sent again until the tour has a value of that name.
	await string
}

func gets(paths string) (visits []visit) {
	for path := range strings.FieldsSeq(paths) {
		visits = append(visits, visit{path: path})
	}
	return visits
}

func (v visit) method() string {
	if v.body != "" {
		return http.MethodPost
	}
	return http.MethodGet
}

func (v visit) String() string { return strings.TrimSpace(v.method() + " " + v.path + " " + v.label) }

// tour times requests one by one, with an ordinary client that keeps cookies.
type tour struct {
	*workloads
	client *http.Client
	// values also holds, under each prefix such as "pay", the first ID of that kind in the latest answer that had one.
	values map[string]string
	// visited has the method and path of each request.
	visited []string
}

func (w *workloads) newTour(values map[string]string) *tour {
	cookies, _ := cookiejar.New(nil) // never fails
	return &tour{workloads: w, values: values, client: &http.Client{Jar: cookies, Timeout: time.Hour}}
}

// take goes on after a visit that fails, since a query that runs out of time is just what it looks for.
func (t *tour) take(ctx context.Context, visits []visit) error {
	for _, v := range visits {
		if timed := t.time(ctx, v); !v.setUp || timed.failure != nil {
			t.timings.add(timed)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (t *tour) time(ctx context.Context, v visit) timing {
	timed := timing{what: v.String()}
	if v.await != "" {
		timed.failure = until(ctx, "a value for "+v.await, func() (bool, error) {
			_, _, err := t.send(ctx, v)
			return t.values[v.await] != "", err
		})
	}
	for end := time.Now().Add(queryBudget); timed.failure == nil && len(timed.times) < queryTries && time.Now().Before(end); {
		took, size, err := t.send(ctx, v)
		timed.times, timed.failure = append(timed.times, took), err
		if size > keptBytes {
			timed.note = fmt.Sprintf("%d MB", size/megabyte)
		}
		if v.method() == http.MethodPost {
			break
		}
	}
	return timed
}

func (t *tour) send(ctx context.Context, v visit) (took time.Duration, size int64, err error) {
	r, err := t.newRequest(ctx, v)
	if err != nil {
		return 0, 0, err
	}
	t.visited = append(t.visited, r.Method+" "+r.URL.Path)
	started := time.Now()
	answer, err := t.client.Do(r)
	if err != nil {
		return time.Since(started), 0, err
	}
	defer answer.Body.Close()
	var start bytes.Buffer
	kept, startErr := start.ReadFrom(io.LimitReader(answer.Body, keptBytes))
	rest, restErr := io.Copy(io.Discard, answer.Body)
	took = time.Since(started)
	if answer.StatusCode >= http.StatusMultipleChoices {
		return took, 0, &refusal{path: r.URL.Path, status: answer.StatusCode, body: start.String()}
	} else if answer.Request.URL.Path == signInPath {
		return took, 0, errors.New("the console asks to sign in")
	}
	t.remember(start.String())
	return took, kept + rest, cmp.Or(startErr, restErr)
}

func (t *tour) newRequest(ctx context.Context, v visit) (*http.Request, error) {
	r, err := http.NewRequestWithContext(ctx, v.method(), t.daybook.url()+t.expand(v.path), strings.NewReader(t.expand(v.body)))
	if err != nil {
		return nil, err
	}
	r.Header.Set("Authorization", "Bearer "+t.daybook.apiKey)
	if v.body != "" {
		r.Header.Set("Content-Type", "application/json")
		r.Header.Set("Idempotency-Key", fmt.Sprint("tour-", len(t.visited)))
	}
	for name, values := range v.header {
		r.Header[http.CanonicalHeaderKey(name)] = values
	}
	return r, nil
}

var (
	placeholder = regexp.MustCompile(`\{\w+\}`)
	ownID       = regexp.MustCompile(`"id":"(([a-z]+)_[0-9a-f]+)"`)
)

func (t *tour) expand(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(name string) string { return cmp.Or(t.values[strings.Trim(name, "{}")], name) })
}

func (t *tour) remember(answer string) {
	ids := ownID.FindAllStringSubmatch(answer, -1)
	for i := len(ids) - 1; i >= 0; i-- {
		t.values[ids[i][2]] = ids[i][1]
	}
}
