package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"daybook/commands"
	"daybook/domain"
	"daybook/eventstore"
	"daybook/projections"
)

func TestTheLedgerAgreesWithTheModel(t *testing.T) {
	t.Parallel()
	s, met := newSystem(t), map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		r := newRun(s, met)
		t.Repeat(map[string]func(*rapid.T){
			"create": r.create, "capture": r.change("capture"), "void": r.change("void"), "refund": r.change("refund"),
			"repeat": r.repeat, "wait": r.wait,
		})
		for _, tenant := range r.tenants {
			r.checkQueries(t, tenant)
		}
	})
	for _, outcome := range []string{
		"succeeded", "replayed", "reused", "not found", "invalid", "expired",
		"capture_exceeds_authorized", "refund_exceeds_captured", "authorization_expired", "already_voided", "invalid_state",
	} {
		assert.Positive(t, met[outcome], "no sequence met the outcome %q", outcome)
	}

	live := s.dump(t)
	require.NoError(t, projections.Rebuild(t.Context(), s.pool, s.store, projections.Names(), func(_, _ eventstore.Position) {}))
	assert.Equal(t, live, s.dump(t))
}

// run is one sequence of commands. Runs share a database, and each has two new tenants.
type run struct {
	system
	ledger   *commands.Ledger
	hour     int
	tenants  []*tenant
	ids      map[*tenant]domain.TenantID
	payments []*payment
	sent     []submission
	met      map[string]int
}

type submission struct {
	tenant *tenant
	key    string
	request
}

func newRun(s system, met map[string]int) *run {
	r := &run{system: s, ids: map[*tenant]domain.TenantID{}, met: met}
	r.ledger = commands.NewLedger(commands.Config{Store: s.store, Now: func() time.Time { return timeOf(r.hour) }})
	for range 2 {
		t := &tenant{keys: map[scopedKey]*operation{}}
		r.tenants, r.ids[t] = append(r.tenants, t), domain.TenantID(uuid.New())
	}
	// A payment that nobody has, for commands to miss.
	r.payments = []*payment{{id: domain.PaymentID{1}.String()}}
	return r
}

func timeOf(hour int) time.Time { return time.Date(2027, 1, 1, hour, 0, 0, 0, time.UTC) }

// Small amounts often add up to a payment's exactly.
var amounts = rapid.SampledFrom([]int64{1, 2, 3, 4, 5, 6, 10, int64(domain.MaxAmount)})

func oneIn(t *rapid.T, n int, label string) bool { return rapid.IntRange(1, n).Draw(t, label) == n }

// key is mostly new, and otherwise one of a few that all routes and tenants share.
func (r *run) key(t *rapid.T) string {
	if oneIn(t, 3, "shared key") {
		return rapid.SampledFrom([]string{"a", "b"}).Draw(t, "key")
	}
	return fmt.Sprint(len(r.sent))
}

func (r *run) pickTenant(t *rapid.T) *tenant {
	return r.tenants[rapid.IntRange(0, 1).Draw(t, "tenant")]
}

func (r *run) create(t *rapid.T) {
	request := request{
		route: "payment", amount: amounts.Draw(t, "amount"), manual: !oneIn(t, 3, "sale"),
		currency: rapid.SampledFrom([]string{"USD", "JPY"}).Draw(t, "currency"),
	}
	if rapid.Bool().Draw(t, "has expiry") {
		request.expires = max(1, r.hour+rapid.IntRange(0, 4).Draw(t, "life"))
	}
	r.submit(t, submission{r.pickTenant(t), r.key(t), request})
}

func (r *run) change(route string) func(*rapid.T) {
	return func(t *rapid.T) {
		p := r.payments[len(r.payments)-1-rapid.IntRange(0, len(r.payments)-1).Draw(t, "payment's age")]
		request, sender := request{route: route, payment: p}, p.owner
		if route != "void" {
			request.amount, request.final = amounts.Draw(t, "amount"), route == "capture" && oneIn(t, 3, "final")
		}
		if sender == nil || oneIn(t, 6, "by anyone") {
			sender = r.pickTenant(t)
		}
		r.submit(t, submission{sender, r.key(t), request})
	}
}

