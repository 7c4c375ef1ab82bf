package e2e_test

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"daybook/test/rig"
)

const (
	customers    = 16
	saleAmount   = 1000
	refundAmount = 300
)

// exchange is a request and its answer, which is zero if none came.
type exchange struct {
	request rig.Request
	answer  rig.Answer
}

func (e exchange) acknowledged() bool { return e.answer.Status == http.StatusCreated }

// traffic is customers who each buy and get a part back, again and again. One who is not acknowledged leaves.
type traffic struct {
	running  sync.WaitGroup
	stopping atomic.Bool

	mu        sync.Mutex
	exchanges []exchange
}

// startTraffic starts one purchase for each tick of pace, or as many as it can if pace is zero.
func startTraffic(t *testing.T, s shop, pace time.Duration) *traffic {
	load, ticks := &traffic{}, time.Tick(pace)
	for customer := range customers {
		load.running.Go(func() {
			for n := 0; !load.stopping.Load(); n++ {
				if ticks != nil {
					<-ticks
				}
				key := fmt.Sprint(customer, "-", n)
				sale := load.send(s, rig.Sale(key, saleAmount))
				if !sale.acknowledged() || !load.send(s, rig.Refund(key, sale.answer.Payment.ID, refundAmount)).acknowledged() {
					return
				}
			}
		})
	}
	t.Cleanup(func() { load.stop() })
	return load
}

func (load *traffic) send(s shop, request rig.Request) exchange {
	answer, _ := s.Try(request) // a request without an answer is kept as such
	load.mu.Lock()
	defer load.mu.Unlock()
	load.exchanges = append(load.exchanges, exchange{request, answer})
	return exchange{request, answer}
}

// awaitMore returns once n further commands have been sent.
func (load *traffic) awaitMore(t *testing.T, n int) {
	t.Helper()
	count := func() int {
		load.mu.Lock()
		defer load.mu.Unlock()
		return len(load.exchanges)
	}
	goal := count() + n
	rig.Await(t, "more traffic", func() bool { return count() >= goal })
}

func (load *traffic) stop() []exchange {
	load.stopping.Store(true)
	return load.wait()
}

// wait returns once every customer has left.
func (load *traffic) wait() []exchange {
	load.running.Wait()
	return load.exchanges
}

func assertAllAcknowledged(t *testing.T, exchanges []exchange) {
	t.Helper()
	for _, e := range exchanges {
		assert.True(t, e.acknowledged(), "%v was answered with %d %s", e.request, e.answer.Status, e.answer.Body)
	}
}
