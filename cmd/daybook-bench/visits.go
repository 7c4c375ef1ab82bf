package main

import (
	"net/http"
	"slices"
)

const (
	reasonBody = `{"reason":"timing"}`
	debitBody  = `{"from":"wallet:1","to":"wallet:2","amount":100,"currency":"USD"}`
)

var (
	asCSV   = http.Header{"Accept": {"text/csv"}}
	withCSV = http.Header{"Content-Type": {"text/csv"}}
)

// historyVisits aim at the middle of the history, which is as far as can be from both its ends.
var historyVisits = gets(`
	/healthz /readyz /openapi.yaml
	/v1/balances /v1/balances?as_of={time} /v1/balances?account=main&as_of={time} /v1/balances?negative=true /v1/balances?prefix=wallet:9
	/v1/reports/trial-balance /v1/reports/trial-balance?as_of={time}&basis=effective /v1/reports/daily?tz=Asia/Kathmandu
	/v1/payments /v1/payments?cursor={event} /v1/payments?to={time} /v1/payments?from={time}
	/v1/payments?status=authorized /v1/payments?status=refunded /v1/payments?status=captured&cursor={event}
	/v1/payments?currency=KWD /v1/payments?currency=JPY /v1/payments?currency=USD&to={time}
	/v1/payments?account=seller /v1/payments?account=main&currency=KWD /v1/payments?reference=invoice-7
	/v1/payments?metadata[campaign]=spring /v1/payments?metadata[campaign]=none&to={time}
	/v1/payments/{payment} /v1/payments/{payment}/events
	/v1/operations /v1/operations?type=authorize /v1/operations?type=refund /v1/operations?status=unknown /v1/operations?needs_operator=true
	/v1/operations?settled=true /v1/operations?settled=false /v1/operations?idempotency_key={key} /v1/operations?processor_reference=none
	/v1/operations?payment_id={payment} /v1/operations/{op}
	/v1/accounts /v1/accounts?prefix=wallet:9 /v1/accounts?frozen=true /v1/accounts/main
	/v1/transfers?account=wallet:7 /v1/transfers?account=main /v1/transfers?status=failed /v1/transfers?currency=JPY /v1/transfers?to={time}
	/v1/transfers?reference=order-7 /v1/transfers?metadata[campaign]=spring /v1/transfers /v1/transfers/{trf}
	/v1/holds?account=wallet:7 /v1/holds?status=voided /v1/holds?currency=JPY /v1/holds /v1/holds/{hld} /v1/holds/{hld}/events
	/v1/payouts?account=wallet:7 /v1/payouts?status=failed /v1/payouts?currency=JPY /v1/payouts /v1/payouts/{pot} /v1/payouts/{pot}/events
	/v1/entries /v1/entries?cursor={event}.0 /v1/entries?from={time} /v1/entries?account=seller /v1/entries?currency=KWD
	/v1/entries?payment_id={payment} /v1/entries?operation_id={op}
	/v1/accounts/main/entries /v1/accounts/main/entries?from={time} /v1/accounts/main/entries?currency=KWD
	/v1/accounts/seller/entries /v1/accounts/wallet:7/entries /v1/accounts/processor:external/entries?cursor={event}.0
	/v1/events /v1/events?cursor={event} /v1/events?type=payment.authorized /v1/events?actor=nobody
	/v1/search?q={payment} /v1/search?q={key} /v1/search?q=invoice-7 /v1/search?q=nothing
	/v1/audit/key /v1/audit/checkpoint /v1/audit/proofs/inclusion?event={event} /v1/audit/proofs/consistency?from={half}`)

var exportVisits = []visit{
	{path: "/v1/payments", header: asCSV, label: "as CSV"},
	{path: "/v1/operations", header: asCSV, label: "as CSV"},
	{path: "/v1/transfers", header: asCSV, label: "as CSV"},
	{path: "/v1/entries", header: asCSV, label: "as CSV"},
	{path: "/v1/accounts/main/entries", header: asCSV, label: "as CSV"},
	{path: "/v1/balances", header: asCSV, label: "as CSV"},
	{path: "/v1/reports/journal", label: "for hledger"},
	{path: "/v1/audit/export"},
}

