// Package chaos_test is the fault campaign, which docs/faults.md describes.
package chaos_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/test/chaos/checker"
	"daybook/test/rig"
)

var (
	seedFlag     = flag.Uint64("seed", 1, "chooses the commands and the faults")
	commandsFlag = flag.Int64("commands", 3000, "the least number of commands, not counting repeats")
	faultsFlag   = flag.Int("faults", 0, "the number of faults (default: one of each kind)")
	storeFlag    = flag.String("store", "both", "postgres, esdb or both")
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestCampaign(t *testing.T) {
	stores := []rig.Store{rig.Postgres, rig.EventStoreDB}
	if *storeFlag != "both" {
		require.Contains(t, stores, rig.Store(*storeFlag), "-store")
		stores = []rig.Store{rig.Store(*storeFlag)}
	}
	require.True(t, *commandsFlag > 0 && *faultsFlag >= 0, "-commands must be above zero, and -faults not below")
	for _, store := range stores {
		t.Run(string(store), func(t *testing.T) {
			t.Parallel()
			t.Logf("seed %d", *seedFlag)
			newCampaign(t, store).run(planWaves(*seedFlag, store, *faultsFlag))
		})
	}
}

// campaign is one run on one store. Faults are struck on the test's goroutine. All others report to the verdict.
type campaign struct {
	*world
	verdict   *checker.Verdict
	follower  *follower
	receiver  *receiver
	consumers *consumers
	office    *office

	// issued counts commands, and beyond allowed the traffic slows to a trickle.
	issued, allowed atomic.Int64
	batching        atomic.Int64
	clients         []*client
	// tries counts requests by answer, misbehaviour what the sandbox was told to do, and struck the faults.
	tries, misbehaviour, struck tally
}

func newCampaign(t *testing.T, store rig.Store) *campaign {
	c := &campaign{world: newWorld(t, store), verdict: new(checker.Verdict)}
	c.follower, c.receiver, c.consumers = newFollower(c), newReceiver(t), newConsumers(c)
	c.office = newOffice(c)
	t.Cleanup(func() {
		if violations := c.verdict.String(); violations != "" {
			t.Errorf("with seed %d:\n%s", *seedFlag, violations)
		}
		if t.Failed() {
			assert.NoError(t, c.follower.dump(filepath.Join(c.evidence, "events.jsonl")))
		}
	})
	return c
}

func (c *campaign) run(waves []wave) {
	began := time.Now()
	c.office.open()
	c.consumers.start()
	stopFollowing := c.background(c.follower.run)
	stopOperator := c.background(c.office.operate)
	stopTraffic := c.background(append(c.customers(), c.office.administer)...)

	for i, w := range waves {
		c.awaitCommands(*commandsFlag * int64(i+1) / int64(len(waves)+1))
		c.unleash(w)
	}
	c.awaitCommands(*commandsFlag)
	stopTraffic()
	stopFollowing()
	c.t.Logf("traffic and faults took %s", time.Since(began).Round(time.Second))

	c.awaitStillness()
	c.office.reconcile()
	c.awaitStillness()
	stopOperator()
	c.awaitStillness()
	c.report()
	c.judge()
	c.t.Logf("judged %d events; all took %s", c.follower.ledger.Events(), time.Since(began).Round(time.Second))
}

// background runs each function until stop is called, or the test ends. Work in hand is finished on stop.
func (c *campaign) background(loops ...func(stopping context.Context)) (stop func()) {
	stopping, cancel := context.WithCancel(c.t.Context())
	var running sync.WaitGroup
	for _, loop := range loops {
		running.Go(func() { loop(stopping) })
	}
	stop = func() { cancel(); running.Wait() }
	c.t.Cleanup(stop)
	return stop
}

// await ends the campaign at the first violation, since what follows one is mostly its echo.
func (c *campaign) await(what string, condition func() bool) {
	c.t.Helper()
	rig.Await(c.t, what, func() bool {
		for _, n := range c.nodes {
			if n.address.Load() != nil && n.Exited() {
				c.verdict.Violate(checker.Ended, "node %s has ended by itself", n.name)
			}
		}
		if len(c.verdict.Broken()) > 0 {
			c.t.FailNow()
		}
		return condition()
	})
}

// awaitProgress is await for a count that may take long to reach its goal, but must keep rising.
func (c *campaign) awaitProgress(what string, goal int64, count func() int64) {
	c.t.Helper()
	for reached := count(); reached < goal; reached = count() {
		c.await(fmt.Sprintf("%s to go beyond %d of %d", what, reached, goal), func() bool { return count() > reached })
	}
}

// awaitCommands returns once that many are issued, and both nodes are serving.
func (c *campaign) awaitCommands(total int64) {
	c.t.Helper()
	c.allowed.Store(total)
	for _, n := range c.nodes {
		before := n.served.Load()
		c.await("node "+n.name+" to serve", func() bool { return n.served.Load() > before })
	}
	c.awaitProgress("commands", total, c.issued.Load)
}

func (c *campaign) commands() (all []*checker.Command) {
	for _, client := range c.clients {
		all = append(all, client.commands...)
	}
	return all
}

func (c *campaign) report() {
	var outcomes, routes, discrepancies tally
	for _, command := range c.commands() {
		if status := command.Acknowledged(); status != "" {
			outcomes.add(string(status), 1)
		} else {
			outcomes.add("turned away", 1)
		}
	}
	for _, client := range c.clients {
		for scope, n := range client.scopes {
			routes.add(scope, n)
		}
	}
	for kind, n := range c.follower.ledger.Discrepancies() {
		discrepancies.add(kind, n)
	}
	c.t.Logf("\ncommands by last answer: %s\ncommands by kind: %s\ntries: %s\nfaults: %s\nprocessor's behaviours: %s\ndiscrepancies: %s",
		&outcomes, &routes, &c.tries, &c.struck, &c.misbehaviour, &discrepancies)
}

// tally counts by name, and is safe for concurrent use.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(name string, n int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	t.counts[name] += n
}

func (t *tally) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	total, parts := 0, []string{}
	for _, name := range slices.Sorted(maps.Keys(t.counts)) {
		total, parts = total+t.counts[name], append(parts, fmt.Sprintf("%s %d", name, t.counts[name]))
	}
	return fmt.Sprintf("%d (%s)", total, strings.Join(parts, "; "))
}

// pause reports whether the time passed before ctx ended.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
