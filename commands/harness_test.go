package commands_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands"
	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/postgres"
	"daybook/test/testdb"
)

func TestMain(m *testing.M) { testdb.Main(m) }

var (
	tenant    = domain.TenantID{1}
	sale      = domain.CreatePayment{Amount: 1000, Currency: "USD", Processor: "external"}
	authorize = domain.CreatePayment{Amount: 1000, Currency: "USD", Processor: "external", Capture: domain.CaptureManual}
)

// clock stands still until it is moved.
type clock struct{ elapsed atomic.Int64 }

func (c *clock) now() time.Time {
	return time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC).Add(time.Duration(c.elapsed.Load()))
}

func (c *clock) advance(by time.Duration) { c.elapsed.Add(int64(by)) }

// hooked is a store that takes events of any time, and lets a test step in around its appends.
type hooked struct {
	eventstore.Store
	around func(send func() error) error
}

func (h hooked) Append(ctx context.Context, a eventstore.Append) error {
	a.Decided = time.Time{}
	send := func() error { return h.Store.Append(ctx, a) }
	if h.around == nil {
		return send()
	}
	return h.around(send)
}

// node is a ledger on a real log.
type node struct {
	*commands.Ledger
	*clock
	store eventstore.Store
}

func newNode(t *testing.T) node { return nodeOn(t, testdb.Pool(t)) }

func nodeOn(t *testing.T, pool *pgxpool.Pool) node {
	t.Helper()
	store, err := postgres.Open(t.Context(), pool)
	require.NoError(t, err)
	t.Cleanup(store.Close)
	return node{clock: new(clock), store: store}.peer(nil)
}

// peer is another ledger on the same log and clock.
func (n node) peer(around func(send func() error) error) node {
	n.Ledger = commands.NewLedger(commands.Config{Store: hooked{n.store, around}, Now: n.now})
	return n
}

// beforeFirst is a hook that lets something happen between a decision and its append.
func beforeFirst(happen func()) func(send func() error) error {
	var once sync.Once
	return func(send func() error) error { once.Do(happen); return send() }
}

func intent(key ...any) commands.Intent {
	return commands.Intent{Tenant: tenant, Actor: "test", Key: domain.IdempotencyKey(fmt.Sprint(key...))}
}

func (n node) create(t *testing.T, key string, command domain.CreatePayment) domain.PaymentID {
	t.Helper()
	result, err := n.Create(t.Context(), intent(key), command)
	require.NoError(t, err)
	return result.Payment.ID
}

func (n node) change(t *testing.T, key string, payment domain.PaymentID, command domain.Request) commands.Result {
	t.Helper()
	result, err := n.Change(t.Context(), intent(key), payment.Subject(), command)
	assert.NoError(t, err) // not require: hooks call this from other goroutines
	return result
}

func (n node) events(t require.TestingT, payment domain.PaymentID) (types []domain.EventType) {
	records, err := n.store.Read(context.Background(), eventstore.ID(payment), 0, 5000)
	require.NoError(t, err)
	for _, record := range records {
		event, err := domain.Decode(record.Data)
		require.NoError(t, err)
		types = append(types, event.Fact.Type())
	}
	return types
}

// race makes its calls at once, and counts their outcomes. One that a slow machine has cut off is made again.
func race(calls int, call func(i int) (commands.Result, error)) map[string]int {
	var (
		running  sync.WaitGroup
		mu       sync.Mutex
		outcomes = map[string]int{}
	)
	for i := range calls {
		running.Go(func() {
			result, err := call(i)
			for began := time.Now(); errors.Is(err, context.DeadlineExceeded) && time.Since(began) < patience; {
				result, err = call(i)
			}
			outcome := describe(result, err)
			mu.Lock()
			defer mu.Unlock()
			outcomes[outcome]++
		})
	}
	running.Wait()
	return outcomes
}

func describe(result commands.Result, err error) string {
	if _, reused := errors.AsType[*commands.KeyReusedError](err); reused {
		return "reused"
	}
	switch {
	case err != nil:
		return err.Error()
	case result.Replayed:
		return "replayed"
	default:
		return cmp.Or(string(result.Operation.Refusal.Code), string(result.Operation.Status))
	}
}
