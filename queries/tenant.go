package queries

import (
	"context"

	"daybook/domain"
)

// TenantName reads the tenant's first event from the log, and so never waits.
func (r *Reader) TenantName(ctx context.Context, tenant domain.TenantID) (domain.TenantName, error) {
	record, err := r.event(ctx, View{Tenant: tenant}, domain.EventID(tenant))
	if err != nil {
		return "", err
	}
	event, err := domain.Decode(record.Data)
	if err != nil {
		return "", err
	}
	if created, ok := event.Fact.(*domain.TenantCreated); ok {
		return created.Name, nil
	}
	return "", ErrNotFound
}
