package esdb_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/eventstore/esdb"
	"daybook/eventstore/storetest"
	"daybook/test/esdbtest"
)

func TestTLSWithCredentials(t *testing.T) {
	server := esdbtest.Start(t, esdbtest.WithUser("ledger", "hunter2,@/?#% x"))
	server.AddFollower(t)
	for _, url := range []string{server.URL(), server.ClusterURL()} {
		store := open(t, url)
		a := mustAppend(t, store, opening(newEvents(2)...))
		storetest.RequireStream(t, store, a.Stream, a.Events...)
	}

	untrusting, _, _ := strings.Cut(server.URL(), "?")
	for want, url := range map[string]string{
		"Unauthenticated": strings.Replace(server.URL(), "hunter2", "hunter3", 1),
		"certificate":     untrusting + "?maxDiscoverAttempts=1&discoveryInterval=0",
	} {
		_, err := esdb.Open(t.Context(), url)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter")
	}
}

func TestBadConnectionStrings(t *testing.T) {
	address := esdbtest.Start(t).Addr()
	for url, want := range map[string]string{
		"postgres://ann:hunter2@HOST":                         "must begin with",
		"ann:hunter2@HOST":                                    "must begin with",
		"esdb://ann:hunter2@HOST?tls=false":                   "credentials need TLS",
		"esdb://HOST?tls=false&userCertFile=a&userKeyFile=b":  "credentials need TLS",
		"esdb://hunter2@HOST":                                 "both a user and a password",
		"esdb://ann:hunter2%zz@HOST":                          "percent-encode",
		"esdb://ann:1/hunter2@HOST":                           "percent-encode",
		"esdb://ann:hunter2@HOST:port":                        "port",
		"esdb://ann:hunter2@HOST?log=a-b":                     "log must be",
		"esdb://ann:hunter2@HOST?log=":                        "log must be",
		"esdb://ann:hunter2@HOST?log=a&log=b":                 "log must be",
		"esdb://HOST?password=hunter2":                        `unknown setting "password"`,
		"esdb://ann:hunter2@HOST?tls=%zz":                     "malformed",
		"esdb://ann:hunter2@HOST?nodePreference=follower":     "must be leader",
		"esdb://ann:hunter2@HOST?maxDiscoverAttempts=0":       "at least 1",
		"esdb://ann:hunter2@HOST?defaultDeadline=soon":        "defaultDeadline",
		"esdb://ann:hunter2@HOST?userCertFile=without-a-pair": "userKeyFile",
	} {
		_, err := esdb.Open(t.Context(), strings.Replace(url, "HOST", address, 1))
		require.ErrorContains(t, err, want, url)
		assert.NotContains(t, err.Error(), "hunter2", url)
	}
}
