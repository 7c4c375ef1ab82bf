package webhooks_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/eventstore/database"
	"daybook/projections/webhooks"
	"daybook/queries"
	"daybook/test/rig"
)

func TestEndpoints(t *testing.T) {
	scenarios{
		"a key makes one endpoint with one secret": keyMakesOneEndpoint,
		"secrets and URLs are not shown":           secretsAreNotShown,
		"their number is bounded":                  endpointsAreBounded,
		"bad requests store nothing":               badRequestsStoreNothing,
		"only their own admin reaches them":        onlyTheirAdminReachesThem,
		"a batch changes one in order":             batchChangesInOrder,
	}.run(t)
}

// idle is an endpoint that is never called, since no test has the one type of event that it wants.
func idle(t *testing.T) object {
	return object{"url": rig.NewReceiver(t).URL, "types": []string{"dispute.won"}}
}

func keyMakesOneEndpoint(t *testing.T, s shop) {
	create := rig.Post("hook", endpoints, idle(t))
	answers := s.Race(slices.Repeat([]rig.Request{create}, 8)...)
	first, path := answers[0], endpoints+"/"+answers[0].Endpoint.ID.String()
	require.Regexp(t, "^whsec_", first.Secret)
	for _, answer := range answers {
		assert.Equal(t, first.Body, answer.Body)
	}
	assert.Equal(t, first.Operation, s.Operations("idempotency_key=hook")[0])
	assert.Equal(t, "idempotency_key_reused", s.Send(rig.Post("hook", endpoints, idle(t))).Code)

	rotate := rig.Post("hook", path+"/rotations", nil)
	second := s.Must(rotate).Secret
	assert.NotEqual(t, first.Secret, second)
	assert.Equal(t, second, s.Must(rotate).Secret)
	assert.Equal(t, first.Secret, s.Must(create).Secret)

	s.post(path+"/deletions", nil)
	repeat := s.Must(create)
	assert.True(t, repeat.Replayed)
	assert.Equal(t, domain.Deleted, repeat.Endpoint.Status)
	assert.Empty(t, repeat.Secret)
	assert.Equal(t, "invalid_state", s.Send(rig.Post("late", path+"/rotations", nil)).Code)
	assert.Empty(t, rig.List[domain.Endpoint](s.Client, endpoints))
	assert.Zero(t, count(t, s.database(), "daybook.vault WHERE owner = $1", database.UUID(first.Endpoint.ID)))
}

func secretsAreNotShown(t *testing.T, s shop) {
	r := s.Subscribe()
	r.Answer(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "hush-answer", http.StatusTeapot) })
	changed := s.post(r.Path()+"/changes", object{"url": strings.Replace(r.URL, "//", "//user:hush-password@", 1) + "/hush-path?token=hush-query"})
	rotated := s.post(r.Path()+"/rotations", nil)
	s.AwaitDeliveries(r, webhooks.Failed, 2)

	calls := r.Calls()
	last := calls[len(calls)-1].Request
	_, password, _ := last.BasicAuth()
	assert.Equal(t, "hush-password /hush-path?token=hush-query", password+" "+last.RequestURI)
	assert.Equal(t, r.URL, changed.Endpoint.Origin)

	s.CheckStream(s.in.NATSURL)
	shown := changed.Body + rig.Published(t, s.in.NATSURL) + s.node.Stdout() + s.node.Stderr()
	for _, path := range []string{endpoints, r.Path(), "/v1/webhook-deliveries", "/v1/events", "/v1/operations"} {
		shown += s.Must(rig.Get(path)).Body
	}
	for _, secret := range []string{"hush", string(r.Secret), string(rotated.Secret)} {
		assert.NotContains(t, shown, strings.TrimPrefix(secret, "whsec_"))
	}
}

