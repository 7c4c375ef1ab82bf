package model

import (
	"cmp"
	"errors"
	"math/big"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"daybook/commands"
	"daybook/domain"
	"daybook/projections"
)

func TestTheLedgerAgreesWithTheModel(t *testing.T) {
	t.Parallel()
	s, met := newSystem(t), map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		r := newRun(t, s, met)
		t.Repeat(r.actions())
		for _, tenant := range r.tenants {
			r.refundInFull(t, tenant)
			r.checkQueries(t, tenant)
		}
	})
	for _, outcome := range []string{
		"replayed", "reused", "not found", "invalid", "expired pay", "expired hld", "rounded", "refunded in full",
		"payment succeeded", "payment.capture succeeded", "payment.capture capture_exceeds_authorized", "payment.capture authorization_expired",
		"payment.void succeeded", "payment.void already_voided", "payment.void invalid_state",
		"payment.refund succeeded", "payment.refund refund_exceeds_captured", "payment.dispute succeeded",
		"operation.reversal succeeded", "operation.reversal invalid_state", "adjustment succeeded",
		"account succeeded", "account account_exists", "account.change succeeded",
		"transfer succeeded", "transfer insufficient_funds", "transfer account_frozen",
		"hold succeeded", "hold insufficient_funds", "hold.capture succeeded", "hold.capture capture_exceeds_authorized", "hold.void succeeded",
		"payout succeeded", "payout pending", "payout insufficient_funds",
	} {
		assert.Positive(t, met[outcome], "no sequence met the outcome %q", outcome)
	}

	require.NoError(t, s.follower.Await(t.Context(), projections.Names()...))
	live := s.dump(t)
	s.rebuild(t)
	assert.Equal(t, live, s.dump(t))
}

// run is one sequence of commands. Runs share a database, and each has two new tenants.
type run struct {
	system
	ledger  *commands.Ledger
	hour    int
	tenants []*tenant
	ids     map[*tenant]domain.TenantID
	// payments, holds and targets are every tenant's. Each starts with one that nobody has, for commands to miss.
	payments, holds []*payment
	targets         []*operation
	sent            []submission
	// openings are the ledger's balances at the start of the hour openedAt.
	openings map[*tenant]turnover
	openedAt int
	met      map[string]int
}

type submission struct {
	tenant *tenant
	key    string
	request
}

func newRun(t *rapid.T, s system, met map[string]int) *run {
	r := &run{
		system: s, ids: map[*tenant]domain.TenantID{}, openings: map[*tenant]turnover{}, met: met,
		payments: []*payment{{id: domain.PaymentID{1}.String()}}, holds: []*payment{{id: domain.HoldID{1}.String()}},
		targets: []*operation{{id: domain.OperationID{0xff}.String()}},
	}
	now := func() time.Time { return timeOf(r.hour) }
	r.ledger = commands.NewLedger(commands.Config{
		Store: s.store, Now: now, Standings: s.standings, Processors: commands.NewProcessors(s.store, now, nil, nil), NoDispatch: true,
	})
	for range 2 {
		id, err := commands.NewAccess(s.store, now).CreateTenant(t.Context(), "model", domain.TenantName("t"+uuid.NewString()))
		require.NoError(t, err)
		header := domain.Header{ID: domain.EventID(uuid.New()), Tenant: id, Subject: acquirerName.Subject(id), Time: now()}
		s.append(t, domain.Record(header, &domain.ProcessorAdded{ProcessorSetup: domain.ProcessorSetup{Name: acquirerName, Kind: domain.KindHTTP}}))

		added := newTenant()
		r.tenants, r.ids[added] = append(r.tenants, added), id
		r.submit(t, submission{added, "shop", request{route: "account", from: "shop", settings: account{overdraft: 10}}})
		r.submit(t, submission{added, "fee", request{route: "account", from: "fee"}})
	}
	return r
}

func timeOf(hour int) time.Time { return time.Date(2027, 1, 1, hour, 0, 0, 0, time.UTC) }

// submit gives a request to the ledger and to the model, which must answer alike.
func (r *run) submit(t *rapid.T, s submission) {
	r.sent = append(r.sent, s)
	result, err := r.send(t, s)
	want, verdict := s.tenant.submit(s.key, s.request, r.hour, r.fairly(t, result.Operation.Splits))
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
		if !result.Replayed {
			r.remember(want, result)
		}
		checkResult(t, want, result)
	}
}

