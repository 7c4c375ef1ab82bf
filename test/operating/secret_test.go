package operating_test

import (
	"crypto/rand"
	"math"
	"net/http"
	"net/url"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/eventstore/vault"
	"daybook/test/netfault"
	"daybook/test/rig"
)

func TestSecretIsRotatedUnderTraffic(t *testing.T) {
	t.Parallel()
	old := rig.Install(t, rig.Postgres)
	both, renewed := *old, *old
	renewed.Secret = rand.Text() + rand.Text()
	both.Env = []string{"DAYBOOK_NEW_SECRET=" + renewed.Secret}
	ready, forgotten, tenant := both.Start(t, rig.AllowLoopback), old.Start(t, "--no-dispatch"), old.NewTenant(t)
	addSandbox(t, old, tenant, ready)
	shop := ready.Client(t, tenant.Key)
	receiver, verifierKey := shop.Subscribe("payment.captured"), shop.Must(rig.Get("/v1/audit/key")).Body

	assert.Contains(t, old.Fail(t, "secret", "rotate"), "set DAYBOOK_NEW_SECRET")
	requireObjection(t, both, forgotten)
	old.Run(t, "keys", "list", "--tenant", tenant.Name)

	forgotten.Signal(t, syscall.SIGSTOP)
	rotation, sales := both.Spawn(t, "secret", "rotate"), 0
	rig.Await(t, "the rotation", func() bool {
		require.Contains(t, []int{http.StatusCreated, http.StatusAccepted}, shop.Send(sale(rand.Text(), "tok_1")).Status)
		sales++
		return rotation.Exited()
	})
	require.Zero(t, rotation.Wait(t))
	forgotten.Signal(t, syscall.SIGCONT)
	assert.Positive(t, forgotten.Wait(t), "a node that slept through it stops")
	assert.Contains(t, forgotten.Stderr(), "DAYBOOK_SECRET is not the secret")
	assert.Contains(t, old.Fail(t, "keys", "list", "--tenant", tenant.Name), "DAYBOOK_SECRET is not the secret")

	ready.Stop(t)
	shop = renewed.Start(t, rig.AllowLoopback).Client(t, tenant.Key)
	pay(t, shop, sale("after", "tok_1"))
	assert.Equal(t, verifierKey, shop.Must(rig.Get("/v1/audit/key")).Body)
	for _, call := range receiver.Await(t, sales+1) {
		assert.True(t, call.SignedWith(receiver.Secret))
	}
	rig.Await(t, "every sale to be booked", func() bool { return shop.Balance("main") == domain.Amount(1000*(sales+1)) })
}

// requireObjection has a node call a rotation off. A stall could use up the
// notice, so the statement that ends it is held back until the node has acted.
func requireObjection(t *testing.T, in rig.Installation, objector *rig.Node) {
	t.Helper()
	db, err := pgx.Connect(t.Context(), in.DatabaseURL)
	require.NoError(t, err)
	defer db.Close(t.Context())

	var proxy *netfault.Proxy
	proxy, in.DatabaseURL = netfault.Postgres(t, in.DatabaseURL)
	activating, resume := proxy.Stall([]byte("SET active = true"), math.MaxInt)
	began, rotation := time.Now(), in.Spawn(t, "secret", "rotate")
	rig.Await(t, "the notice to end", func() bool {
		select {
		case <-activating:
			return true
		default:
			return false
		}
	})
	assert.GreaterOrEqual(t, time.Since(began), vault.Notice)

	objector.AwaitLog(t, "calling off a rotation")
	rig.Await(t, "the new key to be withdrawn", func() (withdrawn bool) {
		require.NoError(t, db.QueryRow(t.Context(), "SELECT bool_and(active) FROM daybook.vault_keys").Scan(&withdrawn))
		return withdrawn
	})
	resume()
	assert.Positive(t, rotation.Wait(t))
	assert.Contains(t, rotation.Stderr(), "a running node lacks the new secret")
}

func TestPrivateSecretIsRotatedBesideItsServer(t *testing.T) {
	t.Parallel()
	in := rig.Private(t)
	node := in.Start(t, "--sandbox", "--nats-listen", "127.0.0.1:0")
	key, before := domain.KeySecret(node.ReadData(t, "demo.key")), node.ReadData(t, "secret")
	password := func() string {
		address, err := url.Parse(node.ReadData(t, "nats.url"))
		require.NoError(t, err)
		return address.User.String()
	}
	subscribers := password()

	in.Run(t, "secret", "rotate")

	after := node.ReadData(t, "secret")
	assert.NotEqual(t, before, after)
	assert.NoFileExists(t, node.DataPath("secret.new"))
	pay(t, node.Client(t, key), sale("same server", "tok_1"))

	// This is how a crash just before the end leaves the files.
	require.NoError(t, os.Rename(node.DataPath("secret"), node.DataPath("secret.new")))
	require.NoError(t, os.WriteFile(node.DataPath("secret"), []byte(before), 0o600))
	node = node.Restart(t)
	pay(t, node.Client(t, key), sale("next server", "tok_1"))
	assert.Equal(t, subscribers, password())
	in.Run(t, "secret", "rotate")
	assert.Equal(t, after, node.ReadData(t, "secret"))

	// The variable takes the file's place.
	stale, moved := rig.Installation{Dir: in.Dir, Secret: before}, rig.Installation{Dir: in.Dir, Secret: after}
	assert.Contains(t, stale.Fail(t, "keys", "list", "--tenant", "demo"), "DAYBOOK_SECRET is not the secret that seals this database; unset it")
	require.NoError(t, os.Remove(node.DataPath("secret")))
	moved.Run(t, "keys", "list", "--tenant", "demo")
	assert.NoFileExists(t, node.DataPath("secret"))

	// The subscribers' password owes nothing to the secret.
	require.NoError(t, os.WriteFile(node.DataPath("secret"), []byte(after), 0o600))
	require.NoError(t, os.Remove(node.DataPath("nats.password")))
	node = node.Restart(t)
	assert.NotEqual(t, subscribers, password())
	node.Stop(t)
}
