package console_test

import (
	"bytes"
	"fmt"
	"html"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/eventstore/database"
	"daybook/test/rig"
)

func TestOverHTTP(t *testing.T) {
	t.Parallel()
	in := rig.Install(t, rig.Postgres)
	s := site{in, in.Start(t)}
	for name, test := range map[string]func(*testing.T, site, rig.Tenant){
		"the cookie": checkCookie, "signing in": checkSigningIn, "signing out": checkSigningOut, "another node": checkAnotherNode, "refunds": checkRefunds,
		"who may act": checkWhoMayAct, "bad files": checkBadFiles, "lists": checkLists, "search": checkSearch,
		"the overview": checkOverview, "empty pages": checkEmptyPages,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, s, in.NewTenant(t))
		})
	}
}

func checkCookie(t *testing.T, s site, tenant rig.Tenant) {
	u := visitor(t, s.node)
	u.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	form := url.Values{"key": {string(tenant.Key)}}
	cookie, err := http.ParseSetCookie(u.post("/console/sign-in", form).header.Get("Set-Cookie"))
	require.NoError(t, err)
	assert.True(t, cookie.HttpOnly)
	assert.Equal(t, http.SameSiteLaxMode, cookie.SameSite)
	assert.Equal(t, "/console/", cookie.Path)
	assert.NotContains(t, cookie.Value, string(tenant.Key)[4:])

	page := u.get("/console/payments")
	assert.Equal(t, http.StatusOK, page.status)
	assert.Regexp(t, "^req_", page.header.Get("X-Request-Id"))
	assert.Equal(t, "no-store", page.header.Get("Cache-Control"))
	assert.Contains(t, page.header.Get("Content-Security-Policy"), "default-src 'none'")
	assert.Contains(t, page.header.Get("Content-Security-Policy"), "frame-ancestors 'none'")
	assert.Equal(t, http.StatusUnauthorized, u.send(http.MethodGet, "/v1/payments", http.Header{"Cookie": {cookie.Name + "=" + cookie.Value}}, "").status)

	u.post("/console/sign-out", nil)
	assert.Equal(t, http.StatusSeeOther, u.get("/console/payments").status)
	assert.Contains(t, u.post("/console/sign-in", form, "X-Forwarded-Proto: https").header.Get("Set-Cookie"), "; Secure")
}

func checkSigningIn(t *testing.T, s site, tenant rig.Tenant) {
	u := visitor(t, s.node)
	assert.Equal(t, "/console/sign-in", u.get("/").url.Path)
	next := u.get("/console/payments?status=captured").url.Query().Get("next")

	unknown := "dbk_" + strings.Repeat("0", 48)
	refused := u.post("/console/sign-in", url.Values{"key": {unknown}, "next": {next}})
	assert.Contains(t, refused.text(), "unknown or revoked")
	assert.NotContains(t, refused.body, unknown)

	key := s.NewKey(t, tenant, domain.RoleRead, "leaver")
	assert.Equal(t, "/console/payments?status=captured", u.post("/console/sign-in", url.Values{"key": {string(key)}, "next": {next}}).url.RequestURI())
	s.Run(t, "keys", "revoke", "--tenant", tenant.Name, key.ID().String())
	rig.Await(t, "the session to end", func() bool { return u.get("/console/").url.Path == "/console/sign-in" })
}

func checkSigningOut(t *testing.T, s site, tenant rig.Tenant) {
	u, colleague := signedIn(t, s.node, tenant.Key), signedIn(t, s.node, s.NewKey(t, tenant, domain.RoleRead, "colleague"))
	home := u.get("/console/").url
	cookies := u.http.Jar.Cookies(home)
	copied := func() *user {
		other := visitor(t, s.node)
		other.http.Jar.SetCookies(home, cookies)
		return other
	}
	isIn := func(u *user) bool { return u.get("/console/payments").url.Path == "/console/payments" }
	require.True(t, isIn(copied()))

	assert.Equal(t, "/console/sign-in", u.post("/console/sign-out", nil).url.Path)
	assert.False(t, isIn(copied()))
	assert.True(t, isIn(colleague))

	u = signedIn(t, s.node, tenant.Key)
	assert.False(t, isIn(copied()), "signing in again revives nothing")
	copied().post("/console/sign-out", nil)
	assert.True(t, isIn(u), "a session that is over ends no other")
}

