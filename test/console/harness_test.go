// Package console_test uses the console as its users do: in Chromium, and over plain HTTP for what a browser hides.
package console_test

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const outOfDate = "These figures are out of date."

// site is a node with a sandbox, which the subtests of one test share.
type site struct {
	*rig.Installation
	node *rig.Node
}

func (s site) url(path string) string { return "http://" + s.node.Addr + path }

// user sends what a browser would, and follows redirects.
type user struct {
	t    *testing.T
	base string
	http *http.Client
}

// answer is the last of a chain of redirects.
type answer struct {
	status int
	header http.Header
	url    *url.URL
	body   string
}

var (
	tags   = regexp.MustCompile(`<[^>]*>`)
	keyTag = regexp.MustCompile(`type="hidden" name="key" value="([^"]+)"`)
)

// text is what a reader sees, with single spaces.
func (a answer) text() string {
	return strings.Join(strings.Fields(html.UnescapeString(tags.ReplaceAllString(a.body, " "))), " ")
}

// key is the idempotency key in the page's form.
func (a answer) key() string { return keyTag.FindStringSubmatch(a.body)[1] }

func visitor(t *testing.T, node *rig.Node) *user {
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	return &user{t, "http://" + node.Addr, &http.Client{Jar: jar, Timeout: rig.Patience}}
}

func signedIn(t *testing.T, node *rig.Node, key domain.KeySecret) *user {
	u := visitor(t, node)
	require.Equal(t, "/console/", u.post("/console/sign-in", url.Values{"key": {string(key)}}).url.Path)
	return u
}

// send outlasts a stall, which the overview shows as old figures and other pages as a 503.
func (u *user) send(method, path string, header http.Header, body string) (a answer) {
	u.t.Helper()
	rig.Outlast(func() bool {
		a = u.sendOnce(method, path, header.Clone(), body)
		return a.status == http.StatusServiceUnavailable || strings.Contains(a.body, outOfDate)
	})
	return a
}

func (u *user) sendOnce(method, path string, header http.Header, body string) answer {
	u.t.Helper()
	request, err := http.NewRequestWithContext(u.t.Context(), method, u.base+path, strings.NewReader(body))
	require.NoError(u.t, err)
	request.Header = header
	response, err := u.http.Do(request)
	require.NoError(u.t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	require.NoError(u.t, err)
	return answer{response.StatusCode, response.Header, response.Request.URL, string(content)}
}

func (u *user) get(path string) answer {
	u.t.Helper()
	return u.send(http.MethodGet, path, http.Header{}, "")
}

func (u *user) post(path string, form url.Values, headers ...string) answer {
	u.t.Helper()
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	for _, line := range headers {
		name, value, _ := strings.Cut(line, ": ")
		header.Set(name, value)
	}
	return u.send(http.MethodPost, path, header, form.Encode())
}

func paymentPage(id domain.PaymentID) string { return "/console/payments/" + id.String() }
