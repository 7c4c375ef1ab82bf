package rig

import (
	"crypto/rand"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/test/esdbtest"
	"daybook/test/testdb"
)

// Store is where an installation keeps its log.
type Store string

// The stores.
const (
	Postgres     Store = "postgres"
	EventStoreDB Store = "esdb"
)

// Installation is the settings that one ledger's processes share. A process takes them as they are when
// it starts, so a changed copy gives a single node a proxy, another secret or another NATS.
type Installation struct {
	// DatabaseURL is empty for a private PostgreSQL.
	DatabaseURL string
	// EventStoreURL is empty on the PostgreSQL store.
	EventStoreURL string
	// NATSURL is empty for an embedded NATS.
	NATSURL string
	Secret  string
	// Dir is the working directory. If it is empty, each process gets a new one.
	Dir string
	// Env holds further variables, as NAME=value.
	Env []string
}

// Install returns an empty ledger that lasts as long as the test.
func Install(t testing.TB, store Store) *Installation {
	t.Helper()
	in := &Installation{DatabaseURL: testdb.URL(t), Secret: rand.Text() + rand.Text()}
	if store == EventStoreDB {
		in.EventStoreURL = esdbtest.URL(t)
	}
	return in
}

// EachStore marks the test as parallel, and runs it on an empty ledger in each store.
func EachStore(t *testing.T, test func(*testing.T, *Installation)) {
	t.Parallel()
	for _, store := range []Store{Postgres, EventStoreDB} {
		t.Run(string(store), func(t *testing.T) {
			t.Parallel()
			test(t, Install(t, store))
		})
	}
}

// environment leaves out whatever Daybook settings the developer's shell holds.
func (in *Installation) environment() []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "DAYBOOK_") })
	for name, value := range map[string]string{
		"DAYBOOK_DATABASE_URL":   in.DatabaseURL,
		"DAYBOOK_EVENTSTORE_URL": in.EventStoreURL,
		"DAYBOOK_NATS_URL":       in.NATSURL,
		"DAYBOOK_SECRET":         in.Secret,
		"GORACE":                 "atexit_sleep_ms=0",
	} {
		if value != "" {
			env = append(env, name+"="+value)
		}
	}
	return append(env, in.Env...)
}

// Run runs a command that must succeed, and returns its standard output, trimmed.
func (in *Installation) Run(t testing.TB, args ...string) string {
	t.Helper()
	p := in.Spawn(t, args...)
	require.Zero(t, p.Wait(t), "the exit code of daybook %v:\n%s", args, p.Stderr())
	return strings.TrimSpace(p.Stdout())
}

// Fail runs a command that must fail, and returns its standard error.
func (in *Installation) Fail(t testing.TB, args ...string) string {
	t.Helper()
	p := in.Spawn(t, args...)
	require.Positive(t, p.Wait(t), "the exit code of daybook %v", args)
	return p.Stderr()
}

// Tenant is a tenant's name and its first admin key.
type Tenant struct {
	Name string
	Key  domain.KeySecret
}

// NewTenant creates a tenant with a name of its own.
func (in *Installation) NewTenant(t testing.TB) Tenant {
	t.Helper()
	name := "shop-" + strings.ToLower(rand.Text()[:10])
	return Tenant{Name: name, Key: domain.KeySecret(in.Run(t, "tenants", "create", name))}
}

// NewKey gives the tenant another key, which acts under the given name.
func (in *Installation) NewKey(t testing.TB, tenant Tenant, role domain.Role, name string) domain.KeySecret {
	t.Helper()
	return domain.KeySecret(in.Run(t, "keys", "create", "--tenant", tenant.Name, "--role", string(role), "--name", name))
}
