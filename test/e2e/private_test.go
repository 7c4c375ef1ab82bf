package e2e_test

import (
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/test/rig"
)

// The steps follow one another, as they would for a new user, and because a first start is slow.
func TestPrivateInstallation(t *testing.T) {
	t.Parallel()
	in := rig.Private(t)
	node := in.Start(t, "--nats-listen", "127.0.0.1:0")
	demo := shop{in: in, tenant: rig.Tenant{Name: "demo", Key: domain.KeySecret(node.ReadData(t, "demo.key"))}}.on(t, node)
	step := func(name string, run func(*testing.T, shop)) {
		if !t.Run(name, func(t *testing.T) { run(t, demo.on(t, node)) }) {
			t.FailNow()
		}
	}

	step("only the owner can read the secrets", secretsArePrivate)
	step("the printed line pays once", printedLinePaysOnce)
	step("subscribers need credentials and cannot publish events", subscribersAreRestricted)
	step("a second server is refused", func(t *testing.T, s shop) {
		assert.Contains(t, in.Fail(t, strings.Fields(serve)...), "another server is already running on daybook-data")
		s.CheckBooks()
	})
	step("administration works beside the server", func(t *testing.T, s shop) {
		s.neighbour(t).Must(rig.Sale("order", 1))
		in.Run(t, "rebuild", "balances")
		s.CheckBooks()
	})

	node = node.Restart(t)
	step("all is there after kill -9", func(t *testing.T, s shop) {
		assert.EqualValues(t, s.tenant.Key, node.ReadData(t, "demo.key"))
		assert.True(t, s.Must(rig.Sale("first-payment", 1000)).Replayed)
		s.CheckStream(node.ReadData(t, "nats.url"))
		s.CheckBooks()
	})
	step("PostgreSQL stops with the server", func(t *testing.T, _ shop) {
		node.Stop(t)
		_, err := pgx.Connect(t.Context(), node.ReadData(t, "database.url"))
		require.ErrorIs(t, err, fs.ErrNotExist)
	})

	successor := in.NewKey(t, demo.tenant, domain.RoleAdmin, "successor")
	in.Run(t, "keys", "revoke", string(demo.tenant.Key))
	node = node.Restart(t)
	step("administration works without a server", func(t *testing.T, s shop) {
		requireProblem(t, s.Send(rig.Get("/v1/balances")), http.StatusUnauthorized, "unauthorized")
		assert.Empty(t, node.Stdout(), "no line is offered that would not work")
		node.Client(t, successor).CheckBooks()
	})
	node.Stop(t)
	step("a lost secret is named by its file", func(t *testing.T, _ shop) {
		require.NoError(t, os.Remove(node.DataPath("secret")))
		assert.Contains(t, in.Fail(t, strings.Fields(serve)...), "daybook-data/secret is not the secret")
	})
}

func secretsArePrivate(t *testing.T, s shop) {
	for name, mode := range map[string]fs.FileMode{".": 0o700, "demo.key": 0o600, "secret": 0o600, "nats.url": 0o600} {
		info, err := os.Stat(s.node.DataPath(name))
		require.NoError(t, err)
		assert.Equal(t, mode, info.Mode().Perm(), name)
	}
	for _, name := range []string{"demo.key", "secret", "nats.url"} {
		assert.NotContains(t, s.node.Stdout()+s.node.Stderr(), s.node.ReadData(t, name))
	}
}

func printedLinePaysOnce(t *testing.T, s shop) {
	line := regexp.MustCompile(`(?m)^ +curl .*$`)
	rig.Await(t, "the welcome", func() bool { return line.MatchString(s.node.Stdout()) })
	paste := func() string {
		shell := exec.CommandContext(t.Context(), "sh", "-c", line.FindString(s.node.Stdout()))
		shell.Dir, shell.Env = t.TempDir(), []string{"PATH=" + os.Getenv("PATH")}
		output, err := shell.Output()
		require.NoError(t, err)
		return string(output)
	}
	first := paste()
	assert.Contains(t, first, `"status":"captured"`)
	assert.Equal(t, first, paste())
	assert.EqualValues(t, 1000, s.Balance("main"))
}

func subscribersAreRestricted(t *testing.T, s shop) {
	address, err := url.Parse(s.node.ReadData(t, "nats.url"))
	require.NoError(t, err)
	for _, user := range []*url.Userinfo{nil, url.UserPassword(address.User.Username(), "wrong")} {
		stranger := url.URL{Scheme: address.Scheme, User: user, Host: address.Host}
		_, err := nats.Connect(stranger.String(), nats.Timeout(rig.Patience))
		require.ErrorIs(t, err, nats.ErrAuthorization)
	}

	refusals := make(chan error, 1)
	subscriber := rig.JetStream(t, address.String(), nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { refusals <- err }))
	require.NoError(t, subscriber.Conn().Publish("daybook.demo.payment.captured", []byte("{}")))
	require.ErrorIs(t, receive(t, "the refusal", refusals), nats.ErrPermissionViolation)
	s.CheckStream(address.String())
}
