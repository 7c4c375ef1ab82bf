package chaos_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"daybook/test/rig"
)

const (
	maxOverlap = 3
	// A wave lasts for up to shortHold. A few last for longHold, which outlasts leases and calls to the processor.
	shortHold, longHold = 600 * time.Millisecond, 6 * time.Second
)

// wave is faults that overlap. They are struck in order, and healed in reverse.
type wave struct {
	faults []fault
	victim int
	hold   time.Duration
}

// planWaves deals from a shuffled deck, so that each kind has come once before any comes twice. A count of zero is one deck.
func planWaves(seed uint64, store rig.Store, count int) (waves []wave) {
	random := rand.New(rand.NewPCG(seed, math.MaxUint64))
	for round, left := 0, cmp.Or(count, len(deck(store, 0))); left > 0; round++ {
		cards := deck(store, round)
		random.Shuffle(len(cards), func(i, j int) { cards[i], cards[j] = cards[j], cards[i] })
		cards = cards[:min(left, len(cards))]
		left -= len(cards)
		for len(cards) > 0 {
			w := wave{victim: random.IntN(2), hold: time.Duration(random.Int64N(int64(shortHold)))}
			if round > 0 && random.IntN(20) == 0 {
				w.hold = longHold
			}
			cards = w.deal(cards, 1+random.IntN(maxOverlap))
			waves = append(waves, w)
		}
	}
	return waves
}

func deck(store rig.Store, round int) []fault {
	return slices.DeleteFunc(slices.Clone(faults), func(f fault) bool {
		return (f.only != "" && f.only != store) || (f.rounds > 0 && round >= f.rounds)
	})
}

// deal takes up to size faults of different parts, and returns the rest.
func (w *wave) deal(cards []fault, size int) (rest []fault) {
	for _, card := range cards {
		if len(w.faults) < size && !slices.ContainsFunc(w.faults, func(f fault) bool { return f.part == card.part }) {
			w.faults, w.hold = append(w.faults, card), max(w.hold, card.hold)
		} else {
			rest = append(rest, card)
		}
	}
	slices.SortFunc(w.faults, func(a, b fault) int { return cmp.Compare(a.part, b.part) })
	return rest
}

// unleash has the traffic run at full speed until each fault has landed, and strikes only while commands are in flight.
func (c *campaign) unleash(w wave) {
	victim, heals := c.nodes[w.victim], []func(){}
	for _, f := range w.faults {
		if f.prepare != nil {
			f.prepare(c)
		}
	}
	c.sendWebhooksTo(victim)
	c.allowed.Store(math.MaxInt64)
	for _, f := range w.faults {
		c.await("commands in flight", func() bool { return c.exposed(victim) >= customers/16 })
		c.diary = fmt.Appendf(c.diary, "%s node %s, %d in flight: %s\n", time.Now().Format(time.RFC3339Nano), victim.name, c.exposed(victim), f.name)
		heals = append(heals, f.strike(c, victim))
		c.struck.add(f.name, 1)
	}
	c.allowed.Store(c.issued.Load() + *commandsFlag/100)
	pause(c.t.Context(), w.hold)
	for _, heal := range slices.Backward(heals) {
		heal()
	}
	c.diary = fmt.Appendf(c.diary, "%s healed\n", time.Now().Format(time.RFC3339Nano))
}

// exposed counts the requests in flight on the victim, or on the other node once the victim is dead.
func (c *campaign) exposed(victim *node) int64 {
	if victim.address.Load() == nil {
		victim = c.other(victim)
	}
	return victim.inFlight.Load()
}
