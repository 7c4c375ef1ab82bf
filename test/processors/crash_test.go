package processors_test

import (
	"net/url"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands/processor/sandbox"
	"daybook/domain"
	"daybook/test/netfault"
	"daybook/test/rig"
)

// timeout is short here, because nobody may send again before a dead node's attempt has run out.
// A slow machine may then lose calls to it, which must not use up the budget.
var timeout = []string{"--processor-timeout", "4s", "--recovery-budget", "100"}

// crash is a sale, a capture and a refund, on their way through a node that is about to be killed.
type crash struct {
	*shop
	requests []rig.Request
}

// earlier is the number of operations that come before those: an authorization and a sale.
const earlier = 2

func TestCrashAtEachStep(t *testing.T) {
	t.Parallel()
	for name, step := range map[string]struct {
		behaviour string
		crash     func(crash)
	}{
		"after acceptance":            {"succeed", crash.afterAcceptance},
		"after the attempt is stored": {"succeed", crash.afterAttempt},
		"after the processor acted":   {"stall=1h", crash.afterEffect},
		"before the result is stored": {"succeed", crash.beforeResult},
	} {
		for successor, restart := range map[string]bool{"restart": true, "another node": false} {
			t.Run(name+"/"+successor, func(t *testing.T) {
				eachWorld(t, func(t *testing.T, w *world) {
					peer := w.start(t, timeout...)
					c := prepareCrash(w.newShop(t, peer), step.behaviour)
					if restart {
						peer.Stop(t)
					}
					step.crash(c)
					if restart {
						peer = w.start(t, timeout...)
					}
					c.moveTo(peer)
					c.requireRecovery()
				})
			})
		}
	}
}

func prepareCrash(s *shop, behaviour string) crash {
	authorized := s.succeed(authorize("to capture", behaviour+"@capture")).Payment.ID
	sold := s.succeed(sale("to refund", behaviour+"@refund")).Payment.ID
	return crash{s, []rig.Request{sale("order", behaviour), rig.Capture("ship", authorized, 400), rig.Refund("return", sold, 300)}}
}

// requireRecovery waits before it repeats any request, since recovery must not depend on a client that comes back.
func (c crash) requireRecovery() {
	rig.Await(c.t, "recovery", func() bool { return len(c.Operations("status=succeeded")) == earlier+len(c.requests) })
	for _, request := range c.requests {
		answer := c.Must(request)
		tally := c.box.Operation(answer.Operation.ID.String())
		assert.Equal(c.t, []any{true, 1, tally.Reference}, []any{answer.Replayed, tally.Effects, answer.Operation.ProcessorReference})
	}
	assert.Len(c.t, c.box.Operations(), earlier+len(c.requests))
	assert.EqualValues(c.t, 1000+1000+400-300, c.Balance("main"))
	c.check()
}

func (c crash) afterAcceptance() {
	c.moveTo(c.world.start(c.t, "--no-dispatch"))
	for _, request := range c.requests {
		assert.Zero(c.t, c.reach(domain.Pending, request).Operation.Attempts)
	}
	c.node.Kill()
}

func (c crash) afterAttempt() {
	c.moveTo(c.world.start(c.t, timeout...))
	c.hangCalls()
	c.node.Kill()
	require.NoError(c.t, c.box.SetMode(sandbox.Down)) // or another node's lookups could take their places
	rig.Await(c.t, "the calls to be dropped", func() bool { return c.box.Held() == 0 })
	assert.Len(c.t, c.box.Operations(), earlier)
	require.NoError(c.t, c.box.SetMode(sandbox.Up))
}

func (c crash) afterEffect() {
	c.moveTo(c.world.start(c.t, timeout...))
	c.t.Cleanup(sendAll(c.Client, c.requests...))
	c.awaitEffects()
	c.node.Kill()
}

// beforeResult kills the node once it has the processor's answer, and its append is on the way to the log.
func (c crash) beforeResult() {
	proxy, proxied := c.world.proxyLog(c.t)
	c.moveTo(proxied.Start(c.t, timeout...))
	c.world.watch(c.node.Process)
	c.hangCalls()

	const wholeWrite = 1 << 30
	appending, _ := proxy.Stall([]byte(`"verdict":"succeeded"`), wholeWrite)
	require.NoError(c.t, c.box.SetMode(sandbox.Up))
	c.awaitEffects()
	rig.Await(c.t, "the result's append", func() bool {
		select {
		case <-appending:
			return true
		default:
			return false
		}
	})
	c.node.Kill()
	proxy.Down()
}

func (c crash) hangCalls() {
	require.NoError(c.t, c.box.SetMode(sandbox.Hung))
	c.t.Cleanup(sendAll(c.Client, c.requests...))
	rig.Await(c.t, "the calls to hang", func() bool { return c.box.Held() >= len(c.requests) })
}

func (c crash) awaitEffects() {
	rig.Await(c.t, "the processor to act", func() bool { return len(c.box.Operations()) == earlier+len(c.requests) })
}

// proxyLog returns settings that reach the log through a proxy.
func (w *world) proxyLog(t *testing.T) (proxy *netfault.Proxy, proxied rig.Installation) {
	t.Helper()
	if proxied = *w.Installation; w.EventStoreURL == "" {
		proxy, proxied.DatabaseURL = netfault.Postgres(t, w.DatabaseURL)
		return proxy, proxied
	}
	address, err := url.Parse(w.EventStoreURL)
	require.NoError(t, err)
	proxy = netfault.Start(t, "tcp", address.Host)
	address.Host = proxy.Addr()
	proxied.EventStoreURL = address.String()
	return proxy, proxied
}

// sendAll tries each request in the background, as a client that may never hear the answer.
func sendAll(to *rig.Client, requests ...rig.Request) (wait func()) {
	var senders sync.WaitGroup
	for _, request := range requests {
		senders.Go(func() { _, _ = to.Try(request) })
	}
	return senders.Wait
}
