package commands

import (
	"context"

	"daybook/domain"
)

// Deliveries is the record of outbound webhooks.
type Deliveries interface {
	// CheckDelivery fails unless the tenant has the delivery.
	CheckDelivery(ctx context.Context, tenant domain.TenantID, id domain.DeliveryID) error
}

// ReplayDelivery records the wish to send one delivery again.
func (l *Ledger) ReplayDelivery(ctx context.Context, intent Intent, id domain.DeliveryID, request domain.ReplayDelivery) (Result, error) {
	request.Delivery = id
	return l.requestReplay(ctx, intent, id.Endpoint, request, func() error { return l.config.Deliveries.CheckDelivery(ctx, intent.Tenant, id) })
}

// ReplayFailures records the wish to send an endpoint's failed deliveries again.
func (l *Ledger) ReplayFailures(ctx context.Context, intent Intent, id domain.EndpointID, request domain.ReplayFailures) (Result, error) {
	request.Endpoint = id
	return l.requestReplay(ctx, intent, id, request, func() error { return nil })
}

// requestReplay answers a known key before it checks anything, since deliveries are pruned and endpoints deleted.
func (l *Ledger) requestReplay(ctx context.Context, intent Intent, id domain.EndpointID, request domain.Request, check func() error) (Result, error) {
	j, err := l.accept(ctx, intent, [16]byte{}, request)
	if err != nil {
		return Result{}, err
	}
	if err := l.recall(ctx, j); err != nil || !j.unsettled() {
		return j.outcome(err)
	}
	if endpoint, err := l.endpoint(ctx, intent.Tenant, id); err != nil {
		return Result{}, err
	} else if endpoint.Status == domain.Deleted {
		return Result{}, domain.ErrNotFound
	}
	if err := check(); err != nil {
		return Result{}, err
	}
	j.subject, j.command = j.id.Subject(), request
	return l.run(ctx, j)
}
