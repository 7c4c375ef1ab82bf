package e2e_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/test/esdbtest"
	"daybook/test/rig"
)

const serve = "serve --listen 127.0.0.1:0"

func TestWrongSecretOrLogIsRefused(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		tenant := in.NewTenant(t)
		type mistake struct{ secret, log, complaint string }
		mistakes := []mistake{
			{"", in.EventStoreURL, "DAYBOOK_SECRET must be set to 32 characters or more"},
			{strings.Repeat("s", 31), in.EventStoreURL, "DAYBOOK_SECRET must be set to 32 characters or more"},
			{strings.Repeat("s", 32), in.EventStoreURL, "DAYBOOK_SECRET is not the secret"},
			{in.Secret, esdbtest.URL(t), "belongs to another log"},
		}
		if in.EventStoreURL != "" {
			mistakes = append(mistakes, mistake{in.Secret, "", "belongs to another log"})
		}
		for _, m := range mistakes {
			wrong := rig.Installation{DatabaseURL: in.DatabaseURL, EventStoreURL: m.log, Secret: m.secret}
			for _, command := range []string{serve, "tenants create other", "rebuild"} {
				assert.Contains(t, wrong.Fail(t, strings.Fields(command)...), m.complaint, command)
			}
		}

		client := in.Start(t).Client(t, tenant.Key)
		client.Must(rig.Sale("order", 1000))
		client.CheckBooks()
	})
}

func TestWrongFolderStartsNoLedger(t *testing.T) {
	t.Parallel()
	in := rig.Private(t)
	for _, command := range []string{"rebuild", "keys list --tenant demo", "keys create --tenant demo --role read --name x"} {
		assert.Contains(t, in.Fail(t, strings.Fields(command)...), "there is no ledger in daybook-data", command)
	}
	left, err := os.ReadDir(in.Dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestBadSettingsAreNamed(t *testing.T) {
	t.Parallel()
	const password = "hunter2"
	in := rig.Install(t, rig.Postgres)
	for flags, complaint := range map[string]string{
		"--rate-limit 0":                                                    "--rate-limit must be at least 1",
		"--nats-replicas 3":                                                 "need --nats-url",
		"--listen " + in.Start(t).Addr:                                      "address already in use",
		"--nats-listen " + rig.StartNATS(t).Addr():                          "address already in use",
		"--nats-url nats://user:" + password + "@127.0.0.1:port":            "--nats-url is not a valid URL",
		"--database-url postgres://user:" + password + "@127.0.0.1:port/db": "database URL",
		"--eventstore-url esdb://user:" + password + "@127.0.0.1:port":      "EventStoreDB connection string",
	} {
		output := in.Fail(t, strings.Fields(serve+" "+flags)...)
		assert.Contains(t, output, complaint, flags)
		assert.NotContains(t, output, password, flags)
	}
}
