package commands_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"daybook/commands"
	"daybook/domain"
	"daybook/test/testdb"
)

func twoNodes(t *testing.T) [2]node {
	pool := testdb.Pool(t)
	return [2]node{nodeOn(t, pool), nodeOn(t, pool)}
}

func TestOneKeyMakesOnePayment(t *testing.T) {
	t.Parallel()
	nodes := twoNodes(t)
	assert.Equal(t, map[string]int{"succeeded": 1, "replayed": 99}, race(100, func(i int) (commands.Result, error) {
		return nodes[i%2].Create(t.Context(), intent("k"), authorize)
	}))
}

func TestOneKeyRefundsOneOfTwoPayments(t *testing.T) {
	t.Parallel()
	nodes := twoNodes(t)
	payments := [2]domain.PaymentID{nodes[0].create(t, "a", sale), nodes[0].create(t, "b", sale)}
	assert.Equal(t, map[string]int{"succeeded": 1, "replayed": 19, "reused": 20}, race(40, func(i int) (commands.Result, error) {
		return nodes[i%2].Change(t.Context(), intent("k"), payments[i/20].Subject(), domain.Refund{Amount: 1})
	}))
}

func TestHundredsQueuedOnOnePaymentAllFinish(t *testing.T) {
	t.Parallel()
	nodes := twoNodes(t)
	payment := nodes[0].create(t, "k", sale)
	outcomes := race(800, func(i int) (commands.Result, error) { // both nodes get each key
		return nodes[i%2].Change(t.Context(), intent(i/2), payment.Subject(), domain.Refund{Amount: 3})
	})
	assert.Equal(t, map[string]int{"succeeded": 333, "refund_exceeds_captured": 67, "replayed": 400}, outcomes)
	assert.EqualValues(t, 999, nodes[1].change(t, "0", payment, domain.Refund{Amount: 3}).Payment.Refunded)
	assert.Len(t, nodes[0].events(t, payment), 401)
}

func TestACommandThatIsOvertakenIsDecidedAgain(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	payment := n.create(t, "k", sale)
	slow := n.peer(beforeFirst(func() { n.change(t, "quick", payment, domain.Refund{Amount: 600}) }))
	result := slow.change(t, "slow", payment, domain.Refund{Amount: 600})
	assert.Equal(t, domain.RefundExceedsCaptured, result.Operation.Refusal.Code)
	assert.EqualValues(t, 600, result.Payment.Refunded)
}
