package api

import (
	"net/http"

	"daybook/domain"
)

// handler answers for the holder of a key, or returns an error to be answered as a problem.
type handler func(w http.ResponseWriter, r *http.Request, key domain.Key) error

// These stand for the role on routes that take no API key.
const (
	public domain.Role = "anyone"
	signed domain.Role = "anyone with a valid signature"
)

type route struct {
	method, path string
	role         domain.Role
	handle       handler
}

// commandRoute is a command, which can be sent by itself or in a batch.
type commandRoute struct {
	path string
	role domain.Role
	run  runner
}

func (s *server) commandRoutes() []commandRoute {
	ledger := s.Ledger
	routes := []commandRoute{
		{"/v1/payments", domain.RoleWrite, command(ledger.Create)},
		{"/v1/transfers", domain.RoleWrite, onAccount[domain.Transfer](ledger)},
		{"/v1/payments/{id}/captures", domain.RoleWrite, change[domain.PaymentID, domain.Capture](ledger)},
		{"/v1/payments/{id}/refunds", domain.RoleWrite, change[domain.PaymentID, domain.Refund](ledger)},
		{"/v1/payments/{id}/voids", domain.RoleWrite, change[domain.PaymentID, domain.Void](ledger)},
		{"/v1/payments/{id}/disputes", domain.RoleWrite, change[domain.PaymentID, domain.RecordDispute](ledger)},
		{"/v1/holds", domain.RoleWrite, onAccount[domain.Hold](ledger)},
		{"/v1/holds/{id}/captures", domain.RoleWrite, change[domain.HoldID, domain.CaptureHold](ledger)},
		{"/v1/holds/{id}/voids", domain.RoleWrite, change[domain.HoldID, domain.VoidHold](ledger)},
		{"/v1/payouts", domain.RoleWrite, onAccount[domain.Payout](ledger)},
		{"/v1/accounts", domain.RoleWrite, onAccount[domain.OpenAccount](ledger)},
		{"/v1/accounts/{name}/changes", domain.RoleAdmin, changeAccount(ledger)},
		{"/v1/adjustments", domain.RoleAdmin, command(ledger.Adjust)},
		{"/v1/operations/{id}/reversals", domain.RoleWrite, commandOn(ledger.Reverse)},
		{"/v1/operations/{id}/resolutions", domain.RoleAdmin, commandOn(ledger.Resolve)},
		{"/v1/operations/{id}/observations", domain.RoleAdmin, commandOn(ledger.Observe)},
		{"/v1/discrepancies/{id}/resolutions", domain.RoleAdmin, commandOn(ledger.ResolveDiscrepancy)},
		{"/v1/webhook-endpoints", domain.RoleAdmin, command(ledger.CreateEndpoint)},
		{"/v1/webhook-endpoints/{id}/changes", domain.RoleAdmin, onEndpoint[domain.ChangeEndpoint](ledger)},
		{"/v1/webhook-endpoints/{id}/rotations", domain.RoleAdmin, onEndpoint[domain.RotateSecret](ledger)},
		{"/v1/webhook-endpoints/{id}/deletions", domain.RoleAdmin, onEndpoint[domain.DeleteEndpoint](ledger)},
		{"/v1/webhook-endpoints/{id}/replays", domain.RoleAdmin, commandOn(ledger.ReplayFailures)},
		{"/v1/webhook-deliveries/{id}/replays", domain.RoleAdmin, commandOn(ledger.ReplayDelivery)},
	}
	for i := range routes {
		routes[i].run = s.paced(s.counted(routes[i].run))
	}
	return routes
}

// routes are tried in order, so the busiest come first.
func (s *server) routes() []route {
	read := func(path string, handle handler) route { return route{http.MethodGet, path, domain.RoleRead, handle} }
	routes := []route{read("/v1/balances", query(s.listBalances))}
	for _, c := range s.commandRoutes() {
		routes = append(routes, route{http.MethodPost, c.path, c.role, c.run.serve})
	}
	return append(append(routes, s.auditRoutes()...),
		route{http.MethodPost, "/v1/batch", domain.RoleWrite, newBatches(s).serve},
		route{http.MethodPost, importPath, domain.RoleWrite, newImports(s).serve},
		route{http.MethodPost, "/v1/processors/{tenant}/{name}/webhook", signed, s.receiveWebhook},
		read("/v1/payments", query(s.listPayments)),
		read("/v1/payments/{id}", byID(s.Reader.Payment)),
		read("/v1/payments/{id}/events", listTimeline[domain.PaymentID](s.Reader)),
		read("/v1/operations", query(s.listOperations)),
		read("/v1/operations/{id}", byID(s.operation)),
		read("/v1/accounts", query(s.listAccounts)),
		read("/v1/accounts/{name}", query(s.getAccount)),
		read("/v1/accounts/{name}/entries", query(s.getStatement)),
		read("/v1/transfers", s.listDebits(domain.OperationTransfer)),
		read("/v1/transfers/{id}", getDebit[domain.TransferID](s.Reader)),
		read("/v1/holds", s.listDebits(domain.OperationHold)),
		read("/v1/holds/{id}", getDebit[domain.HoldID](s.Reader)),
		read("/v1/holds/{id}/events", listTimeline[domain.HoldID](s.Reader)),
		read("/v1/payouts", s.listDebits(domain.OperationPayout)),
		read("/v1/payouts/{id}", getDebit[domain.PayoutID](s.Reader)),
		read("/v1/payouts/{id}/events", listTimeline[domain.PayoutID](s.Reader)),
		read("/v1/disputes", query(s.listDisputes)),
		read("/v1/disputes/{id}", byID(s.Reader.Dispute)),
		read("/v1/discrepancies", query(s.listDiscrepancies)),
		read("/v1/discrepancies/{id}", byID(s.Reader.Discrepancy)),
		read("/v1/settlements", query(s.listSettlements)),
		read("/v1/settlements/lines", query(s.listLines)),
		read("/v1/entries", query(s.listEntries)),
		read("/v1/reports/trial-balance", query(s.getTrialBalance)),
		read("/v1/reports/daily", query(s.listDays)),
		read("/v1/reports/journal", s.exportJournal),
		read("/v1/search", query(s.search)),
		read("/v1/events", query(s.listEvents)),
		read("/v1/webhook-endpoints", query(s.listEndpoints)),
		read("/v1/webhook-endpoints/{id}", byID(s.Reader.Endpoint)),
		read("/v1/webhook-deliveries", query(s.listDeliveries)),
		read("/v1/webhook-deliveries/{id}", byID(s.Reader.Delivery)),
		route{http.MethodGet, "/healthz", public, live},
		route{http.MethodGet, "/readyz", public, s.ready},
		route{http.MethodGet, "/openapi.yaml", public, describe},
	)
}