func (r *run) repeat(t *rapid.T) {
	if len(r.sent) == 0 {
		r.create(t)
	}
	r.submit(t, r.sent[rapid.IntRange(0, len(r.sent)-1).Draw(t, "earlier")])
}

// wait moves the clock, and sometimes lets expiry catch up with it.
func (r *run) wait(t *rapid.T) {
	r.hour += rapid.SampledFrom([]int{1, 2, 0, 7 * 24}).Draw(t, "hours")
	if !oneIn(t, 2, "expire") {
		return
	}
	due, err := r.reader.Lapsed(t.Context(), timeOf(r.hour), 1<<30)
	require.NoError(t, err)
	for _, p := range r.payments[1:] {
		i := slices.IndexFunc(due, func(l domain.Lapsed) bool { return l.Subject.String() == p.id })
		require.Equal(t, p.due(r.hour), i >= 0, "whether %s is due", p.id)
		if i >= 0 {
			intent := commands.Intent{Tenant: due[i].Tenant, Actor: domain.SystemActor, Key: domain.IdempotencyKey(p.id)}
			result, err := r.ledger.Change(t.Context(), intent, due[i].Subject, domain.Expire{Processor: due[i].Processor})
			require.NoError(t, err)
			checkResult(t, p.expire(), result)
			r.met["expired"]++
		}
	}
}

// submit gives a request to the model and to the ledger, which must answer alike.
func (r *run) submit(t *rapid.T, s submission) {
	r.sent = append(r.sent, s)
	want, verdict := s.tenant.submit(s.key, s.request, r.hour)
	result, err := r.send(t, s)
	r.met[verdict]++
	switch verdict {
	case "not found":
		require.ErrorIs(t, err, domain.ErrNotFound)
	case "invalid":
		require.ErrorAs(t, err, new(*domain.InvalidError))
	case "reused":
		reused, ok := errors.AsType[*commands.KeyReusedError](err)
		require.True(t, ok, "got %v", err)
		require.Equal(t, want.summary(), summarizeOperation(*reused.First))
	default:
		require.NoError(t, err)
		require.Equal(t, verdict == "replayed", result.Replayed)
		if want.payment.id == "" {
			want.payment.id, r.payments = result.Payment.ID.String(), append(r.payments, want.payment)
		}
		checkResult(t, want, result)
		r.met[want.outcome]++
	}
}

func checkResult(t *rapid.T, want *operation, got commands.Result) {
	want.id = cmp.Or(want.id, got.Operation.ID.String())
	require.Equal(t, want.summary(), summarizeOperation(got.Operation))
	require.Equal(t, want.payment.summary(), summarizePayment(got.Payment))
	require.LessOrEqual(t, got.Payment.Captured+got.Payment.Capturable, got.Payment.Amount)
	require.LessOrEqual(t, got.Payment.Refunded, got.Payment.Captured)
}

// send spells the request in one of the ways that mean the same.
func (r *run) send(t *rapid.T, s submission) (commands.Result, error) {
	intent := commands.Intent{Tenant: r.ids[s.tenant], Actor: "model", Key: domain.IdempotencyKey(s.key)}
	amount := domain.Amount(s.amount)
	if s.route != "payment" {
		var id domain.PaymentID
		require.NoError(t, id.UnmarshalText([]byte(s.payment.id)))
		return r.ledger.Change(t.Context(), intent, id.Subject(), map[string]domain.Request{
			"capture": domain.Capture{Amount: amount, Final: s.final}, "void": domain.Void{}, "refund": domain.Refund{Amount: amount},
		}[s.route])
	}
	create := domain.CreatePayment{Amount: amount, Currency: domain.Currency(s.currency), Processor: "external"}
	if rapid.Bool().Draw(t, "spelled otherwise") {
		create.Currency, create.Account, create.Capture = domain.Currency(strings.ToLower(s.currency)), "main", "automatic"
	}
	if s.manual {
		create.Capture = "manual"
	}
	if s.expires != 0 {
		create.ExpiresAt = new(timeOf(s.expires))
	}
	return r.ledger.Create(t.Context(), intent, create)
}
