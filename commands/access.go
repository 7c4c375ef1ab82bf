package commands

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	lru "github.com/hashicorp/golang-lru/v2"

	"daybook/domain"
	"daybook/eventstore"
)

const (
	// keyTrust is how long a key is honoured before the log is asked again.
	keyTrust    = 500 * time.Millisecond
	trustedKeys = 10_000
)

// What can be wrong with a tenant or a key.
var (
	ErrTenantExists = errors.New("a tenant of that name exists")
	ErrNoSuchTenant = errors.New("no such tenant")
	ErrNoSuchKey    = errors.New("no such API key")
)

// Access manages tenants and API keys. It reads them from the log, not from a read
// model, so a new key works at once and a revoked one stops however far projections lag.
type Access struct {
	journal journal
	now     func() time.Time
	trusted *lru.Cache[domain.KeyID, trustedKey]
	tenants *lru.Cache[domain.TenantName, domain.TenantID]
}

type trustedKey struct {
	domain.Key
	until time.Time
}

// NewAccess returns an Access that stamps events with the given clock.
func NewAccess(store eventstore.Store, now func() time.Time) *Access {
	return &Access{
		journal: journal{store}, now: now,
		trusted: newCache[domain.KeyID, trustedKey](trustedKeys), tenants: newCache[domain.TenantName, domain.TenantID](trustedKeys),
	}
}

// NewKeySecret draws an API key.
func NewKeySecret() domain.KeySecret {
	var random [24]byte
	_, _ = rand.Read(random[:]) // never fails
	return domain.KeySecretOf(random)
}

// CreateTenant takes the name and gives it a random ID.
func (a *Access) CreateTenant(ctx context.Context, actor domain.Actor, name domain.TenantName) (domain.TenantID, error) {
	if err := name.Validate(); err != nil {
		return domain.TenantID{}, err
	}
	id := domain.TenantID(uuid.New())
	err := a.journal.record(ctx, domain.Header{ID: domain.EventID(id), Tenant: id, Subject: name.Subject(), Actor: actor}, a.now(), &domain.TenantCreated{Name: name})
	if errors.Is(err, eventstore.ErrConflict) {
		return domain.TenantID{}, fmt.Errorf("%w: %s", ErrTenantExists, name)
	}
	return id, err
}

// Tenant returns the ID that goes with a name.
func (a *Access) Tenant(ctx context.Context, name domain.TenantName) (domain.TenantID, error) {
	if id, known := a.tenants.Get(name); known {
		return id, nil
	}
	for event, err := range a.journal.read(ctx, name.Subject(), 0) {
		if err == nil {
			a.tenants.Add(name, event.Tenant)
		}
		return event.Tenant, err
	}
	return domain.TenantID{}, fmt.Errorf("%w: %s", ErrNoSuchTenant, name)
}

// IssueKey makes the secret a key of the tenant. A secret that was ever issued stays as it is.
func (a *Access) IssueKey(ctx context.Context, actor domain.Actor, tenant domain.TenantID, secret domain.KeySecret, key domain.KeyCreated) error {
	if err := key.Validate(); err != nil {
		return err
	}
	id := secret.ID()
	err := a.journal.record(ctx, domain.Header{ID: domain.EventID(id), Tenant: tenant, Subject: id.Subject(), Actor: actor}, a.now(), &key)
	if _, issued := errors.AsType[*eventstore.DuplicateError](err); issued {
		return nil
	}
	return err
}

// RevokeKey ends a key, on every node within a second. Revoking it again changes nothing.
func (a *Access) RevokeKey(ctx context.Context, actor domain.Actor, key domain.Key) error {
	header := domain.Header{ID: domain.EventID(uuid.New()), Tenant: key.Tenant, Subject: key.ID.Subject(), Revision: 1, Actor: actor}
	if err := a.journal.record(ctx, header, a.now(), &domain.KeyRevoked{}); !errors.Is(err, eventstore.ErrConflict) {
		return err
	}
	return nil // already revoked
}

// Note puts in the tenant's log an administrative act whose effect is outside it. Call it just before the act
// takes effect: a crash may then leave a record of an act that has to be repeated, but never an act with no record.
func (a *Access) Note(ctx context.Context, actor domain.Actor, tenant domain.TenantID, act domain.Fact) error {
	id := domain.EventID(uuid.New())
	if err := a.journal.record(ctx, domain.Header{ID: id, Tenant: tenant, Subject: domain.AdminSubject(id), Actor: actor}, a.now(), act); err != nil {
		return fmt.Errorf("nothing was done, because its %s event was not confirmed: %w", act.Type(), err)
	}
	return nil
}

// Key returns a key, active or revoked, as the log has it now.
func (a *Access) Key(ctx context.Context, id domain.KeyID) (domain.Key, error) {
	var key domain.Key
	for event, err := range a.journal.read(ctx, id.Subject(), 0) {
		if err != nil {
			return domain.Key{}, err
		}
		key = key.Evolve(event)
	}
	if key.CreatedAt.IsZero() {
		return domain.Key{}, ErrNoSuchKey
	}
	return key, nil
}

// Authenticate returns the active key that has this secret, or ErrNoSuchKey.
func (a *Access) Authenticate(ctx context.Context, secret domain.KeySecret) (domain.Key, error) {
	id, asked := secret.ID(), a.now()
	if trusted, ok := a.trusted.Get(id); ok && asked.Before(trusted.until) {
		return trusted.Key, nil
	}
	ctx, cancel := context.WithTimeout(ctx, roundTimeout)
	defer cancel()
	key, err := a.Key(ctx, id)
	if err != nil {
		return domain.Key{}, err
	}
	if !key.Active() {
		return domain.Key{}, ErrNoSuchKey
	}
	a.trusted.Add(id, trustedKey{Key: key, until: asked.Add(keyTrust)})
	return key, nil
}
