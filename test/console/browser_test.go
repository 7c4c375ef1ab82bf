package console_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/projections/webhooks"
	"daybook/test/rig"
)

func sandboxSale(key, behaviour string) rig.Request {
	return rig.Create(key, domain.CreatePayment{Amount: 123_450, Currency: "USD", Processor: "sandbox", PaymentMethod: behaviour})
}

// The subtests take turns in one tab, and each signs in anew.
func TestInChromium(t *testing.T) {
	t.Parallel()
	in := rig.Private(t)
	s := site{in, in.Start(t, "--sandbox", rig.AllowLoopback, "--recovery-delay=10ms", "--recovery-budget=2", "--webhook-retries=1ms")}
	admin, browser := domain.KeySecret(s.node.ReadData(t, "demo.key")), startChromium(t)

	t.Run("finds a payment by its key, and tells its story", func(t *testing.T) {
		shop := s.node.Client(t, admin)
		receiver := shop.Subscribe("payment.captured")
		payment := shop.Race(sandboxSale("order 1", "lose_reply"))[0].Payment
		shop.AwaitDeliveries(receiver, webhooks.Succeeded, 1)
		b := signIn(browser, t, s, admin)

		b.load(b.fill("q", " order 1 "), chromedp.KeyEvent("\r"))
		assert.Equal(t, "1,234.50 USD Captured", b.text("h1"))
		assert.Contains(t, b.text(".facts"), payment.ID.String())
		assert.Equal(t, []string{"Sale of 1,234.50 USD accepted", "Sale sent to sandbox", "Outcome unknown", "Captured 1,234.50 USD"}, b.texts(".timeline h3"))
		last := b.text(".timeline li:last-child")
		assert.Contains(t, last, "Asked again, the processor confirmed it for 1,234.50 USD.")
		assert.Contains(t, last, "processor:sandbox main 1,234.50 USD")
		assert.Contains(t, last, "Webhook delivered")
	})

	t.Run("resolves an unknown outcome once, with a double click", func(t *testing.T) {
		shop := s.node.Client(t, admin)
		sale := shop.Send(sandboxSale("order-2", "unknowable,lose_request"))
		rig.Await(t, "the operator's queue", func() bool { return shop.Operation(sale.Operation.ID).NeedsOperator })
		slow, sent := slowLine(t, s)
		b := signIn(browser, t, slow, admin)

		b.load(chromedp.Click(chromedp.CSS(".attention li:first-child a")))
		b.load(chromedp.Click(chromedp.CSS(`a[title="` + sale.Operation.ID.String() + `"]`)))
		b.load(b.press("Ask again"))
		b.load(b.fill("reason", "It has been a while"), b.press("Ask now"))
		assert.Contains(t, b.text("[role=status]"), "Observation recorded.")
		b.load(b.press("Resolve"))
		b.do(b.choose("failed"), b.fill("reason", "Not in the processor's records"))
		// A script does the clicking, since the protocol holds back input while a page is loading.
		// A click can cancel one that is slow to leave, so it goes on, ever more slowly, until the page is gone.
		evaluate[int](b, `{ const click = wait => { document.querySelector("button.primary").click(); setTimeout(click, wait, 2 * wait) }; setTimeout(click, 0, 500) }`)
		rig.Await(t, "the second click", func() bool { return sent.Load() >= 2 })
		b.do(chromedp.WaitVisible(chromedp.CSS("[role=status]")))
		b.await(`document.readyState == "complete"`)

		assert.Equal(t, "Sale of 1,234.50 USD Failed", b.text("h1"))
		assert.Contains(t, b.text("[role=status]"), "Resolution recorded.")
		resolutions := shop.Operations("type=resolution")
		require.Len(t, resolutions, 1)
		assert.Equal(t, "Not in the processor's records", resolutions[0].Reason)
		assert.Equal(t, domain.Actor("demo"), resolutions[0].Actor)

		b.open(paymentPage(sale.Payment.ID))
		assert.Contains(t, b.text(".timeline"), "On an operator's word. Not in the processor's records By demo")
	})

	t.Run("tries a settlement file, imports it, and resolves what disagrees", func(t *testing.T) {
		tenant := s.NewTenant(t)
		shop := s.node.Client(t, tenant.Key)
		payment := shop.Must(rig.Sale("order-3", 10_000)).Payment
		file := filepath.Join(t.TempDir(), "january.csv")
		require.NoError(t, os.WriteFile(file, []byte("id,type,date,operation_id,currency,gross,fee\n"+
			"l1,payment,2027-01-05,"+payment.ID.String()+",USD,100.00,0.59\nl2,payment,2027-01-05,,USD,7.00,0\n"), 0o600))
		b := signIn(browser, t, s, tenant.Key)
		attach := chromedp.SetUploadFiles(chromedp.CSS("[name=file]"), []string{file})
		lines := []string{"Matched 1 99.41", "Booked 0 0.00", "Already imported 0 0.00", "Discrepancies 1 7.00"}

		b.open("/console/settlements/upload")
		b.load(b.fill("processor", "external"), attach, b.press("Upload"))
		assert.Equal(t, "Dry run: nothing was stored", b.text("#summary"))
		assert.Equal(t, lines, b.texts("tbody tr"))
		assert.Empty(t, shop.Discrepancies(""))

		b.load(b.choose("import"), attach, b.press("Upload"))
		b.load(chromedp.Reload())
		assert.Equal(t, "File imported", b.text("h1"))
		assert.Equal(t, lines, b.texts("tbody tr"))

		b.load(b.press("Review discrepancies"))
		b.load(b.press("Missing in ledger"))
		b.load(b.press("Resolve"))
		b.load(b.choose("proposed"), b.fill("reason", "Paid at the counter"), b.press("Resolve"))
		assert.Equal(t, "Missing in ledger Resolved", b.text("h1"))
		assert.Equal(t, domain.Amount(10_700), shop.Balance(domain.MainAccount))

		b.open(paymentPage(payment.ID))
		assert.Contains(t, b.text(".timeline li:last-child"), "Gross 100.00 USD, fee 0.59 USD, net 99.41 USD")
	})

	t.Run("replays a webhook", func(t *testing.T) {
		tenant := s.NewTenant(t)
		shop := s.node.Client(t, tenant.Key)
		receiver := shop.Subscribe("payment.captured")
		receiver.Answer(rig.Status(http.StatusInternalServerError))
		shop.Must(rig.Sale("order-4", 100))
		shop.AwaitDeliveries(receiver, webhooks.Failed, 1)
		receiver.Answer(rig.Status(http.StatusOK))
		b := signIn(browser, t, s, tenant.Key)

		b.load(chromedp.Click(chromedp.CSS(".attention li:last-child a")))
		b.load(b.press("payment.captured"))
		b.load(b.press("Replay"))
		b.load(b.fill("reason", "The receiver is mended"), b.press("Replay"))
		shop.AwaitDeliveries(receiver, webhooks.Succeeded, 1)
		b.load(chromedp.Reload())
		assert.Equal(t, "payment.captured Succeeded", b.text("h1"))
		assert.Equal(t, []string{"HTTP 500", "HTTP 500", "HTTP 200"}, b.texts("tbody .badge"))
	})

	t.Run("shows markup as text, and offers a read key no action", func(t *testing.T) {
		const markup = `"><img src=x onerror="document.title='run'"><script>document.title='run'</script>`
		tenant := s.NewTenant(t)
		payment := s.node.Client(t, tenant.Key).Must(rig.Create("order-5", domain.CreatePayment{
			Amount: 500, Currency: "JPY", Processor: "external", Reference: markup, Description: markup, Metadata: domain.Metadata{"<i>key</i>": markup},
		})).Payment
		b := signIn(browser, t, s, s.NewKey(t, tenant, domain.RoleRead, "<i>reader</i>"))

		for _, path := range []string{"/console/payments?reference=" + url.QueryEscape(markup), "/console/search?q=x" + url.QueryEscape(markup), paymentPage(payment.ID)} {
			b.open(path)
			assert.Contains(t, b.text("main"), markup, path)
			assert.Empty(t, b.texts("main img, script, i"), path)
		}
		assert.Equal(t, "500 JPY Captured", b.text("h1"))
		assert.Contains(t, b.texts("dt"), "<i>key</i>")
		assert.Empty(t, b.texts("main .button"))
		assert.Equal(t, http.StatusForbidden, b.open(paymentPage(payment.ID)+"/refund"))
		assert.Empty(t, evaluate[string](b, "document.cookie"))
	})

	t.Run("works by keyboard, and fits a phone", func(t *testing.T) {
		b := signIn(browser, t, s, admin)
		b.do(chromedp.KeyEvent("\t"))
		assert.Equal(t, "Skip to the page", b.text(":focus"))
		b.do(chromedp.KeyEvent("\r"))
		b.await(`document.activeElement.id == "main"`)

		b.do(chromedp.EmulateViewport(360, 740))
		for _, path := range []string{"", "payments", "search?q=order+1", "settlements/upload", "audit"} {
			b.open("/console/" + path)
			assert.LessOrEqual(t, evaluate[int](b, "document.documentElement.scrollWidth"), 360, path)
			assert.Zero(t, evaluate[int](b, `[...document.querySelectorAll("input:not([type=hidden]), select")].filter(e => !e.labels.length && !e.ariaLabel).length`), path)
		}
	})
}

// slowLine is the site behind a proxy that lets the first resolution through and keeps back
// its answer, so that the form is still there for a second click. It counts those that are sent.
func slowLine(t *testing.T, s site) (site, *atomic.Int32) {
	var sent atomic.Int32
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.node.Addr})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/resolve") && sent.Add(1) == 1 {
			proxy.ServeHTTP(httptest.NewRecorder(), r)
			<-r.Context().Done()
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	s.node = &rig.Node{Addr: server.Listener.Addr().String()}
	return s, &sent
}
