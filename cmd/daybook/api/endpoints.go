package api

import (
	"context"

	"daybook/commands"
	"daybook/domain"
	"daybook/projections/webhooks"
	"daybook/queries"
)

func onEndpoint[R domain.EndpointRequest](ledger *commands.Ledger) runner {
	return commandOn(func(ctx context.Context, intent commands.Intent, id domain.EndpointID, request R) (commands.Result, error) {
		return ledger.OnEndpoint(ctx, intent, id, request)
	})
}

func (s *server) listEndpoints(q question) reading[queries.List[domain.Endpoint]] {
	return list(q, oneOf(q.parameters, "status", domain.EndpointStatuses...), s.Reader.Endpoints)
}

func (s *server) listDeliveries(q question) reading[queries.List[queries.Delivery]] {
	return list(q, queries.DeliveryFilter{
		Endpoint: filterID[domain.EndpointID](q.parameters, "endpoint_id"),
		Event:    filterID[domain.EventID](q.parameters, "event_id"),
		Status:   oneOf(q.parameters, "status", webhooks.Statuses...),
		Occurred: q.period(),
	}, s.Reader.Deliveries)
}
