package audit_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/test/rig"
)

func TestATenantMovesToTheOtherStoreAndBack(t *testing.T) {
	t.Parallel()
	s := newShop(t, rig.Install(t, rig.Postgres))
	calls := s.addSandbox()
	remote := rig.Create("remote", domain.CreatePayment{Amount: 1000, Processor: "sandbox", PaymentMethod: "lose_reply"})
	first, err := s.Persist(remote)
	require.NoError(t, err)
	s.trade()
	s.sell("many", 510)

	for _, store := range []rig.Store{rig.EventStoreDB, rig.Postgres} {
		earlier, balances, export, called := s.checkpoint(), s.text("/v1/balances"), s.export(), calls.Load()
		in := rig.Install(t, store)
		node := in.Start(t)
		assert.Contains(t, in.Run(t, "audit", "import", export, "--verifier-key", earlier.VerifierKey), "daybook processors update sandbox")
		assert.Contains(t, s.in.Fail(t, "audit", "import", export), "did not come from this export")
		in.Run(t, "audit", "import", export)

		s = s.on(in, node)
		assert.Equal(t, earlier.Tree, s.checkpoint().Tree)
		assert.Contains(t, in.Run(t, "audit", "verify", s.export(), "--verifier-key", s.verifierKey()), earlier.Hash.String())
		assert.Equal(t, balances, s.text("/v1/balances"))
		repeat := s.Must(remote)
		assert.True(t, repeat.Replayed)
		assert.Equal(t, first.Operation, repeat.Operation)
		assert.True(t, s.Must(rig.Transfer("transfer", "main", "rent", 50)).Replayed)
		assert.Equal(t, "idempotency_key_reused", s.Send(rig.Sale("many0", 1)).Code)

		s.Must(rig.Refund("on-"+string(store), s.Must(rig.Sale("many1", 1000)).Payment.ID, 1))
		s.Must(rig.Transfer("on-"+string(store), "main", "seller", 1))
		in.Run(t, "audit", "replay", s.export(), "--verifier-key", s.verifierKey(), "--since", save(t, earlier.Note), "--since-key", earlier.VerifierKey)
		assert.Equal(t, called, calls.Load(), "calls to the processor")
	}
	s.CheckBooks()
}

// letTwoLapse returns once two authorizations have been made, and then both expired.
func (s shop) letTwoLapse() {
	s.t.Helper()
	for life, made := 3*time.Second, false; !made; life *= 2 { // a slow request outlives a short one
		require.Less(s.t, life, rig.Patience)
		lapsing := domain.CreatePayment{Amount: 1000, Capture: domain.CaptureManual, ExpiresAt: new(time.Now().Add(life))}
		answers := s.Batch(rig.Create("one"+life.String(), lapsing), rig.Create("two"+life.String(), lapsing))
		made = answers[0].Status == http.StatusCreated && answers[1].Status == http.StatusCreated && len(s.Payments("status=authorized")) >= 2
	}
	rig.Await(s.t, "the expiries", func() bool { return len(s.Payments("status=authorized")) == 0 })
}

func TestAnInterruptedImportIsLeftAloneAndResumes(t *testing.T) {
	t.Parallel()
	s := newShop(t, rig.Install(t, rig.Postgres))
	s.letTwoLapse()
	s.sell("more", 3)
	signed, export := s.checkpoint(), s.export()

	in := rig.Install(t, rig.Postgres)
	neighbour := newShop(t, in, "--checkpoint-interval", "1ms")
	text, err := os.ReadFile(export)
	require.NoError(t, err)
	assert.Contains(t, in.Fail(t, "audit", "import", save(t, strings.Replace(string(text), `"amount":1000`, `"amount":1001`, 1))), "has been changed")
	assert.Equal(t, "unauthorized", s.on(in, neighbour.node).Send(rig.Get("/v1/events")).Code, "nothing of a bad file is stored")

	// The database fails when the import reaches the last expiry, which leaves an authorization lapsed and open.
	expiries := s.Events("type=payment.expired")
	sql(t, in, fmt.Sprintf("ALTER TABLE daybook.events ADD CONSTRAINT outage CHECK (id <> '%s')", expiries[len(expiries)-1].ID))
	assert.Contains(t, in.Fail(t, "audit", "import", export), "resumes")
	sql(t, in, "ALTER TABLE daybook.events DROP CONSTRAINT outage")
	s = s.on(in, neighbour.node)
	neighbour.letTwoLapse() // so the chores have run
	assert.NotEmpty(t, s.Payments("status=authorized"))
	assert.Empty(t, s.Events("type=checkpoint.published"))
	early := rig.Sale("early", 1000)
	assert.Equal(t, http.StatusServiceUnavailable, s.Once(early).Status)
	assert.Contains(t, in.Fail(t, "keys", "create", "--tenant", s.tenant.Name, "--role", "read", "--name", "early"), "has not finished")
	assert.Contains(t, in.Fail(t, "keys", "revoke", string(s.tenant.Key)), "has not finished")

	neighbour.node.Stop(t)
	in.Run(t, "audit", "import", export)
	s = s.on(in, in.Start(t))
	assert.Equal(t, signed.Tree, s.checkpoint().Tree)
	s.Must(early)
	s.CheckBooks()
}

func TestImportedHistoryIsNeverSentToAWebhook(t *testing.T) {
	t.Parallel()
	s, receiver := newShop(t, rig.Install(t, rig.Postgres), rig.AllowLoopback), rig.NewReceiver(t)
	url := domain.EndpointURL(receiver.URL)
	created := s.Must(rig.Post("hook", "/v1/webhook-endpoints", domain.CreateEndpoint{URL: url, Types: []domain.EventType{"payment.captured"}}))
	endpoint := "/v1/webhook-endpoints/" + domain.EndpointID(created.Operation.ID).String()
	s.sell("old", 3)
	receiver.Await(t, 3)

	in := rig.Install(t, rig.Postgres)
	export, node := s.export(), in.Start(t, rig.AllowLoopback)
	assert.Contains(t, in.Run(t, "audit", "import", export), endpoint+"/rotations")
	s = s.on(in, node)
	s.Must(rig.Post("again", endpoint+"/rotations", nil))
	s.Must(rig.Post("again", endpoint+"/changes", domain.ChangeEndpoint{URL: &url}))
	s.sell("new", 1)
	receiver.Await(t, 4)
	assert.Equal(t, []string{"1"}, sql(t, in, "SELECT count(*)::text FROM daybook.webhook_deliveries"))
}