func checkAnotherNode(t *testing.T, s site, tenant rig.Tenant) {
	u := signedIn(t, s.node, tenant.Key)
	u.base = "http://" + s.Start(t, "--rate-limit=1").Addr
	assert.Contains(t, u.get("/console/payments").text(), "No payments yet")
	rig.Await(t, "the rate limit", func() bool { return u.get("/console/payments").status == http.StatusTooManyRequests })
}

func checkRefunds(t *testing.T, s site, tenant rig.Tenant) {
	shop, u := s.node.Client(t, tenant.Key), signedIn(t, s.node, tenant.Key)
	id := shop.Must(rig.Sale("order", 1000)).Payment.ID
	path := paymentPage(id) + "/refund"
	blank := u.get(path)
	assert.NotContains(t, blank.text(), "further refund")
	key := blank.key()
	refund := func(amount, reason string) answer {
		return u.post(path, url.Values{"key": {key}, "amount": {amount}, "reason": {reason}})
	}

	invalid := refund("1,50", "Broken <lid>")
	assert.Equal(t, http.StatusBadRequest, invalid.status)
	assert.Contains(t, invalid.text(), "Amount must be written like 1234.50")
	assert.Contains(t, invalid.body, `value="1,50"`)
	assert.Contains(t, invalid.text(), "Broken <lid>")
	assert.Equal(t, key, invalid.key())
	assert.Contains(t, refund("1.50", " ").text(), "Reason is required.")

	card := refund("1.50", "To 4242 4242 4242 4242")
	assert.Equal(t, http.StatusBadRequest, card.status)
	assert.NotContains(t, card.body, "4242 4242")

	refused := refund("10.01", "Broken")
	assert.Contains(t, refused.text(), "Refused. 10.01 USD is more than is left to refund.")
	require.NotEqual(t, key, refused.key(), "a stored refusal has used the key up")
	assert.NotContains(t, refused.text(), "further refund")

	key = refused.key()
	for _, again := range []bool{false, true} {
		done := refund("1.5", "Broken")
		assert.Equal(t, paymentPage(id), done.url.Path)
		assert.Contains(t, done.text(), "Refund of 1.50 USD succeeded.")
		assert.Equal(t, again, strings.Contains(done.text(), "This form had been sent before"))
	}
	assert.Regexp(t, `further refund.* 1\.50 USD Succeeded \d+ s ago`, u.get(path).text(), "Back makes a new form")
	changed := refund("2.00", "Broken")
	assert.Contains(t, changed.text(), "This form was already sent with other values")
	assert.Equal(t, key, changed.key())
	assert.Equal(t, domain.Amount(150), shop.Payment(id).Refunded)
}

func checkWhoMayAct(t *testing.T, s site, tenant rig.Tenant) {
	shop := s.node.Client(t, tenant.Key)
	sale := shop.Must(rig.Sale("order", 1000))
	refund, operation := paymentPage(sale.Payment.ID)+"/refund", "/console/operations/"+sale.Operation.ID.String()
	form := url.Values{"key": {"k"}, "amount": {"1"}, "reason": {"why not"}, "outcome": {"failed"}, "postings": {"none"}}
	reader := signedIn(t, s.node, s.NewKey(t, tenant, domain.RoleRead, "reader"))
	writer := signedIn(t, s.node, s.NewKey(t, tenant, domain.RoleWrite, "writer"))
	stranger := signedIn(t, s.node, s.NewTenant(t).Key)
	before := len(shop.Events(""))

	for _, path := range []string{operation + "/observe", operation + "/resolve", "/console/discrepancies/any/resolve", "/console/deliveries/any/replay"} {
		assert.Equal(t, http.StatusForbidden, reader.post(path, form).status, path)
		assert.Equal(t, http.StatusForbidden, writer.post(path, form).status, path)
	}
	assert.Equal(t, http.StatusForbidden, reader.post(refund, form).status)
	assert.Equal(t, http.StatusForbidden, reader.upload("type,date,currency,gross\nfee,2027-01-05,USD,-1.00\n").status)
	assert.Equal(t, http.StatusForbidden, writer.post(refund, form, "Sec-Fetch-Site: same-site").status)
	assert.Equal(t, http.StatusOK, writer.get(refund+"?"+form.Encode()).status)
	assert.Contains(t, visitor(t, s.node).post(refund, form).text(), "what you just sent was not done")
	assert.Equal(t, http.StatusNotFound, stranger.post(refund, form).status)
	assert.Equal(t, http.StatusNotFound, stranger.get(paymentPage(sale.Payment.ID)).status)
	assert.Len(t, shop.Events(""), before)
}

