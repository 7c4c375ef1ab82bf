package commands_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands"
	"daybook/domain"
)

func (n node) access() *commands.Access { return commands.NewAccess(hooked{Store: n.store}, n.now) }

func TestATenantsNameIsTakenOnce(t *testing.T) {
	t.Parallel()
	access := newNode(t).access()
	_, err := access.Tenant(t.Context(), "acme")
	require.ErrorIs(t, err, commands.ErrNoSuchTenant)
	created, err := access.CreateTenant(t.Context(), "operator", "acme")
	require.NoError(t, err)
	_, err = access.CreateTenant(t.Context(), "operator", "acme")
	require.ErrorIs(t, err, commands.ErrTenantExists)
	found, err := access.Tenant(t.Context(), "acme")
	require.NoError(t, err)
	assert.Equal(t, created, found)

	for _, name := range []domain.TenantName{"", "a.b", "*", "a b", "acme\n"} {
		_, err = access.CreateTenant(t.Context(), "operator", name)
		assert.ErrorAs(t, err, new(*domain.InvalidError), name)
	}
}

func TestAKeysLife(t *testing.T) {
	t.Parallel()
	n, secret := newNode(t), commands.NewKeySecret()
	operator, server := n.access(), n.access()
	issue := func(role domain.Role) {
		require.NoError(t, operator.IssueKey(t.Context(), "operator", tenant, secret, domain.KeyCreated{Name: "till", Role: role}))
	}
	_, err := server.Authenticate(t.Context(), secret)
	require.ErrorIs(t, err, commands.ErrNoSuchKey)

	issue(domain.RoleRead)
	issue(domain.RoleAdmin)
	key, err := server.Authenticate(t.Context(), secret)
	require.NoError(t, err, "a new key works at once")
	assert.Equal(t, domain.Key{ID: secret.ID(), Tenant: tenant, Name: "till", Role: domain.RoleRead, CreatedAt: n.now()}, key)

	require.NoError(t, operator.RevokeKey(t.Context(), "operator", key))
	require.NoError(t, operator.RevokeKey(t.Context(), "operator", key))
	issue(domain.RoleRead)
	n.advance(time.Second)
	_, err = server.Authenticate(t.Context(), secret)
	assert.ErrorIs(t, err, commands.ErrNoSuchKey, "a revoked key stops within a second, for good")
}

func TestInvalidKeysAreNotIssued(t *testing.T) {
	t.Parallel()
	access := newNode(t).access()
	for _, key := range []domain.KeyCreated{
		{Name: "till", Role: "owner"}, {Role: "read"}, {Name: "system", Role: "read"}, {Name: "a\x00", Role: "read"},
	} {
		assert.ErrorAs(t, access.IssueKey(t.Context(), "operator", tenant, commands.NewKeySecret(), key), new(*domain.InvalidError), key)
	}
}
