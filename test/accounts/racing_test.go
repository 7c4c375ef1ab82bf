package accounts_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"daybook/domain"
	"daybook/test/netfault"
	"daybook/test/rig"
)

// race sends the requests all at once, to each node in turn. If given, underWay is called at the first answer.
func (m *market) race(requests []rig.Request, underWay func()) []rig.Answer {
	m.t.Helper()
	var (
		answers = make([]rig.Answer, len(requests))
		clients = []*rig.Client{m.Client, m.peer}
		start   = make(chan struct{})
		racers  errgroup.Group
		first   sync.Once
	)
	for i, request := range requests {
		racers.Go(func() (err error) {
			<-start
			if answers[i], err = clients[i%2].Persist(request); underWay != nil {
				first.Do(underWay)
			}
			return err
		})
	}
	close(start)
	require.NoError(m.t, racers.Wait())
	return answers
}

func racingTransfersFitTheBalance(t *testing.T, m *market) { raceTransfers(t, m, nil) }

func raceTransfers(t *testing.T, m *market, underWay func()) {
	m.open("ann")
	m.expect(created, rig.Sale("order", 5000))
	transfers := numbered("transfer", 200, func(key string) rig.Request { return rig.Transfer(key, "main", "ann", 100) })
	answers := m.race(transfers, underWay)
	assert.Equal(t, map[string]int{created: 50, short: 150}, tally(answers))
	m.requireBalances(balances{outside: 5000, "ann": 5000})

	m.expect(created, rig.Sale("enough for the rest", 15000))
	for i, repeat := range m.race(transfers[1:], nil) { // each goes to the other node
		requireRepeat(t, answers[i+1], repeat)
	}
}

// The rebuild has filled its tables before the account has a cent, and goes on to swap them in at the first answer.
func TestRacingTransfersDuringRebuild(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		m := newMarket(t, in, in.Start(t), in.Start(t))
		proxied := *in
		var proxy *netfault.Proxy
		proxy, proxied.DatabaseURL = netfault.Postgres(t, in.DatabaseURL)
		filled, resume := proxy.Stall([]byte("ANALYZE"), 1)
		rebuild := proxied.Spawn(t, "rebuild")
		rig.Await(t, "the new tables to be filled", func() bool {
			select {
			case <-filled:
				return true
			default:
				return false
			}
		})

		raceTransfers(t, m, resume)
		require.Zero(t, rebuild.Wait(t))
		m.expect(short, rig.Transfer("after the rebuild", "main", "ann", 15001))
		m.CheckBooks()
	})
}

func racingDebitsShareOneLimit(t *testing.T, m *market) {
	m.open("ann")
	m.expect(created, rig.Sale("order", 2000))
	m.expect(created, change("allow", "main", `{"overdraft":{"USD":500}}`))
	answers := m.race(slices.Concat(
		numbered("debit", 20, func(key string) rig.Request { return rig.Transfer(key, "main", "ann", 100) }),
		numbered("debit", 20, func(key string) rig.Request { return rig.Hold(key, "main", "ann", 100) }),
		numbered("debit", 20, func(key string) rig.Request { return rig.Payout(key, "main", 100) }),
	), nil)
	assert.Equal(t, map[string]int{created: 25, short: 35}, tally(answers))
	assert.EqualValues(t, -500, m.Balance("main"))
}

func racingCapturesFitTheHold(t *testing.T, m *market) {
	m.open("ann")
	m.expect(created, rig.Sale("order", 1000))
	id := m.expect(created, rig.Hold("booking", "main", "ann", 1000)).Hold.ID
	answers := m.race(numbered("capture", 20, func(key string) rig.Request { return rig.CaptureHold(key, id, 300) }), nil)
	assert.Equal(t, map[string]int{created: 3, "422 capture_exceeds_authorized": 17}, tally(answers))
	m.requireBalances(balances{outside: 1000, "held:main": 100, "ann": 900})
}

// Neither a sale nor a refund passes through the account's stream, so only a fresh balance can show them.
func acknowledgedCommandsCount(t *testing.T, m *market) {
	m.open("ann")
	for round := range 10 {
		key := fmt.Sprint("round-", round)
		payment := m.peer.Must(rig.Sale(key, 100)).Payment.ID
		m.expect(created, rig.Transfer(key, "main", "ann", 40))
		m.peer.Must(rig.Refund(key, payment, 60))
		m.expect(short, rig.Transfer(key+" after the refund", "main", "ann", 1))
	}
	assert.EqualValues(t, 400, m.Balance("ann"))
}

// A few of these events are more than one append can hold.
func largestCommandsRace(t *testing.T, m *market) {
	const racers = 8
	long := func(i, length int) string { return fmt.Sprintf("%03d", i) + strings.Repeat("x", length-3) }
	source, metadata := domain.Account(long(999, domain.MaxNameBytes)), domain.Metadata{}
	for i := range domain.MaxMetadataKeys {
		metadata[long(i, 200)] = long(i, domain.MaxMetadataCharacters) // longer keys would take the body past its limit
	}
	var splits domain.Splits
	opens := []rig.Request{rig.Open(source)}
	for i := range domain.MaxSplits {
		name := domain.Account(long(i, domain.MaxNameBytes))
		splits, opens = append(splits, split(name, racers)), append(opens, rig.Open(name))
	}
	m.batch(opens...)

	const part = domain.MaxSplits + 1000
	payment := m.expect(created, rig.Create("order", domain.CreatePayment{
		Amount: racers * part, Account: source, Capture: domain.CaptureManual, Splits: splits, Metadata: metadata,
	})).Payment.ID
	transfer := domain.Transfer{From: source, To: "main", Amount: 1000, Currency: "USD", Splits: splits, Metadata: metadata}
	for _, request := range []func(string) rig.Request{
		func(key string) rig.Request { return rig.Capture(key, payment, part) },
		func(key string) rig.Request { return rig.Post(key, "/v1/transfers", transfer) },
		func(key string) rig.Request { return rig.Refund(key, payment, part) },
	} {
		assert.Equal(t, map[string]int{created: racers}, tally(m.Race(numbered("large", racers, request)...)))
	}
	assert.EqualValues(t, -racers*1000, m.Balance(source))
	assert.EqualValues(t, racers*racers, m.Balance(splits[0].Account))
}