func (u *user) upload(file string) answer {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	require.NoError(u.t, form.WriteField("processor", "external"))
	require.NoError(u.t, form.WriteField("mode", "import"))
	part, err := form.CreateFormFile("file", "file.csv")
	require.NoError(u.t, err)
	fmt.Fprint(part, file)
	require.NoError(u.t, form.Close())
	return u.send(http.MethodPost, "/console/settlements/upload", http.Header{"Content-Type": {form.FormDataContentType()}}, body.String())
}

func checkBadFiles(t *testing.T, s site, tenant rig.Tenant) {
	u := signedIn(t, s.node, tenant.Key)
	refused := u.upload("type,date,currency,gross\nfee,2027-01-05,USD,lots\n")
	assert.Equal(t, http.StatusBadRequest, refused.status)
	assert.Contains(t, refused.text(), "is not an amount")
	assert.Contains(t, refused.body, `value="external"`)

	imported := u.upload("type,date,currency,gross\nfee,2027-01-05,USD,-1.00\n")
	assert.Contains(t, imported.text(), "Booked 1 −1.00")
	assert.Equal(t, http.StatusNotFound, signedIn(t, s.node, s.NewTenant(t).Key).get(imported.url.RequestURI()).status)
}

func checkSearch(t *testing.T, s site, tenant rig.Tenant) {
	shop, u := s.node.Client(t, tenant.Key), signedIn(t, s.node, tenant.Key)
	file := "id,type,date,reference,currency,gross\nl_1,payment,2027-01-05,ch_1,USD,7.00\n"
	u.upload(file)
	assert.Contains(t, u.get("/console/search?q=l_1").text(), "Settlement line 7.00 USD Discrepant l_1")

	sale := domain.CreatePayment{Amount: 700, Currency: "USD", Processor: "external", Reference: "shared", ProcessorReference: "ch_1"}
	id := shop.Must(rig.Create("order", sale)).Payment.ID
	assert.Contains(t, u.upload(file).text(), "have now been found: 1")
	assert.Contains(t, u.get("/console/search?q="+id.String()).text(), "Payment settled by external")

	refund := shop.Must(rig.Refund("shared", id, 100)).Operation
	several := u.get("/console/search?q=shared")
	assert.Contains(t, several.text(), "Refund 1.00 USD Succeeded "+refund.ID.String()+" Idempotency key")
	assert.Contains(t, several.text(), "Payment 7.00 USD Partially refunded "+id.String()+" Reference")
	assert.Equal(t, http.StatusNotFound, signedIn(t, s.node, s.NewTenant(t).Key).get("/console/operations/"+refund.ID.String()).status)
}

var nextPage = regexp.MustCompile(`rel="next" href="([^"]+)"`)

func checkLists(t *testing.T, s site, tenant rig.Tenant) {
	shop, u := s.node.Client(t, tenant.Key), signedIn(t, s.node, tenant.Key)
	sales := []rig.Request{rig.Create("euros", domain.CreatePayment{Amount: 1, Currency: "EUR", Processor: "external"})}
	for i := range 60 {
		sales = append(sales, rig.Sale(fmt.Sprint(i), 2000))
	}
	shop.Batch(sales...)

	first := u.get("/console/payments?status=&currency=usd&from=2020-01-01&to=")
	second := u.get(html.UnescapeString(nextPage.FindStringSubmatch(first.body)[1]))
	assert.Equal(t, 50, strings.Count(first.text(), "20.00 USD"))
	assert.Equal(t, 10, strings.Count(second.text(), "20.00 USD"))
	assert.NotContains(t, first.text()+second.text(), "EUR")
	assert.NotRegexp(t, nextPage, second.body)

	invalid := u.get("/console/payments?currency=dollars")
	assert.Equal(t, http.StatusBadRequest, invalid.status)
	assert.Contains(t, invalid.text(), "Currency must be an ISO 4217 code")
	assert.Contains(t, invalid.body, `value="dollars"`)
	assert.Contains(t, u.get("/console/daily?tz=Mars").text(), "The time zone must be the IANA name")

	assert.Contains(t, u.get("/console/trial-balance").text(), "USD Balanced 1,200.00 USD 1,200.00 USD")
	assert.Contains(t, u.get("/console/accounts/main?currency=USD").text(), "Closing balance 1,200.00 USD")
	csv := u.get("/console/accounts/main?currency=USD&format=csv")
	assert.Equal(t, "attachment; filename=main.csv", csv.header.Get("Content-Disposition"))
	assert.Equal(t, u.send(http.MethodGet, "/v1/accounts/main/entries?currency=USD",
		http.Header{"Authorization": {"Bearer " + string(tenant.Key)}, "Accept": {"text/csv"}}, "").body, csv.body)
	assert.Equal(t, http.StatusNotFound, u.get("/console/accounts/nobody?format=csv").status)
}

