package audit_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/test/rig"
)

func TestAnAuditorWithAReadKey(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		s, desk := newShop(t, in), offline(t)
		first := s.Must(rig.Sale("first", 7777)).Payment
		earlier, key := save(t, strings.ReplaceAll(s.checkpoint().Note, "\n", "\r\n")), s.verifierKey()
		s.trade()
		reader := string(in.NewKey(t, s.tenant, domain.RoleRead, "auditor"))
		text := desk.Run(t, "audit", "export", "--url", s.url(), "--api-key", reader)
		export := save(t, text)
		assert.Equal(t, text+"\n", s.text("/v1/audit/export"))

		assert.Contains(t, desk.Run(t, "audit", "verify", export, "--verifier-key", key), "Not proved")
		assert.NotContains(t, desk.Run(t, "audit", "verify", export, "--verifier-key", key, "--since", earlier), "Not proved")
		assert.Contains(t, desk.Fail(t, "audit", "verify", export), "--verifier-key is required")
		assert.Contains(t, desk.Fail(t, "audit", "verify", save(t, strings.ReplaceAll(text, ":7777,", ":7778,")), "--verifier-key", key), "line 3, event")
		assert.Regexp(t, `\(total\) +USD +7777 +7777 +0\n`, desk.Run(t, "audit", "replay", export, "--as-of", first.CreatedAt.Format(time.RFC3339Nano)))

		live := []string{"audit", "replay", export, "--compare", s.url(), "--api-key", reader}
		assert.Contains(t, desk.Run(t, live...), "agree with the history")
		sql(t, in, "UPDATE daybook_read.balances SET credits = credits + 1 WHERE account = 'seller'")
		for _, args := range [][]string{live, {"audit", "replay", export, "--compare", save(t, s.text("/v1/balances"))}} {
			replay := desk.Spawn(t, args...)
			assert.Equal(t, 1, replay.Wait(t))
			assert.Contains(t, replay.Stdout(), "seller USD: the history has")
			assert.Contains(t, replay.Stderr(), "1 of the reported balances")
		}

		cutter := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = w.Write([]byte(text[:strings.LastIndex(text, "\n")+1]))
		}))
		defer cutter.Close()
		assert.Contains(t, desk.Fail(t, "audit", "export", "--url", cutter.URL, "--api-key", reader), "cut short")
	})
}

func TestManualActionsAreListedWithWhoWhenAndWhy(t *testing.T) {
	t.Parallel()
	in := rig.Install(t, rig.Postgres)
	s := newShop(t, in, rig.AllowLoopback)
	s.addSandbox()
	s.Must(rig.Post("hook", "/v1/webhook-endpoints", domain.CreateEndpoint{URL: domain.EndpointURL(rig.NewReceiver(t).URL), Types: []domain.EventType{"key.revoked"}}))
	paid, err := s.Persist(rig.Create("paid", domain.CreatePayment{Amount: 1000, Processor: "sandbox"}))
	require.NoError(t, err)
	s.Must(rig.Post("look", rig.OperationPath(paid.Operation.ID)+"/observations", domain.Observe{Reason: "a complaint"}))
	s.trade()
	s.Must(rig.Post("freeze", "/v1/accounts/seller/changes", domain.ChangeAccount{Frozen: new(true), Reason: "fraud"}))
	in.Run(t, "keys", "revoke", string(in.NewKey(t, s.tenant, domain.RoleWrite, "till")))
	in.Run(t, "processors", "disable", "sandbox", "--tenant", s.tenant.Name)
	role := strings.ReplaceAll(s.tenant.Name, "-", "_")
	in.Run(t, "bi", "create-role", role, "--tenant", s.tenant.Name)
	in.Run(t, "bi", "drop-role", role)
	in.Fail(t, "bi", "drop-role", role)
	key := in.Run(t, "audit", "rekey", "--tenant", s.tenant.Name)

	var listed []string
	for line := range strings.Lines(offline(t).Run(t, "audit", "actions", s.export())) {
		var action struct {
			Time                time.Time
			Actor, Type, Reason string
		}
		require.NoError(t, json.Unmarshal([]byte(line), &action, json.MatchCaseInsensitiveNames(true)))
		assert.WithinDuration(t, time.Now(), action.Time, rig.Patience)
		who, _, _ := strings.Cut(action.Actor, ":")
		listed = append(listed, strings.TrimSpace(who+" "+action.Type+" "+action.Reason))
	}
	assert.Equal(t, []string{
		"cli tenant.created", "cli key.created", "cli processor.added", "admin webhook_endpoint.created", "admin operation.recorded a complaint",
		"admin account.opened", "admin account.opened", "admin operation.recorded the card was closed", "admin adjustment.posted a bank charge",
		"admin account.changed fraud", "cli key.created", "cli key.revoked", "cli processor.disabled",
		"cli bi_role.created", "cli bi_role.dropped", "cli checkpoint.rekeyed",
	}, listed)
	assert.Contains(t, string(s.Events("type=bi_role.created")[0].Raw), `"data":{"name":"`+role+`"}`)
	assert.Contains(t, string(s.Events("type=checkpoint.rekeyed")[0].Raw), `"data":{"verifier_key":"`+key+`"}`)
	s.CheckBooks()
}
