package processors_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"daybook/commands/processor/gateway"
	"daybook/commands/processor/sandbox"
	"daybook/domain"
	"daybook/test/rig"
)

const sandboxName domain.Processor = "sandbox"

// shop is a tenant with a sandbox, and a client that holds its admin key.
type shop struct {
	*rig.Client
	t      *testing.T
	world  *world
	tenant rig.Tenant
	node   *rig.Node

	box    *sandbox.Sandbox
	secret string
	// unbooked is the money that the sandbox has for a payment and the ledger, by design, has not.
	unbooked map[domain.PaymentID]domain.Amount
}

func (w *world) newShop(t *testing.T, node *rig.Node) *shop {
	t.Helper()
	s := &shop{t: t, world: w, tenant: w.NewTenant(t), unbooked: map[domain.PaymentID]domain.Amount{}}
	w.confide(string(s.tenant.Key))
	s.box, s.secret = s.addSandbox(sandboxName)
	s.moveTo(node)
	return s
}

func (s *shop) addSandbox(name domain.Processor) (box *sandbox.Sandbox, secret string) {
	s.t.Helper()
	box, err := sandbox.New(sandbox.Config{Secret: gateway.NewSecret(), Log: slog.New(slog.DiscardHandler)})
	require.NoError(s.t, err)
	server := httptest.NewServer(box)
	s.t.Cleanup(func() { _ = box.Close(); server.Close() })

	secret = s.processors("add", name, "--kind", "http", "--url", server.URL)
	s.world.confide(secret)
	require.NoError(s.t, box.SetSecret(secret))
	return box, secret
}

// processors runs one of the `daybook processors` commands, and returns what it printed.
func (s *shop) processors(verb string, name domain.Processor, flags ...string) string {
	s.t.Helper()
	return s.world.Run(s.t, append([]string{"processors", verb, string(name), "--tenant", s.tenant.Name}, flags...)...)
}

// moveTo sends the shop's requests, and its sandbox's webhooks, to another node.
func (s *shop) moveTo(node *rig.Node) {
	s.node, s.Client = node, node.Client(s.t, s.tenant.Key)
	require.NoError(s.t, s.box.SetWebhookURL(s.webhookURL(sandboxName)))
}

func (s *shop) webhookURL(name domain.Processor) string {
	return "http://" + s.node.Addr + webhookPath(s.tenant.Name, name)
}

func webhookPath(tenant string, name domain.Processor) string {
	return fmt.Sprintf("/v1/processors/%s/%s/webhook", tenant, name)
}

// payment asks the sandbox for 1000, with the behaviours that docs/sandbox.md lists.
func payment(behaviours string) domain.CreatePayment {
	return domain.CreatePayment{Amount: 1000, Currency: "USD", Processor: sandboxName, PaymentMethod: token + "," + behaviours}
}

func sale(key, behaviours string) rig.Request { return rig.Create(key, payment(behaviours)) }

func authorize(key, behaviours string) rig.Request {
	request := payment(behaviours)
	request.Capture = domain.CaptureManual
	return rig.Create(key, request)
}

// finish sends a request until its answer is final.
func (s *shop) finish(request rig.Request) rig.Answer {
	s.t.Helper()
	answer, err := s.Persist(request)
	require.NoError(s.t, err)
	return answer
}

// succeed requires that final answer to be a success.
func (s *shop) succeed(request rig.Request) rig.Answer {
	s.t.Helper()
	answer := s.finish(request)
	require.Equal(s.t, http.StatusCreated, answer.Status, answer.Body)
	return answer
}

// reach sends a request until it is answered with a 202 that shows this open status.
func (s *shop) reach(status domain.OperationStatus, request rig.Request) (answer rig.Answer) {
	s.t.Helper()
	rig.Await(s.t, "the operation to be "+string(status), func() bool {
		answer = s.Send(request)
		require.Equal(s.t, http.StatusAccepted, answer.Status, answer.Body)
		return answer.Operation.Status == status
	})
	return answer
}

// awaitWebhooks returns once all that the sandbox has sent is stored and has been looked into.
func (s *shop) awaitWebhooks() {
	s.t.Helper()
	require.NoError(s.t, s.box.AwaitWebhooks(s.t.Context()))
	rig.Await(s.t, "the webhooks to be handled", func() bool {
		return len(s.Events("type=processor_webhook.handled")) == len(s.Events("type=processor_webhook.received"))
	})
}

// story is the types of a payment's events.
func (s *shop) story(id domain.PaymentID) []domain.EventType {
	s.t.Helper()
	return pluck(s.Timeline(id), func(e rig.Event) domain.EventType { return e.Type })
}

// check is how every scenario ends.
func (s *shop) check() {
	s.t.Helper()
	s.awaitWebhooks()
	s.CheckBooks()
	s.CheckStream(s.world.NATSURL)
	compareBooks(s.t, s.Client, sandboxName, s.box.Books(), s.unbooked)
	for id, tally := range s.box.Operations() {
		require.LessOrEqual(s.t, tally.Effects, 1, "the effects of %s", id)
	}
	finished := slices.DeleteFunc(s.Operations(""), func(o domain.Operation) bool { return o.Status.Open() })
	rig.Await(s.t, "the vault to drop finished operations' tokens", func() bool { return s.world.tokensOf(s.t, finished...) == 0 })
	s.world.keepLog(s.Events(""))
}

// compareBooks requires a sandbox and the ledger to agree on each payment, and on what the one owes the other.
func compareBooks(t *testing.T, ledger *rig.Client, name domain.Processor, books sandbox.Books, unbooked map[domain.PaymentID]domain.Amount) {
	t.Helper()
	type totals struct{ held, captured, refunded, disputed domain.Amount }
	owed := ledger.Balance(name.Account())
	for _, ours := range ledger.Payments("") {
		if gap, differs := unbooked[ours.ID]; differs {
			owed += gap
		} else if theirs := books.Payments[ours.ID.String()]; ours.Processor == name {
			require.Equal(t,
				totals{theirs.Authorized - theirs.Captured - theirs.Released, theirs.Captured, theirs.Refunded, theirs.Disputed},
				totals{ours.Capturable, ours.Captured, ours.Refunded, ours.Disputed}, "the sandbox's totals for %s", ours.ID)
		}
	}
	require.Equal(t, books.Net["USD"], owed, "what the sandbox owes")
}

func requireProblem(t *testing.T, answer rig.Answer, want string) {
	t.Helper()
	require.Equal(t, want, strings.TrimSpace(fmt.Sprint(answer.Status, " ", answer.Code)), answer.Body)
}
