package console_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/test/rig"
)

// findChromium looks where .ci/install does.
func findChromium(t *testing.T) string {
	for _, name := range []string{
		"chromium", "chromium-browser", "google-chrome",
		"/Applications/Chromium.app/Contents/MacOS/Chromium", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
	} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	require.FailNow(t, "Chromium is missing; `make test` installs it")
	return ""
}

// startChromium returns the context of a browser that lasts as long as the test.
func startChromium(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(findChromium(t)), chromedp.DisableGPU, chromedp.WindowSize(1280, 1000), chromedp.StartTimeout(rig.Patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // without which it does not start as root
	)
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	require.NoError(t, chromedp.Do(ctx))
	return ctx
}

// tab is one user's, for one test.
type tab struct {
	t    *testing.T
	ctx  context.Context
	site site
}

func signIn(browser context.Context, t *testing.T, s site, key domain.KeySecret) tab {
	ctx, cancel := context.WithTimeout(browser, 2*rig.Patience)
	t.Cleanup(cancel)
	b := tab{t, ctx, s}
	b.open("/console/sign-in")
	b.load(b.fill("key", string(key)), chromedp.KeyEvent("\r"))
	require.Equal(t, "Overview", b.text("h1"))
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

// load takes steps that lead to another page, and returns its status.
func (b tab) load(steps ...chromedp.Action[chromedp.Void]) int {
	b.t.Helper()
	response, err := chromedp.RunResponse(b.ctx, steps...)
	require.NoError(b.t, err)
	return int(response.Status)
}

func (b tab) open(path string) int {
	b.t.Helper()
	return b.load(chromedp.Navigate(b.site.url(path)))
}

func (tab) fill(name, text string) chromedp.Action[chromedp.Void] {
	return chromedp.SendKeys(chromedp.CSS("[name="+name+"]"), text)
}

func (tab) choose(value string) chromedp.Action[chromedp.Void] {
	return chromedp.Click(chromedp.CSS("input[value=" + value + "]"))
}

// press clicks the page's link or button that has this text.
func (tab) press(label string) chromedp.Action[chromedp.Void] {
	return chromedp.Click(fmt.Sprintf(`//main//*[self::a or self::button][normalize-space()=%q]`, label))
}

func evaluate[T any](b tab, format string, args ...any) T {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...)))
	require.NoError(b.t, err)
	return result
}

// await returns once a script's condition holds.
func (b tab) await(condition string) {
	b.t.Helper()
	rig.Await(b.t, condition, func() bool { return evaluate[bool](b, "%s", condition) })
}

// texts returns what each element that matches shows, with single spaces.
func (b tab) texts(selector string) []string {
	b.t.Helper()
	texts := evaluate[[]string](b, `[...document.querySelectorAll(%q)].map(e => e.innerText)`, selector)
	for i, text := range texts {
		texts[i] = strings.Join(strings.Fields(text), " ")
	}
	return texts
}

func (b tab) text(selector string) string {
	b.t.Helper()
	return strings.Join(b.texts(selector), " ")
}