// remember takes the ledger's names for what is new, so that later commands can be about it.
func (r *run) remember(o *operation, result commands.Result) {
	r.met[o.request.route+" "+o.outcome]++
	switch route := o.request.route; {
	case route == "payment":
		o.payment.id, r.payments = result.Payment.ID.String(), append(r.payments, o.payment)
	case route == "hold" && o.payment != nil:
		o.payment.id, r.holds = result.Operation.Debit.String(), append(r.holds, o.payment)
	case route == "payment.refund", o.paidOut != nil, o.outcome == "pending":
		r.targets = append(r.targets, o)
	}
}

// fairly accepts the ledger's shares if each is its exact proportion, rounded up or down.
func (r *run) fairly(t *rapid.T, chosen domain.Splits) rounding {
	return func(amount int64, left parts, rest string) parts {
		var (
			splits []split
			total  int64
		)
		for _, s := range chosen {
			splits = append(splits, split{string(s.Account), int64(s.Amount)})
		}
		for _, weight := range left {
			total += max(0, weight)
		}
		shares := partsOf(amount, splits, rest)
		for _, name := range accountNames {
			exact := new(big.Rat).Mul(big.NewRat(amount, total), big.NewRat(max(0, left[name]), 1))
			off := exact.Sub(exact, big.NewRat(shares[name], 1))
			require.Negative(t, off.Abs(off).Cmp(big.NewRat(1, 1)), "%v is no fair share of %v", shares, left)
			r.met["rounded"] += off.Sign()
		}
		return shares
	}
}

func checkResult(t *rapid.T, want *operation, got commands.Result) {
	want.id = cmp.Or(want.id, got.Operation.ID.String())
	require.Equal(t, want.summary(), summarizeOperation(got.Operation))
	switch {
	case want.payment == nil:
		require.Zero(t, got.Payment)
		require.Nil(t, got.Hold)
	case got.Hold != nil:
		require.Equal(t, want.payment.holdSummary(), summarizeHold(*got.Hold))
	default:
		require.Equal(t, want.payment.summary(), summarizePayment(got.Payment))
		require.LessOrEqual(t, got.Payment.Captured+got.Payment.Capturable, got.Payment.Amount)
		require.LessOrEqual(t, got.Payment.Refunded, got.Payment.Captured)
	}
}

// wait moves the clock, and sometimes lets expiry catch up with it.
func (r *run) wait(t *rapid.T) {
	if r.hour += rapid.SampledFrom([]int{1, 2, 0, 7 * 24}).Draw(t, "hours"); r.openedAt == 0 && r.hour > 0 {
		r.openedAt = r.hour
		for _, tenant := range r.tenants {
			r.openings[tenant] = r.balances(t, tenant)
		}
	}
	if !oneIn(t, 2, "expire") {
		return
	}
	due, err := r.reader.Lapsed(t.Context(), timeOf(r.hour), 1<<30)
	require.NoError(t, err)
	for _, p := range slices.Concat(r.payments[1:], r.holds[1:]) {
		i := slices.IndexFunc(due, func(l domain.Lapsed) bool { return l.Subject.String() == p.id })
		require.Equal(t, p.due(r.hour), i >= 0, "whether %s is due", p.id)
		if i >= 0 {
			intent := commands.Intent{Tenant: due[i].Tenant, Actor: domain.SystemActor, Key: domain.IdempotencyKey(p.id)}
			result, err := r.ledger.Change(t.Context(), intent, due[i].Subject, domain.Expire{Processor: due[i].Processor})
			require.NoError(t, err)
			checkResult(t, p.expire(), result)
			r.met["expired "+p.id[:3]]++
		}
	}
}

// refundInFull shows that whatever went before, refunding the rest leaves no account with any of a payment.
func (r *run) refundInFull(t *rapid.T, tenant *tenant) {
	for _, p := range tenant.payments {
		if p.disputed > 0 || p.refundable() == 0 {
			continue
		}
		r.submit(t, submission{tenant, p.id, request{route: "payment.refund", payment: p, amount: p.refundable()}})
		for name, kept := range p.kept {
			require.Zero(t, kept, "%s of %s", name, p.id)
		}
		r.met["refunded in full"]++
	}
}
