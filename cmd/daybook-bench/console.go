package main

import (
	"net/http"
	"slices"
)

const signInPath = "/console/sign-in"

// consoleVisits come last, when the tour has an ID of every kind.
var consoleVisits = slices.Concat(
	[]visit{{path: signInPath, body: "key={apiKey}", header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}, label: "and the overview"}},
	gets(`
		/console/ /console/search?q=invoice-7 /console/audit
		/console/payments /console/payments?status=refunded /console/payments/{payment} /console/operations /console/operations/{op}
		/console/transfers /console/transfers/{trf} /console/holds /console/holds/{hld} /console/payouts /console/payouts/{pot} /console/disputes
		/console/balances /console/accounts /console/accounts/main /console/journal /console/daily /console/trial-balance
		/console/settlements /console/settlements/lines /console/discrepancies /console/discrepancies/{dcy}
		/console/deliveries /console/deliveries/{whd}`),
)
