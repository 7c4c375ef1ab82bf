package accounts_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"daybook/domain"
	"daybook/test/rig"
)

func change(key string, account domain.Account, body string) rig.Request {
	return rig.Post(key, "/v1/accounts/"+string(account)+"/changes", body)
}

func accountsOpenOnce(t *testing.T, m *market) {
	opened := m.expect(created, rig.Post("open", "/v1/accounts", `{"name":"seller:ann","metadata":{"tier":"gold"}}`))
	assert.Equal(t, domain.Liability, opened.Account.Type)
	assert.Equal(t, opened.Account, rig.Read[domain.AccountSetup](m.peer, "/v1/accounts/seller:ann"))
	spelledOut := `{"name":"seller:ann","type":"liability","overdraft":{"USD":0},"metadata":{"tier":"gold"}}`
	requireRepeat(t, opened, m.peer.Send(rig.Post("open", "/v1/accounts", spelledOut)))

	m.expect("422 account_exists", rig.Open("seller:ann"))
	m.expect("422 account_exists", rig.Open("main"))
	m.expect("404 not_found", change("freeze", "seller:bo", `{"frozen":true}`))
	rivals := numbered("rival", 10, func(key string) rig.Request { return rig.Post(key, "/v1/accounts", `{"name":"seller:bo"}`) })
	assert.Equal(t, map[string]int{created: 1, "422 account_exists": 9}, tally(m.race(rivals, nil)))
	assert.Len(t, m.Accounts("prefix=seller:"), 2)
}

func overdraftBoundsDebits(t *testing.T, m *market) {
	m.expect(created, rig.Post("open", "/v1/accounts", `{"name":"wallet","overdraft":{"usd":500}}`))
	m.expect(short, rig.Transfer("too much", "wallet", "main", 501))
	m.expect(created, rig.Transfer("all of it", "wallet", "main", 500))
	m.expect(short, rig.Hold("one more", "wallet", "main", 1))
	m.expect(short, rig.Post("euros", "/v1/transfers", domain.Transfer{From: "wallet", To: "main", Amount: 1, Currency: "EUR"}))

	m.expect(created, change("raise", "wallet", `{"overdraft":"unlimited"}`))
	assert.Equal(t, created, outcome(m.peer.Send(rig.Transfer("a fortune", "wallet", "main", 1_000_000))))
	m.expect(created, change("withdraw", "wallet", `{"overdraft":{}}`))
	m.expect(short, rig.Payout("after that", "wallet", 1))
	m.requireBalances(balances{"wallet": -1_000_500, "main": 1_000_500})
}

func assetNeedsOverdraft(_ *testing.T, m *market) {
	m.expect(created, rig.Post("open", "/v1/accounts", `{"name":"cash","type":"asset"}`))
	m.expect(short, rig.Transfer("first", "cash", "main", 100))
	m.expect(created, change("allow", "cash", `{"overdraft":"unlimited"}`))
	m.expect(created, rig.Transfer("second", "cash", "main", 100))
	m.requireBalances(balances{"cash": 100, "main": 100})
}

func freezingStopsDebits(t *testing.T, m *market) {
	m.open("ann")
	payment := m.expect(created, rig.Sale("order", 1000)).Payment.ID
	hold := m.expect(created, rig.Hold("earlier", "main", "ann", 100)).Hold.ID
	m.expect(created, change("freeze", "main", `{"frozen":true}`))
	debits := []rig.Request{rig.Transfer("k", "main", "ann", 1), rig.Hold("k", "main", "ann", 1), rig.Payout("k", "main", 1)}
	assert.Equal(t, map[string]int{"422 account_frozen": 3}, tally(m.peer.Race(debits...)))
	assert.Len(t, m.Accounts("frozen=true"), 1)

	m.expect(created, rig.Sale("money in", 500))
	m.expect(created, rig.Refund("money back", payment, 300))
	m.expect(created, rig.CaptureHold("already set aside", hold, 100))

	m.expect(created, change("thaw", "main", `{"frozen":false}`))
	assert.Equal(t, map[string]int{"422 account_frozen": 3}, tally(m.Race(debits...)), "a refusal stays its key's answer")
	m.expect(created, rig.Transfer("thawed", "main", "ann", 1))
	m.requireBalances(balances{outside: 1200, "main": 1099, "ann": 101})
}

// Streams and operations both get their IDs from hashes of text that the client chooses.
func keyMayBeAnAccountsName(t *testing.T, m *market) {
	m.expect(created, rig.Sale("main", 1000))
	m.expect(created, rig.Post("bo", "/v1/accounts", `{"name":"ann"}`))
	m.expect(created, rig.Post("ann", "/v1/accounts", `{"name":"bo"}`))
	for _, request := range []rig.Request{
		rig.Open("cy"), rig.Post("main", "/v1/accounts", `{"name":"di"}`), change("ann", "ann", `{"frozen":false}`),
		rig.Transfer("main", "main", "ann", 100), rig.Hold("ann", "ann", "bo", 10), rig.Payout("ann", "ann", 10),
	} {
		requireRepeat(t, m.expect(created, request), m.peer.Send(request))
	}
	m.requireBalances(balances{outside: 990, "main": 900, "ann": 80, "held:ann": 10})
}

func adjustmentsAreUnguarded(t *testing.T, m *market) {
	m.open("ann")
	m.expect(created, change("freeze", "ann", `{"frozen":true}`))
	wrong := m.expect(created, rig.Sale("order", 1000)).Operation.ID
	adjustment := m.expect(created, rig.Post("fix", "/v1/adjustments", domain.Adjust{
		Reason: "booked to the wrong account", Corrects: wrong,
		Postings: []domain.Posting{
			{Debit: "ann", Credit: "main", Amount: 700, Currency: "usd"},
			{Debit: "main", Credit: "ann", Amount: 200, Currency: "USD"},
			{Debit: "bank:external", Credit: outside, Amount: 900, Currency: "USD"},
		},
	})).Operation
	assert.Equal(t, wrong, m.Operation(adjustment.ID).Target)
	m.requireBalances(balances{outside: 100, "bank:external": 900, "main": 1500, "ann": -500})
	m.expect(short, rig.Payout("too much", "main", 1501))
	m.expect(created, rig.Payout("all of it", "main", 1500))
}