var moneyVisits = slices.Concat([]visit{
	{path: "/v1/payments", body: saleBody},
	{path: "/v1/batch", body: `{"commands":[{"idempotency_key":"in-a-batch","path":"/v1/payments","body":` + saleBody + `}]}`},
	{path: "/v1/payments", body: manualBody, setUp: true},
	{path: "/v1/payments/{pay}/captures", body: `{"amount":500}`},
	{path: "/v1/payments/{pay}/voids", body: `{}`},
	{path: "/v1/payments/{payment}/refunds", body: `{"amount":100}`},
	{path: "/v1/operations/{op}/reversals", body: reasonBody},
	{path: "/v1/payments/{payment}/disputes", body: `{"reference":"dp_1","status":"open","currency":"USD","movements":[{"id":"m_1","amount":-100}]}`},

	{path: "/v1/accounts", body: `{"name":"newcomer"}`},
	{path: "/v1/accounts/main/changes", body: `{"overdraft":{"USD":100}}`},
	{path: "/v1/adjustments", body: `{"reason":"timing","postings":[{"debit":"bank:bench","credit":"main","amount":1,"currency":"USD"}]}`},
	{path: "/v1/transfers", body: `{"from":"main","to":"newcomer","amount":100,"currency":"USD"}`, label: "out of main"},
	{path: "/v1/transfers", body: debitBody},
	{path: "/v1/payouts", body: `{"account":"main","amount":100,"currency":"USD","processor":"external"}`},
	{path: "/v1/holds", body: debitBody},
	{path: "/v1/holds/{hld}/captures", body: `{"amount":50}`},
	{path: "/v1/holds/{hld}/voids", body: `{}`},

	{path: "/v1/payments", body: `{"amount":1000,"currency":"USD","processor":"` + muteProcessor + `","payment_method":"tok_bench"}`, setUp: true},
	{path: "/v1/operations/{op}/observations", body: reasonBody},
	{path: "/v1/operations?status=unknown", setUp: true},
	{path: "/v1/operations/{op}/resolutions", body: `{"outcome":"failed","reason":"timing"}`},
}, gets(`/v1/disputes?status=lost /v1/disputes /v1/disputes/{dsp}`))

var settlementVisits = slices.Concat(
	[]visit{{path: "/v1/settlements?processor=external", body: "{settlement}", header: withCSV, label: "with a line for one payment in 100"}},
	gets(`/v1/settlements /v1/settlements/lines /v1/settlements/lines?batch=none /v1/settlements/lines?kind=refund
		/v1/discrepancies?payment_id={payment} /v1/discrepancies /v1/discrepancies?status=open&processor=external /v1/discrepancies/{dcy}`),
	[]visit{{path: "/v1/discrepancies/{dcy}/resolutions", body: reasonBody}},
)

var webhookVisits = slices.Concat(
	[]visit{
		{path: "/v1/webhook-endpoints", body: `{"url":"{receiver}","types":["payment.captured"]}`},
		{path: "/v1/payments", body: saleBody, setUp: true},
		{path: "/v1/webhook-deliveries", await: "whd"},
	},
	gets(`/v1/webhook-deliveries/{whd} /v1/webhook-endpoints /v1/webhook-endpoints/{whe}`),
	[]visit{
		{path: "/v1/webhook-deliveries/{whd}/replays", body: reasonBody},
		{path: "/v1/webhook-endpoints/{whe}/replays", body: `{"from":"{time}","to":"2100-01-01T00:00:00Z","reason":"timing"}`},
		{path: "/v1/webhook-endpoints/{whe}/changes", body: `{"disabled":true}`},
		{path: "/v1/webhook-endpoints/{whe}/rotations", body: `{}`},
		{path: "/v1/webhook-endpoints/{whe}/deletions", body: `{}`},
	},
)
