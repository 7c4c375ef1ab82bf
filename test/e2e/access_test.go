package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/test/rig"
)

func TestAccess(t *testing.T) {
	scenarios{
		"every route needs a key":             everyRouteNeedsAKey,
		"a role bounds what a key may do":     rolesBoundKeys,
		"a revoked key stops within a second": revokedKeyStops,
		"the command line refuses mistakes":   commandLineRefusesMistakes,
	}.run(t)
}

func commandsOn(id domain.PaymentID) []rig.Request {
	return []rig.Request{rig.Sale("k", 1), rig.Capture("k", id, 1), rig.Refund("k", id, 1), rig.Void("k", id)}
}

func queriesOn(id domain.PaymentID) []rig.Request {
	return pluck([]string{
		"/v1/payments", rig.PaymentPath(id), rig.PaymentPath(id) + "/events", "/v1/operations",
		"/v1/operations/" + domain.OperationID(id).String(), "/v1/entries", "/v1/balances", "/v1/events",
	}, rig.Get)
}

func everyRouteNeedsAKey(t *testing.T, s shop) {
	id := s.Must(rig.Authorize("order", 1000)).Payment.ID
	key := string(s.tenant.Key)
	for _, request := range append(commandsOn(id), queriesOn(id)...) {
		for _, authorization := range []string{
			"", "Bearer", key, "Basic " + key, "Bearer " + key[:len(key)-1], "Bearer " + string(domain.KeySecretOf([24]byte{})),
		} {
			request.Header = http.Header{"Authorization": {authorization}}
			requireProblem(t, s.Send(request), http.StatusUnauthorized, "unauthorized")
		}
	}
	assert.Len(t, s.Operations(""), 1)
}

func rolesBoundKeys(t *testing.T, s shop) {
	id := s.Must(rig.Authorize("order", 1000)).Payment.ID
	reader := s.node.Client(t, s.in.NewKey(t, s.tenant, domain.RoleRead, "auditor"))
	writer := s.node.Client(t, s.in.NewKey(t, s.tenant, domain.RoleWrite, "checkout"))
	for _, command := range commandsOn(id) {
		requireProblem(t, reader.Send(command), http.StatusForbidden, "forbidden")
		first := writer.Must(command)
		assert.EqualValues(t, "checkout", first.Operation.Actor)
		requireRepeat(t, first, s.Send(command))
		requireProblem(t, reader.Send(command), http.StatusForbidden, "forbidden")
	}
	for _, query := range queriesOn(id) {
		assert.Equal(t, writer.Must(query).Body, reader.Must(query).Body)
	}
}

func revokedKeyStops(t *testing.T, s shop) {
	key := s.in.NewKey(t, s.tenant, domain.RoleWrite, "leaver")
	leaver := s.node.Client(t, key)
	leaver.Must(rig.Sale("order", 1000))

	revocation := s.in.Spawn(t, "keys", "revoke", key.ID().String())
	var deadline time.Time
	rig.Await(t, "the key to stop", func() bool {
		if deadline.IsZero() && revocation.Exited() {
			deadline = time.Now().Add(time.Second)
		}
		late := !deadline.IsZero() && time.Now().After(deadline)
		stopped := leaver.Send(rig.Sale("order", 1000)).Status == http.StatusUnauthorized
		require.True(t, stopped || !late, "the key worked more than a second after its revocation")
		return stopped
	})
	require.Zero(t, revocation.Wait(t))

	s.in.Run(t, "keys", "revoke", string(key))
	assert.Len(t, s.Events("type=key.revoked"), 1)
	list := s.in.Run(t, "keys", "list", "--tenant", s.tenant.Name)
	assert.Regexp(t, s.tenant.Key.ID().String()+` +admin +admin +\S+Z +-`, list)
	assert.Regexp(t, key.ID().String()+` +leaver +write +\S+Z +\S+Z`, list)
	assert.NotContains(t, list+s.Must(rig.Get("/v1/events")).Body, "dbk_")
}

func commandLineRefusesMistakes(t *testing.T, s shop) {
	name, other := s.tenant.Name, s.neighbour(t).tenant
	before := s.Events("")
	for command, complaint := range map[string]string{
		"tenants create " + name:                                          "a tenant of that name exists",
		"tenants create two.tokens":                                       "letters, digits",
		"keys create --tenant nobody --role read --name x":                "no such tenant",
		"keys create --role root --name x --tenant " + name:               "--role must be one of",
		"keys create --role read --name system --tenant " + name:          "stands for Daybook itself",
		"keys revoke nonsense":                                            "'daybook keys list' shows them",
		"keys revoke " + domain.KeyID{1}.String():                         "no such API key",
		"keys revoke " + string(s.tenant.Key) + " --tenant " + other.Name: "no such API key in the tenant",
		"rebuild nonsense":                                                `no read model is called "nonsense"`,
	} {
		assert.Contains(t, s.in.Fail(t, strings.Fields(command)...), complaint)
	}
	assert.Equal(t, before, s.Events(""))
}

func TestRateLimit(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		s := newShop(t, in, in.Start(t, "--rate-limit", "5"))
		other := s.neighbour(t)
		untilLimited := func(request func(n int) rig.Request) (limited rig.Request, admitted int) {
			for ; admitted < 1000; admitted++ {
				if answer := s.Send(request(admitted)); answer.Code != "" {
					requireProblem(t, answer, http.StatusTooManyRequests, "rate_limited")
					break
				}
			}
			require.GreaterOrEqual(t, admitted, 5, "a second's allowance may come at once")
			require.Less(t, admitted, 1000, "nothing was limited")
			return request(admitted), admitted
		}

		limited, paid := untilLimited(func(n int) rig.Request { return rig.Sale(fmt.Sprint("order-", n), 1) })
		other.Must(limited)
		untilLimited(func(int) rig.Request { return rig.Get("/v1/balances?consistency=eventual") })

		assert.Equal(t, outcomes{"new": 1}, tally(s.Race(limited)), "the limited command left its key free")
		assert.EqualValues(t, paid+1, s.Balance("main"))
		s.CheckBooks()
	})
}
