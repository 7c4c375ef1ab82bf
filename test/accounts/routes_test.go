package accounts_test

import (
	"net/http"
	"regexp"
	"slices"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/cmd/daybook/api"
	"daybook/domain"
	"daybook/test/rig"
)

// roles are in rising order.
var roles = []domain.Role{domain.RoleRead, domain.RoleWrite, domain.RoleAdmin}

// walk is a furnished tenant with a key of each role, and a stranger who has nothing.
type walk struct {
	*market
	byRole           []*rig.Client
	stranger, nobody *rig.Client
}

// TestEveryRoute holds each route that takes an API key to the rules on roles, tenants and idempotency keys.
func TestEveryRoute(t *testing.T) {
	spec, err := openapi3.NewLoader().LoadFromData(api.Spec)
	require.NoError(t, err)
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		receiver := rig.NewReceiver(t) // first, so that it outlives the node
		node := in.Start(t, rig.AllowLoopback)
		m := newMarket(t, in, node, node)
		m.hooks = domain.EndpointURL(receiver.URL + "/hooks") // with a path, so that a variation keeps the port
		m.furnish()
		keys := []domain.KeySecret{
			in.NewKey(t, m.tenant, domain.RoleRead, "auditor"), in.NewKey(t, m.tenant, domain.RoleWrite, "checkout"), m.tenant.Key,
		}
		strangersKey := in.NewTenant(t).Key
		for _, r := range keyedRoutes(spec) {
			t.Run(r.OperationID, func(t *testing.T) {
				w := walk{
					market:   &market{Client: node.Client(t, m.tenant.Key), t: t, in: in, node: node, tenant: m.tenant, hooks: m.hooks},
					stranger: node.Client(t, strangersKey), nobody: node.Client(t, ""),
				}
				for _, key := range keys {
					w.byRole = append(w.byRole, node.Client(t, key))
				}
				w.check(t, r)
			})
		}
		m.CheckBooks()
	})
}

// keyedRoutes puts the queries first, so that they meet a stranger who has done nothing.
func keyedRoutes(spec *openapi3.T) (routes []route) {
	for _, path := range spec.Paths.InMatchingOrder() {
		for method, operation := range spec.Paths.Value(path).Operations() {
			switch r := (route{method, path, operation}); {
			case operation.Security != nil:
			case method == http.MethodGet:
				routes = slices.Insert(routes, 0, r)
			default:
				routes = append(routes, r)
			}
		}
	}
	return routes
}

func (w walk) check(t *testing.T, r route) {
	role, _ := r.Extensions["x-role"].(string)
	least := slices.Index(roles, domain.Role(role))
	require.GreaterOrEqual(t, least, 0, "give the operation an x-role in openapi.yaml")
	request := w.example(r)

	before := len(w.Events(""))
	assert.Equal(t, "401 unauthorized", outcome(w.nobody.Send(request)))
	for _, tooLow := range w.byRole[:least] {
		assert.Equal(t, "403 forbidden", outcome(tooLow.Send(request)))
	}
	foreign := w.stranger.Send(request)
	if r.namesObject() {
		assert.Equal(t, "404 not_found", outcome(foreign), "another tenant's object")
	} else {
		w.assertNothingOfOurs(t, r, foreign)
	}
	require.Len(t, w.Events(""), before, "none of those may reach the tenant's log")

	if r.isCommand() {
		w.checkKeyContract(t, r, request, w.byRole[least])
		return
	}
	for i, allowed := range w.byRole[least:] {
		stored, ours := len(w.Events("")), allowed.Must(request).Body
		assert.NotContains(t, ours, `"data":[]`, "have furnish, in examples_test.go, make something that this lists")
		if r.method == http.MethodGet {
			assert.NotEqual(t, ours, foreign.Body, "the stranger got the tenant's answer") // a proof has no ID to give it away
		} else {
			assert.Equal(t, i == 0, len(w.Events("")) > stored, "the keys are in the body, so only the first sending stores anything")
		}
	}
}

var anyID = regexp.MustCompile(`[0-9a-f]{32}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

func (w walk) assertNothingOfOurs(t *testing.T, r route, foreign rig.Answer) {
	assert.False(t, foreign.Replayed)
	if r.method == http.MethodGet {
		assert.Equal(t, http.StatusOK, foreign.Status, foreign.Body)
		// The currency is a whole word, since a hash in base64 may hold any three letters.
		assert.NotRegexp(t, `\bUSD\b|`+string(seller)+"|"+w.tenant.Name, foreign.Body, "the stranger has no money, so no total either")
	}
	theirs := anyID.FindAllString(foreign.Body, -1)
	for _, event := range w.Events("") {
		for _, id := range anyID.FindAllString(string(event.Raw), -1) {
			assert.NotContains(t, theirs, id)
		}
	}
}

// checkKeyContract takes a refusal as well as a success, since both are stored under the key.
func (w walk) checkKeyContract(t *testing.T, r route, request rig.Request, sender *rig.Client) {
	keyless := request
	keyless.Key = ""
	assert.Equal(t, "400 idempotency_key_required", outcome(sender.Send(keyless)))

	answers := sender.Race(request, request, request, request)
	original := slices.IndexFunc(answers, func(a rig.Answer) bool { return !a.Replayed })
	require.GreaterOrEqual(t, original, 0, "every answer is marked as a repeat")
	first, stored := answers[original], len(w.Events(""))
	require.Contains(t, []int{http.StatusCreated, http.StatusUnprocessableEntity}, first.Status, "the example must be good: %s", first.Body)
	for _, repeat := range append(slices.Delete(answers, original, original+1), w.Send(request), w.Batch(request)[0]) {
		requireRepeat(t, first, repeat)
	}
	assert.Len(t, w.Events(""), stored, "repeats store nothing")

	reused := 0
	for _, other := range w.variations(r, request) {
		if answer := sender.Send(other); answer.Status != http.StatusBadRequest {
			assert.Equal(t, "409 idempotency_key_reused", outcome(answer), "%s with %v", other.Path, other.Body)
			assert.Equal(t, first.Operation.ID, answer.Operation.ID)
			reused++
		}
	}
	assert.Positive(t, reused, "give the example in openapi.yaml a number or free text that can be varied")
	assert.NotEqual(t, first.Operation.ID, w.stranger.Send(request).Operation.ID, "a key belongs to its tenant")
}

// variations differ from the request in one member each, or in their object. Some are malformed.
func (w walk) variations(r route, request rig.Request) (all []rig.Request) {
	if r.namesObject() {
		all = append(all, rig.Post(request.Key, w.example(r).Path, request.Body))
	}
	body, _ := request.Body.(map[string]any)
	for member, value := range body {
		switch v := value.(type) {
		case float64:
			value = v + 1
		case string:
			value = v + "2"
		case bool:
			value = !v
		default:
			continue
		}
		all = append(all, rig.Post(request.Key, request.Path, object(body).with(member, value)))
	}
	return all
}
