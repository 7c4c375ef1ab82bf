package e2e_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/cmd/daybook/api"
	"daybook/domain"
	"daybook/projections"
	"daybook/queries"
	"daybook/test/rig"
)

func TestQueries(t *testing.T) {
	scenarios{
		"every filter":                          everyFilter,
		"every list in pages of any size":       everyListInPages,
		"paging while payments arrive":          pagingWhilePaymentsArrive,
		"bad parameters":                        badParameters,
		"a query reflects the command before":   queriesAreFresh,
		"a tenant reads nothing of another one": tenantsAreIsolated,
		"the service routes need no key":        serviceRoutes,
	}.run(t)
}

// trade makes three payments, in which each operation has an amount of its own to be known by.
func trade(s shop) (sale, partial, voided domain.Payment) {
	sale = s.Must(rig.Create("a", domain.CreatePayment{
		Amount: 1000, Reference: "order-a", ProcessorReference: "ch_a", Metadata: domain.Metadata{"cart": "1", "gift": ""},
	})).Payment
	partial = s.Must(rig.Create("b", domain.CreatePayment{
		Amount: 2000, Currency: "EUR", Capture: domain.CaptureManual, Reference: "order-b", Metadata: domain.Metadata{"cart": "1"},
	})).Payment
	s.Must(rig.Capture("b", partial.ID, 200))
	s.Must(rig.Refund("return", sale.ID, 100))
	s.Send(rig.Refund("too much", sale.ID, 999))
	voided = s.Must(rig.Authorize("c", 3000)).Payment
	s.Must(rig.Void("cancel", voided.ID))
	return sale, partial, voided
}

func everyFilter(t *testing.T, s shop) {
	sale, partial, voided := trade(s)
	at := func(p domain.Payment) string {
		return url.QueryEscape(p.CreatedAt.In(time.FixedZone("", 2*60*60)).Format(time.RFC3339Nano))
	}
	type item struct {
		Amount int `json:"amount"`
	}
	for path, amounts := range map[string][]int{
		"/v1/payments":                                          {3000, 2000, 1000},
		"/v1/payments?status=partially_captured":                {2000},
		"/v1/payments?status=declined":                          nil,
		"/v1/payments?reference=order-a":                        {1000},
		"/v1/payments?reference=order":                          nil,
		"/v1/payments?currency=eur":                             {2000},
		"/v1/payments?account=main":                             {3000, 2000, 1000},
		"/v1/payments?account=other":                            nil,
		"/v1/payments?metadata[cart]=1":                         {2000, 1000},
		"/v1/payments?metadata[cart]=1&metadata[gift]=":         {1000},
		"/v1/payments?metadata[cart]=1&currency=USD":            {1000},
		"/v1/payments?from=" + at(partial):                      {3000, 2000},
		"/v1/payments?to=" + at(partial):                        {1000},
		"/v1/payments?from=0000-01-01T00:00:00Z":                {3000, 2000, 1000},
		"/v1/payments?to=0001-01-01T00:00:00Z":                  nil,
		"/v1/operations":                                        {3000, 3000, 999, 100, 200, 2000, 1000},
		"/v1/operations?status=refused":                         {999},
		"/v1/operations?type=refund":                            {999, 100},
		"/v1/operations?type=refund&status=succeeded":           {100},
		"/v1/operations?payment_id=" + sale.ID.String():         {999, 100, 1000},
		"/v1/operations?processor_reference=ch_a":               {1000},
		"/v1/operations?idempotency_key=b":                      {200, 2000},
		"/v1/operations?idempotency_key=too+much":               {999},
		"/v1/operations?idempotency_key=unused":                 nil,
		"/v1/entries":                                           {1000, 200, 100},
		"/v1/entries?account=main&currency=usd":                 {1000, 100},
		"/v1/entries?account=other":                             nil,
		"/v1/entries?from=" + at(partial) + "&to=" + at(voided): {200, 100},
		"/v1/entries?to=" + at(sale):                            nil,
	} {
		assert.Equal(t, amounts, pluck(rig.List[item](s.Client, path), func(i item) int { return i.Amount }), path)
	}

	for filter, rows := range map[string][]string{
		"negative=false":    {"main 200", "main 900", "processor:external 200", "processor:external 900"},
		"negative=true":     nil,
		"account=main":      {"main 200", "main 900"},
		"account=processor": nil,
		"prefix=processor:": {"processor:external 200", "processor:external 900"},
		"prefix=%25":        nil,
		"currency=eur":      {"main 200", "processor:external 200"},
	} {
		assert.Equal(t, rows, pluck(s.Balances(filter), func(b queries.Balance) string { return fmt.Sprint(b.Account, " ", &b.Balance.Int) }), filter)
	}

	assert.Equal(t, []domain.EventType{"payment.captured", "payment.captured"}, typesOf(s.Events("type=payment.captured")))
	assert.Equal(t, s.Events("")[2:], s.Events("actor=admin"), "all but the tenant and its key")
}

func everyListInPages(t *testing.T, s shop) {
	sale, _, _ := trade(s)
	for _, path := range []string{"/v1/payments", "/v1/operations", "/v1/entries", "/v1/balances", "/v1/events", rig.PaymentPath(sale.ID) + "/events"} {
		whole := rig.List[jsontext.Value](s.Client, path)
		for limit := 1; limit <= len(whole); limit++ {
			limited := fmt.Sprint(path, "?limit=", limit)
			first := rig.Read[queries.List[jsontext.Value]](s.Client, limited)
			assert.Len(t, first.Data, limit, limited)
			assert.Equal(t, limit < len(whole), first.Next != nil, limited)
			assert.Equal(t, whole, rig.List[jsontext.Value](s.Client, limited), limited)
		}
	}
	assert.Equal(t, s.Operations("type=refund"), s.Operations("type=refund&limit=1"))
}

