package cluster_test

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/test/rig"
)

const (
	customersPerNode = 3
	orderInterval    = 40 * time.Millisecond
	price, rebate    = 1000, 300
)

// traffic is customers who each buy and get a rebate, over and over, and who send every
// command until it is answered. It must be all that the tenant's payments come from.
type traffic struct {
	t      *testing.T
	nodes  []member
	stop   func()
	orders []atomic.Int64 // completed, by node

	mu   sync.Mutex
	paid []domain.PaymentID
}

// startTraffic returns once every node is serving it.
func startTraffic(t *testing.T, nodes ...member) *traffic {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	var customers sync.WaitGroup
	tr := &traffic{t: t, nodes: nodes, orders: make([]atomic.Int64, len(nodes)), stop: func() { cancel(); customers.Wait() }}
	t.Cleanup(tr.stop)
	for customer := range customersPerNode * len(nodes) {
		customers.Go(func() {
			node, ticks := customer%len(nodes), time.Tick(orderInterval)
			for n := 0; ctx.Err() == nil && tr.order(nodes[node], fmt.Sprintf("order-%d-%d", customer, n)); n++ {
				tr.orders[node].Add(1)
				<-ticks
			}
		})
	}
	tr.awaitService()
	return tr
}

func (tr *traffic) order(at member, key string) bool {
	sale, ok := tr.send(at, rig.Sale(key, price))
	if !ok {
		return false
	}
	tr.mu.Lock()
	tr.paid = append(tr.paid, sale.Payment.ID)
	tr.mu.Unlock()
	_, ok = tr.send(at, rig.Refund(key, sale.Payment.ID, rebate))
	return ok
}

func (tr *traffic) send(to member, request rig.Request) (rig.Answer, bool) {
	answer, err := to.shop.Persist(request)
	return answer, assert.NoError(tr.t, err) && assert.Equal(tr.t, http.StatusCreated, answer.Status, answer.Body)
}

// awaitService returns once every node has completed more orders than can have been under way.
func (tr *traffic) awaitService() {
	tr.t.Helper()
	for node := range tr.orders {
		enough := tr.orders[node].Load() + 4*customersPerNode
		rig.Await(tr.t, "orders to complete", func() bool { return tr.t.Failed() || tr.orders[node].Load() >= enough })
	}
	require.False(tr.t, tr.t.Failed())
}

// finish waits for service, and then requires that the ledger holds every order, once, and nothing else.
func (tr *traffic) finish() {
	tr.t.Helper()
	tr.awaitService()
	tr.stop()
	for _, node := range tr.nodes {
		var held []domain.PaymentID
		for _, payment := range node.shop.Payments("") {
			held = append(held, payment.ID)
			require.EqualValues(tr.t, rebate, payment.Refunded)
		}
		require.ElementsMatch(tr.t, tr.paid, held)
		require.EqualValues(tr.t, len(tr.paid)*(price-rebate), node.shop.Balance("main"))
	}
}
