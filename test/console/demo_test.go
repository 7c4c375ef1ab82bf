package console_test

import (
	"html"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/projections/webhooks"
	"daybook/queries"
	"daybook/test/rig"
)

var (
	links = regexp.MustCompile(`href="(/console/[^"]*)"`)
	ids   = regexp.MustCompile(`[0-9a-f-]{16,}`)
)

// crawl follows every link, though to only a few pages that differ in nothing but an ID, and requires each to work.
func (u *user) crawl() map[string]answer {
	const perKind = 12
	pages, kinds := make(map[string]answer), make(map[string]int)
	queue, seen := []string{"/console/"}, map[string]bool{"/console/": true}
	for ; len(queue) > 0; queue = queue[1:] {
		page := u.get(queue[0])
		require.Equal(u.t, http.StatusOK, page.status, "%s: %s", queue[0], page.text())
		assert.NotRegexp(u.t, `ZgotmplZ|%!|NaN|&lt;nil&gt;| style=|<script`, page.body, queue[0])
		pages[queue[0]] = page
		for _, match := range links.FindAllStringSubmatch(page.body, -1) {
			link := html.UnescapeString(match[1])
			if kind := ids.ReplaceAllString(link, "ID"); !seen[link] && kinds[kind] < perKind && !strings.Contains(link, "&") {
				seen[link], queue = true, append(queue, link)
				kinds[kind]++
			}
		}
	}
	return pages
}

func TestDemo(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "daybook-demo")
	output, err := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-ldflags=-w", "-o", program, "daybook/cmd/daybook-demo").CombinedOutput()
	require.NoError(t, err, "%s", output)
	node := rig.Private(t).Start(t, "--sandbox", rig.AllowLoopback, "--recovery-delay=10ms", "--recovery-budget=2")
	key := domain.KeySecret(node.ReadData(t, "demo.key"))
	shop := node.Client(t, key)
	demo := func() {
		output, err := exec.CommandContext(t.Context(), program, "--listen", node.Addr, "--data-dir", node.DataPath(""), "--orders=24", "--duration=0").CombinedOutput()
		require.NoError(t, err, "%s", output)
		assert.Contains(t, string(output), "http://"+node.Addr+"/console/")
	}
	moved := func() (counts []int) {
		for _, kind := range []string{"sale", "authorize", "capture", "refund", "transfer", "hold", "payout", "dispute", "create_endpoint"} {
			counts = append(counts, len(shop.Operations("type="+kind)))
		}
		return counts
	}

	demo()
	first := moved()
	assert.NotContains(t, first, 0)
	assert.NotEmpty(t, shop.Operations("needs_operator=true"))
	assert.NotEmpty(t, shop.Discrepancies("kind=missing_in_ledger"))
	assert.NotEmpty(t, rig.List[queries.Delivery](shop, "/v1/webhook-deliveries?status="+string(webhooks.Failed)))

	pages := signedIn(t, node, key).crawl()
	assert.Contains(t, pages["/console/"].text(), "Key conflicts A used key, another request 1")

	demo()
	assert.Equal(t, first, moved())
	assert.Empty(t, rig.List[domain.Endpoint](shop, "/v1/webhook-endpoints?status=enabled"))
}
