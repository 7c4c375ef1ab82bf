// Package accounts_test uses accounts, splits, transfers, holds, payouts and batches through the real program.
// Payouts that go to a processor are in test/processors.
package accounts_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// TestScenarios gives each scenario a tenant of its own on two shared nodes, and then checks its books and messages.
func TestScenarios(t *testing.T) {
	scenarios := map[string]func(*testing.T, *market){
		"accounts: opening":                        accountsOpenOnce,
		"accounts: overdrafts":                     overdraftBoundsDebits,
		"accounts: an asset funds others":          assetNeedsOverdraft,
		"accounts: freezing":                       freezingStopsDebits,
		"accounts: a key that is a name":           keyMayBeAnAccountsName,
		"adjustments":                              adjustmentsAreUnguarded,
		"splits: captures in parts":                capturesShareExactly,
		"splits: refunds in parts":                 refundsShareExactly,
		"splits: a command's own":                  ownSplitsOverrideTheShares,
		"holds: captures and releases":             holdIsCapturedInParts,
		"holds: expiry":                            holdExpires,
		"payouts: a refusal stays":                 refusedPayoutStaysRefused,
		"payouts: one comes back":                  returnedPayoutIsPaidAgain,
		"payouts: a chargeback follows":            chargebackOverdraws,
		"money: balances never wrap":               balancesNeverWrap,
		"money: currencies are apart":              currenciesAreApart,
		"racing: transfers":                        racingTransfersFitTheBalance,
		"racing: every kind of debit":              racingDebitsShareOneLimit,
		"racing: captures of a hold":               racingCapturesFitTheHold,
		"racing: the other node's commands count":  acknowledgedCommandsCount,
		"racing: the largest commands":             largestCommandsRace,
		"batches: as if sent alone":                batchedCommandsStandAlone,
		"batches: order on one payment":            batchKeepsOrder,
		"batches: repeats":                         batchRepeats,
		"batches: limits":                          batchLimits,
		"batches: roles":                           batchChecksEachRole,
		"bad input names its field":                badInputNamesItsField,
		"the manual's marketplace works as stated": manualsExampleHolds,
	}
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		in.NATSURL = rig.StartNATS(t).URL()
		first, second := in.Start(t), in.Start(t)
		for name, scenario := range scenarios {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				m := newMarket(t, in, first, second)
				scenario(t, m)
				m.CheckBooks()
				m.CheckStream(in.NATSURL)
			})
		}
	})
}

// market is a tenant, with a client that holds its admin key on each of two nodes.
type market struct {
	*rig.Client
	peer   *rig.Client
	t      *testing.T
	in     *rig.Installation
	node   *rig.Node
	tenant rig.Tenant
	hooks  domain.EndpointURL // where its webhook endpoints point, if it has any
}

func newMarket(t *testing.T, in *rig.Installation, node, peer *rig.Node) *market {
	t.Helper()
	tenant := in.NewTenant(t)
	return &market{Client: node.Client(t, tenant.Key), peer: peer.Client(t, tenant.Key), t: t, in: in, node: node, tenant: tenant}
}

// as returns a client with a new key of the role.
func (m *market) as(role domain.Role) *rig.Client {
	m.t.Helper()
	return m.node.Client(m.t, m.in.NewKey(m.t, m.tenant, role, string(role)))
}

func (m *market) open(names ...domain.Account) {
	m.t.Helper()
	for _, name := range names {
		m.expect(created, rig.Open(name))
	}
}

// expect requires a command's final answer to have this outcome, such as "201" or "422 account_frozen".
func (m *market) expect(want string, request rig.Request) rig.Answer {
	m.t.Helper()
	answer, err := m.Persist(request)
	require.NoError(m.t, err)
	require.Equal(m.t, want, outcome(answer), "%s: %.1000s", request.Path, answer.Body)
	return answer
}

// outcome is the status, and a problem's code and field.
func outcome(answer rig.Answer) string {
	return strings.TrimSpace(fmt.Sprint(answer.Status, " ", answer.Code, " ", answer.Field))
}

func tally(answers []rig.Answer) map[string]int {
	counts := map[string]int{}
	for _, answer := range answers {
		counts[outcome(answer)]++
	}
	return counts
}

const (
	created = "201"
	short   = "422 insufficient_funds"
)

type balances map[domain.Account]int64

// requireBalances requires these to be all the balances in USD that are not zero.
func (m *market) requireBalances(want balances) {
	m.t.Helper()
	got := balances{}
	for _, row := range m.Balances("currency=USD") {
		if row.Balance.Sign() != 0 {
			got[row.Account] = row.Balance.Int64()
		}
	}
	require.Equal(m.t, want, got)
}

// outside is the account of the processor that every tenant has.
const outside = "processor:external"

func split(account domain.Account, amount domain.Amount) domain.Split {
	return domain.Split{Account: account, Amount: amount}
}

// numbered makes n requests, and offers each a key of its own.
func numbered(prefix string, n int, request func(key string) rig.Request) []rig.Request {
	requests := make([]rig.Request, n)
	for i := range requests {
		requests[i] = request(fmt.Sprint(prefix, "-", i))
	}
	return requests
}

func requireRepeat(t *testing.T, first, repeat rig.Answer) {
	t.Helper()
	require.Equal(t, outcome(first), outcome(repeat), repeat.Body)
	require.Equal(t, first.Operation.ID, repeat.Operation.ID)
	require.True(t, repeat.Replayed, "the answer is not marked as a repeat")
}