func checkOverview(t *testing.T, s site, tenant rig.Tenant) {
	shop, u := s.node.Client(t, tenant.Key), signedIn(t, s.node, tenant.Key)
	id := shop.Must(rig.Sale("order", 1000)).Payment.ID
	shop.Must(rig.Sale("order", 1000))
	shop.Must(rig.Sale("order", 1000))
	shop.Send(rig.Sale("order", 2000))
	shop.Must(rig.Refund("return", id, 250))
	shop.Must(rig.Create("dinars", domain.CreatePayment{Amount: 1500, Currency: "KWD", Processor: "external"}))

	for _, span := range []string{"", "24h", "7d", "30d", "90d"} {
		assert.Contains(t, u.get("/console/?currency=KWD&range="+span).body, "Captured over time, 1.500\u00a0KWD in all", span)
		dollars := u.get("/console/?currency=USD&range=" + span).body
		assert.Contains(t, dollars, "Captured over time, 10.00\u00a0USD in all", span)
		assert.Contains(t, dollars, "Refunded over time, 2.50\u00a0USD in all", span)
	}
	text := u.get("/console/").text()
	assert.Regexp(t, `Each (\d+ )?seconds? from`, text)
	assert.Contains(t, text, "Account KWD USD main 1.500 7.50")
	assert.Contains(t, text, "Answered from the first 2 Key conflicts A used key, another request 1")
}

func TestTheOverviewShowsThatTheReadModelsAreBehind(t *testing.T) {
	t.Parallel()
	in := rig.Install(t, rig.Postgres)
	node, tenant := in.Start(t), in.NewTenant(t)
	shop, u := node.Client(t, tenant.Key), signedIn(t, node, tenant.Key)
	shop.Must(rig.Sale("seen", 1000))
	assert.NotContains(t, u.get("/console/").text(), outOfDate)

	holdReadModels(t, in)
	shop.Must(rig.Sale("unseen", 1000))
	text := u.sendOnce(http.MethodGet, "/console/", http.Header{}, "").text()
	assert.Contains(t, text, outOfDate)
	assert.Contains(t, text, "Read models 1 behind")
	assert.Contains(t, text, "main 10.00")
}

// holdReadModels keeps their lock until the test ends. It stays busy, or a node would take it for frozen.
func holdReadModels(t *testing.T, in *rig.Installation) {
	conn, err := pgx.Connect(t.Context(), in.DatabaseURL)
	require.NoError(t, err)
	_, err = conn.Exec(t.Context(), "SELECT pg_advisory_lock($1)", int64(database.ReadModelLock))
	require.NoError(t, err)
	var busy sync.WaitGroup
	busy.Go(func() { _, _ = conn.Exec(t.Context(), "SELECT pg_sleep($1)", rig.Patience.Seconds()) })
	t.Cleanup(func() { busy.Wait(); _ = conn.Close(t.Context()) })
}

func checkEmptyPages(t *testing.T, s site, tenant rig.Tenant) {
	pages := signedIn(t, s.node, tenant.Key).crawl()
	assert.Contains(t, pages["/console/"].text(), "No money moved in this range")
	assert.Contains(t, pages["/console/discrepancies"].text(), "No discrepancies")
	assert.Contains(t, pages["/console/audit"].text(), "Events 2 Root hash")
}
