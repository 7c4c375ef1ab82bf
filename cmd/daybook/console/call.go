package console

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"

	"daybook/cmd/daybook/api"
	"daybook/domain"
)

// call is a request to the API. It is a POST if it has a body.
type call struct {
	path   string
	query  url.Values
	header http.Header
	body   io.Reader
	// filename, if set, sends a successful answer on to the browser as it comes, to be saved.
	filename string
}

// request is the call as a server would have received it.
func (c call) request(key domain.KeySecret, id string) *http.Request {
	r := &http.Request{
		Method: http.MethodGet, URL: &url.URL{Path: c.path, RawQuery: c.query.Encode()},
		Header: http.Header{"Authorization": {"Bearer " + string(key)}, api.RequestIDHeader: {id}}, Body: http.NoBody,
	}
	maps.Copy(r.Header, c.header)
	if c.body != nil {
		r.Method, r.Body, r.ContentLength = http.MethodPost, io.NopCloser(c.body), -1
	}
	return r
}

// send hands a call to the API's handler, under the session's key. A refusal is a *problem.
func (v *visit) send(c call) (*reply, error) {
	answer := &reply{browser: v.w, filename: c.filename, header: http.Header{}}
	v.console.API.ServeHTTP(answer, c.request(v.session.Secret, v.requestID).WithContext(v.r.Context()))
	if answer.status < http.StatusMultipleChoices {
		return answer, nil
	}
	refusal := new(problem)
	if err := json.Unmarshal(answer.body.Bytes(), refusal); err != nil {
		return nil, fmt.Errorf("read the API's %d: %w", answer.status, err)
	}
	return nil, refusal
}

// ask sends a call and decodes its answer.
func ask[T any](v *visit, c call, into *T) error {
	answer, err := v.send(c)
	if err != nil {
		return err
	}
	return json.Unmarshal(answer.body.Bytes(), into)
}

// reading returns a query for together to run.
func reading[T any](v *visit, path string, query url.Values, into *T) func() error {
	if v.eventual {
		query = with(query, "consistency", "eventual")
	}
	return func() error { return ask(v, call{path: path, query: query}, into) }
}

// fetch reads the thing whose ID is in the page's path.
func fetch[T any](v *visit, collection string) (thing T, err error) {
	err = ask(v, call{path: collection + v.id()}, &thing)
	return thing, err
}

// with returns a copy of a query with one parameter set.
func with(query url.Values, name, value string) url.Values {
	copied := url.Values{}
	maps.Copy(copied, query)
	copied.Set(name, value)
	return copied
}

// reply takes the API's answer. Only a download reaches the browser, but the deadlines
// of its connection are the API's to move, as it does for a long upload or export.
type reply struct {
	browser  http.ResponseWriter
	filename string
	header   http.Header
	status   int
	body     bytes.Buffer
}

func (r *reply) downloading() bool { return r.filename != "" && r.status == http.StatusOK }

// repeated reports that a command was answered from an earlier one.
func (r *reply) repeated() bool { return r.header.Get("Idempotent-Replayed") == "true" }

func (r *reply) Header() http.Header { return r.header }

func (r *reply) WriteHeader(status int) {
	if r.status = cmp.Or(r.status, status); r.downloading() {
		r.browser.Header().Set("Content-Type", r.header.Get("Content-Type"))
		r.browser.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": r.filename}))
	}
}

func (r *reply) Write(data []byte) (int, error) {
	if r.status == 0 {
		r.WriteHeader(http.StatusOK)
	}
	if r.downloading() {
		return r.browser.Write(data)
	}
	return r.body.Write(data)
}

func (r *reply) SetReadDeadline(t time.Time) error {
	return http.NewResponseController(r.browser).SetReadDeadline(t)
}

func (r *reply) SetWriteDeadline(t time.Time) error {
	return http.NewResponseController(r.browser).SetWriteDeadline(t)
}