func endpointsAreBounded(t *testing.T, s shop) {
	var creates []rig.Request
	body := idle(t)
	for i := range domain.MaxEndpoints + 1 {
		creates = append(creates, rig.Post(fmt.Sprint(i), endpoints, body))
	}
	refused := slices.IndexFunc(s.Race(creates...), func(a rig.Answer) bool { return a.Code == "too_many_endpoints" })
	listed := rig.List[domain.Endpoint](s.Client, endpoints+"?limit=5")
	require.Len(t, listed, domain.MaxEndpoints)

	s.post(endpoints+"/"+listed[0].ID.String()+"/deletions", nil)
	assert.Equal(t, "too_many_endpoints", s.Send(creates[refused]).Code)
	s.post(endpoints, body)
}

func badRequestsStoreNothing(t *testing.T, s shop) {
	r := s.Subscribe("dispute.won")
	before := s.Events("")
	for _, bad := range []struct {
		path, field string
		body        object
	}{
		{endpoints, "url", object{}},
		{endpoints, "url", object{"url": "file:///hook"}},
		{endpoints, "url", object{"url": r.URL + "/\x00"}},
		{endpoints, "url", object{"url": r.URL + "/" + strings.Repeat("a", domain.MaxURLBytes)}},
		{endpoints, "types", object{"url": r.URL, "types": []string{"payment.captured", "payment.eaten"}}},
		{r.Path() + "/changes", "types", object{"types": []domain.EventType{domain.ReplayRequestedType}}},
		{r.Path() + "/changes", "body", object{}},
		{r.Path() + "/rotations", "overlap_seconds", object{"overlap_seconds": -1}},
		{r.Path() + "/rotations", "overlap_seconds", object{"overlap_seconds": "1"}},
		{r.Path() + "/replays", "to", object{"from": "2027-01-02T00:00:00Z", "to": "2027-01-01T00:00:00Z", "reason": "why"}},
		{r.Path() + "/replays", "reason", object{"from": "2027-01-01T00:00:00Z", "to": "2027-01-02T00:00:00Z"}},
	} {
		answer := s.Send(rig.Post("key", bad.path, bad.body))
		assert.Equal(t, []any{http.StatusBadRequest, bad.field}, []any{answer.Status, answer.Field}, bad.body)
	}
	assert.Equal(t, before, s.Events(""))
}

func onlyTheirAdminReachesThem(t *testing.T, s shop) {
	r, other := s.Subscribe(), newShop(t, s.in, s.node)
	other.sell(1)
	s.sell(1)
	delivery := "/v1/webhook-deliveries/" + s.AwaitDeliveries(r, webhooks.Succeeded, 1)[0].ID.String()
	writer := s.node.Client(t, s.in.NewKey(t, s.tenant, domain.RoleWrite, "till"))
	for _, request := range []rig.Request{
		rig.Post("key", r.Path()+"/changes", object{"disabled": true}), rig.Post("key", r.Path()+"/rotations", nil),
		rig.Post("key", r.Path()+"/deletions", nil), rig.Post("key", delivery+"/replays", object{"reason": "why"}),
		rig.Post("key", r.Path()+"/replays", everything),
	} {
		assert.Equal(t, http.StatusForbidden, writer.Send(request).Status, request.Path)
		assert.Equal(t, http.StatusNotFound, other.Send(request).Status, request.Path)
	}
	assert.Equal(t, http.StatusNotFound, other.Send(rig.Get(r.Path())).Status)
	assert.Equal(t, http.StatusNotFound, other.Send(rig.Get(delivery)).Status)
	assert.Empty(t, rig.List[queries.Delivery](other.Client, "/v1/webhook-deliveries"))
	s.CheckWebhooks(r)
}

func batchChangesInOrder(t *testing.T, s shop) {
	r := s.Subscribe("dispute.won")
	answer := s.Must(rig.Post("", "/v1/batch", object{"commands": []object{
		{"idempotency_key": "a", "path": r.Path() + "/changes", "body": object{"disabled": true}},
		{"idempotency_key": "a", "path": r.Path() + "/rotations"},
		{"idempotency_key": "a", "path": r.Path() + "/deletions"},
	}}))
	assert.Contains(t, answer.Body, `"failed":0`)
	assert.Equal(t, domain.Deleted, rig.Read[domain.Endpoint](s.Client, r.Path()).Status)
}
