package fanout

import (
	"context"
	"fmt"

	lru "github.com/hashicorp/golang-lru/v2"

	"daybook/domain"
	"daybook/eventstore"
)

const (
	subjectPrefix = "daybook."
	knownSubjects = 100_000
)

// subjects gives each event its subject, daybook.<tenant>.<type>. It takes tenants'
// names from the log, so the relay does not depend on any read model.
type subjects struct {
	store eventstore.Store
	known *lru.Cache[domain.Address, string]
}

func newSubjects(store eventstore.Store) *subjects {
	known, _ := lru.New[domain.Address, string](knownSubjects) // fails only for a size below 1
	return &subjects{store: store, known: known}
}

func (s *subjects) of(ctx context.Context, record eventstore.Record) (string, error) {
	address, err := addressOf(record)
	if err != nil {
		return "", fmt.Errorf("read event %s: %w", record.ID, err)
	}
	if subject, ok := s.known.Get(address); ok {
		return subject, nil
	}
	name, err := s.tenantName(ctx, address.Tenant)
	if err != nil {
		return "", fmt.Errorf("name the tenant of event %s: %w", record.ID, err)
	}
	subject := subjectPrefix + string(name) + "." + string(address.Type)
	s.known.Add(address, subject)
	return subject, nil
}

func addressOf(record eventstore.Record) (domain.Address, error) {
	if written, ok := record.Source.(*domain.Event); ok {
		return domain.Address{Type: written.Fact.Type(), Tenant: written.Tenant}, nil
	}
	return domain.DecodeAddress(record.Data)
}

func (s *subjects) tenantName(ctx context.Context, tenant domain.TenantID) (domain.TenantName, error) {
	record, err := s.store.Get(ctx, eventstore.ID(tenant))
	if err != nil {
		return "", err
	}
	event, err := domain.Decode(record.Data)
	if err != nil {
		return "", err
	}
	created, ok := event.Fact.(*domain.TenantCreated)
	if !ok {
		return "", fmt.Errorf("%s is not a tenant", tenant)
	}
	return created.Name, nil
}
