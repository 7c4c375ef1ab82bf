package accounts_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"daybook/domain"
	"daybook/test/rig"
)

func refusedPayoutStaysRefused(t *testing.T, m *market) {
	refusal := m.expect(short, rig.Payout("friday", "main", 500))
	m.expect(created, rig.Sale("order", 1000))
	requireRepeat(t, refusal, m.peer.Send(rig.Payout("friday", "main", 500)))
	m.expect(created, rig.Payout("monday", "main", 500))
	assert.Len(t, m.Payouts(""), 1)
	m.requireBalances(balances{outside: 500, "main": 500})
}

func returnedPayoutIsPaidAgain(t *testing.T, m *market) {
	m.expect(created, rig.Sale("order", 1000))
	reversals := rig.OperationPath(m.expect(created, rig.Payout("first", "main", 1000)).Operation.ID) + "/reversals"
	assert.EqualValues(t, "reversed", m.expect(created, rig.Post("returned", reversals, nil)).Payout.Status)
	m.expect("422 invalid_state", rig.Post("returned again", reversals, nil))
	m.expect("402 reversed", rig.Payout("first", "main", 1000))

	m.expect(created, rig.Sale("another order", 500))
	m.expect(short, rig.Payout("too much", "main", 1501))
	m.expect(created, rig.Payout("second", "main", 1500))
	var statement []domain.Amount
	for _, entry := range m.Entries("account=main") {
		if entry.Debit == "main" {
			entry.Amount = -entry.Amount
		}
		statement = append(statement, entry.Amount)
	}
	assert.Equal(t, []domain.Amount{1000, -1000, 1000, 500, -1500}, statement)
}

func chargeback(key string, payment domain.PaymentID, amount domain.Amount) rig.Request {
	return rig.Post(key, rig.PaymentPath(payment)+"/disputes", domain.DisputeReport{
		Reference: key, Status: domain.DisputeOpen, Movements: []domain.Movement{{ID: "out", Amount: -amount}},
	})
}

func chargebackOverdraws(t *testing.T, m *market) {
	payment := m.expect(created, rig.Sale("order", 1000)).Payment.ID
	m.expect(created, rig.Payout("everything", "main", 1000))
	m.expect(created, chargeback("chargeback", payment, 400))
	m.requireBalances(balances{outside: -400, "main": -400})
	assert.Contains(t, m.expect(short, rig.Payout("more", "main", 1)).Operation.Refusal.Message, "-400 is available")
}

func balancesNeverWrap(t *testing.T, m *market) {
	m.open("ann")
	fortune := domain.Adjust{Reason: "a fortune"}
	for range domain.MaxAdjustmentPostings {
		fortune.Postings = append(fortune.Postings, domain.Posting{Debit: outside, Credit: "main", Amount: domain.MaxAmount, Currency: "USD"})
	}
	m.batch(numbered("fortune", 93, func(key string) rig.Request { return rig.Post(key, "/v1/adjustments", fortune) })...)
	m.expect(created, rig.Transfer("some of it", "main", "ann", domain.MaxAmount))
	assert.Equal(t, "9298999999999990701", m.Balances("account=main")[0].Balance.String(), "more than 2^63")
}

func currenciesAreApart(t *testing.T, m *market) {
	m.open("ann")
	for currency, amount := range map[domain.Currency]domain.Amount{"JPY": 80, "KWD": 1234, "USD": 1234} {
		transfer := domain.Transfer{From: "main", To: "ann", Amount: amount + 1, Currency: currency}
		m.expect(created, rig.Create(string(currency), domain.CreatePayment{Amount: amount, Currency: currency}))
		m.expect(short, rig.Post("too much "+string(currency), "/v1/transfers", transfer))
		transfer.Amount = amount - 1
		m.expect(created, rig.Post(string(currency), "/v1/transfers", transfer))
		assert.EqualValues(t, amount-1, m.Balances("account=ann&currency=" + string(currency))[0].Balance.Int64())
	}
}
