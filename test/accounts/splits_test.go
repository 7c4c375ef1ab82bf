package accounts_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"daybook/domain"
	"daybook/test/rig"
)

// The replay that ends each scenario shows that every part sums exactly.
func capturesShareExactly(_ *testing.T, m *market) {
	m.open("ann", "bo")
	id := m.expect(created, rig.Create("order", domain.CreatePayment{
		Amount: 250, Capture: domain.CaptureManual, Splits: domain.Splits{split("ann", 83), split("bo", 84)},
	})).Payment.ID
	m.expect(created, rig.Capture("first", id, 100))
	m.requireBalances(balances{outside: 100, "main": 33, "ann": 33, "bo": 34})
	m.expect(created, rig.Capture("second", id, 1))
	m.expect(created, rig.Capture("third", id, 149))
	m.requireBalances(balances{outside: 250, "main": 83, "ann": 83, "bo": 84})
}

func refundsShareExactly(t *testing.T, m *market) {
	m.open("ann", "commission")
	id := m.expect(created, rig.Create("order", domain.CreatePayment{
		Amount: 100, Account: "ann", Splits: domain.Splits{split("commission", 10)},
	})).Payment.ID
	for i, part := range []struct{ amount, commission domain.Amount }{{33, 3}, {33, 3}, {34, 4}} {
		refund := m.expect(created, rig.Refund(fmt.Sprint("return-", i), id, part.amount)).Operation
		assert.Equal(t, domain.Splits{split("commission", part.commission)}, refund.Splits)
	}
	m.requireBalances(balances{})
}

func ownSplitsOverrideTheShares(_ *testing.T, m *market) {
	m.open("ann", "courier")
	id := m.expect(created, rig.Create("order", domain.CreatePayment{
		Amount: 1000, Capture: domain.CaptureManual, Splits: domain.Splits{split("ann", 900)},
	})).Payment.ID
	m.expect(created, rig.Post("ship", rig.PaymentPath(id)+"/captures", domain.Capture{
		Amount: 600, Final: true, Splits: domain.Splits{split("ann", 500), split("courier", 50)},
	}))
	refund := func(key string, amount domain.Amount, splits ...domain.Split) rig.Request {
		return rig.Post(key, rig.PaymentPath(id)+"/refunds", domain.Refund{Amount: amount, Splits: splits})
	}
	m.expect("422 refund_exceeds_captured", refund("above a split", 51, split("courier", 51)))
	m.expect("422 refund_exceeds_captured", refund("above the rest", 52, split("courier", 1)))
	late := m.expect(created, refund("late", 50, split("courier", 50))).Operation.ID
	m.requireBalances(balances{outside: 550, "main": 50, "ann": 500})

	m.expect(created, rig.Post("came back", rig.OperationPath(late)+"/reversals", nil))
	m.requireBalances(balances{outside: 600, "main": 50, "ann": 500, "courier": 50})
	m.expect(created, refund("everything", 600))
	m.requireBalances(balances{})
}