func pagingWhilePaymentsArrive(t *testing.T, s shop) {
	s.Race(numbered("order", queries.DefaultLimit+1, func(key string) rig.Request { return rig.Sale(key, 1) })...)
	payments, events := s.Payments(""), s.Events("")
	first := rig.Read[queries.List[domain.Payment]](s.Client, "/v1/payments")
	require.Len(t, first.Data, queries.DefaultLimit)

	late := s.Must(rig.Sale("late", 1)).Payment
	assert.Equal(t, payments, slices.Concat(first.Data, s.Payments("cursor="+string(*first.Next))))
	assert.Equal(t, timeline(s, late.ID), s.Events("cursor="+events[len(events)-1].ID.String()))
}

func badParameters(t *testing.T, s shop) {
	sale, partial, _ := trade(s)
	var cases []badRequest
	for field, paths := range map[string][]string{
		"limit":           {"/v1/payments?limit=0", "/v1/events?limit=1001", "/v1/entries?limit=ten", rig.PaymentPath(sale.ID) + "?limit=1"},
		"status":          {"/v1/payments?status=paid", "/v1/operations?status=captured", "/v1/payments?status=voided&status=captured"},
		"type":            {"/v1/operations?type=gift", "/v1/events?type=payment"},
		"reference":       {"/v1/payments?reference=", "/v1/payments?reference=%00", "/v1/payments?reference=%ff"},
		"ref":             {"/v1/payments?ref=order-a"},
		"metadata":        {"/v1/payments?metadata=1"},
		"metadata[cart]":  {"/v1/payments?metadata[cart]=%00"},
		"currency":        {"/v1/balances?currency=dollars"},
		"negative":        {"/v1/balances?negative=1"},
		"from":            {"/v1/entries?from=yesterday", "/v1/payments?from=2027-01-01T00:00:00+01:00"},
		"payment_id":      {"/v1/operations?payment_id=1", "/v1/operations?payment_id=" + domain.PaymentID{}.String()},
		"idempotency_key": {"/v1/operations?idempotency_key=%09"},
		"consistency":     {"/v1/balances?consistency=strong"},
		"query":           {"/v1/payments?reference=%zz"},
		"cursor": {
			"/v1/payments?cursor=1", "/v1/balances?cursor=AA", "/v1/entries?cursor=.0", "/v1/events?cursor=" + domain.EventID{}.String(),
			rig.PaymentPath(sale.ID) + "/events?cursor=" + domain.EventID(partial.ID).String(),
		},
	} {
		for _, path := range paths {
			cases = append(cases, badRequest{field, rig.Get(path)})
		}
	}
	assertInvalid(t, s, cases)
}

func queriesAreFresh(t *testing.T, s shop) {
	for i, sale := range numbered("order", 30, func(key string) rig.Request { return rig.Sale(key, 1) }) {
		payment := s.Must(sale).Payment
		require.EqualValues(t, i+1, s.Balance("main"))
		require.Equal(t, payment, s.Payment(payment.ID))
	}
}

func tenantsAreIsolated(t *testing.T, s shop) {
	sale, _, _ := trade(s)
	other := s.neighbour(t)
	for _, request := range []rig.Request{
		rig.Get(rig.PaymentPath(sale.ID)),
		rig.Get(rig.PaymentPath(sale.ID) + "/events"),
		rig.Get("/v1/operations/" + domain.OperationID(sale.ID).String()),
		rig.Capture("b", sale.ID, 1),
		rig.Refund("return", sale.ID, 100),
		rig.Void("cancel", sale.ID),
	} {
		requireProblem(t, other.Send(request), http.StatusNotFound, "not_found")
	}
	assert.Empty(t, other.Operations("payment_id="+sale.ID.String()))
	for _, path := range []string{"/v1/payments", "/v1/operations", "/v1/events"} {
		assertInvalid(t, other, []badRequest{{"cursor", rig.Get(path + "?cursor=" + domain.EventID(sale.ID).String())}})
	}

	lists := []string{
		"/v1/payments", "/v1/payments?reference=order-a", "/v1/payments?metadata[cart]=1",
		"/v1/operations", "/v1/operations?idempotency_key=a", "/v1/operations?processor_reference=ch_a",
		"/v1/entries", "/v1/entries?account=main", "/v1/balances", "/v1/balances?consistency=eventual", "/v1/events?actor=admin",
	}
	readAll := func(s shop) [][]jsontext.Value {
		return pluck(lists, func(path string) []jsontext.Value { return rig.List[jsontext.Value](s.Client, path) })
	}
	assert.Empty(t, slices.Concat(readAll(other)...))

	before := readAll(s)
	trade(other)
	other.CheckBooks()
	other.CheckStream(s.in.NATSURL)
	assert.Equal(t, before, readAll(s))
}

func serviceRoutes(t *testing.T, s shop) {
	stranger := s.node.Client(t, "")
	assert.JSONEq(t, `{"status": "ok"}`, stranger.Must(rig.Get("/healthz")).Body)
	assert.Equal(t, string(api.Spec), stranger.Must(rig.Get("/openapi.yaml")).Body)
	assert.Contains(t, rig.Read[api.Readiness](stranger, "/readyz").ReadModelLag, projections.Balances)
}
