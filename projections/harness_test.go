package projections_test

import (
	"context"
	"errors"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/postgres"
	"daybook/projections"
	"daybook/test/testdb"
)

func TestMain(m *testing.M) { testdb.Main(m) }

const patience, tick = time.Minute, 10 * time.Millisecond

var noon = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

// books is a log with its read models installed.
type books struct {
	t     *testing.T
	pool  *pgxpool.Pool
	store eventstore.Store
}

func newBooks(t *testing.T) books { return openBooks(t, testdb.URL(t)) }

func openBooks(t *testing.T, url string) books {
	t.Helper()
	config, err := pgxpool.ParseConfig(url)
	require.NoError(t, err)
	config.MaxConns = 16
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	store, err := postgres.Open(t.Context(), pool)
	require.NoError(t, err)
	t.Cleanup(store.Close)
	require.NoError(t, projections.Install(t.Context(), pool, store.Identity()))
	return books{t, pool, store}
}

// sale returns the event of a new payment, which a test may doctor before it is stored.
func sale(amount domain.Amount) domain.Event {
	id := domain.PaymentID(uuid.New())
	at := domain.Occasion{ID: domain.OperationID(id), Now: noon, Processor: domain.ProcessorSetup{Kind: domain.KindExternal}}
	facts, err := new(domain.History).Decide(domain.CreatePayment{Amount: amount, Currency: "USD", Processor: "external"}, at)
	if err != nil {
		panic(err)
	}
	return domain.Record(domain.Header{ID: domain.EventID(id), Tenant: domain.TenantID{1}, Subject: id.Subject(), Time: noon, Actor: "test"}, facts...)[0]
}

// refund follows a sale, and is not checked against it.
func refund(sale domain.Event, amount domain.Amount) domain.Event {
	header := sale.Header
	header.ID, header.Revision = domain.EventID(uuid.New()), 1
	return domain.Event{Header: header, Fact: &domain.PaymentRefunded{Step: domain.Step{
		Operation: domain.Progress{ID: domain.OperationID(header.ID), Type: "refund", Status: "succeeded", Amount: amount, Currency: "USD"},
		Postings:  []domain.Posting{{Debit: "main", Credit: "processor:external", Amount: amount, Currency: "USD"}},
	}}}
}

// append stores each event in turn, sending it again while its outcome is unknown. Any goroutine may call it.
func (b books) append(events ...domain.Event) {
	for _, event := range events {
		data, err := event.Encode()
		a := eventstore.Append{
			Stream: event.Subject.Stream, Expected: eventstore.Revision(event.Revision) - 1,
			Events: []eventstore.Event{{ID: eventstore.ID(event.ID), Data: data}},
		}
		for again := err == nil; again; again = errors.Is(err, eventstore.ErrOutcomeUnknown) && b.t.Context().Err() == nil {
			err = b.store.Append(b.t.Context(), a)
		}
		if _, stored := errors.AsType[*eventstore.DuplicateError](err); !stored {
			assert.NoError(b.t, err)
		}
	}
}

// traffic stores sales of 3 with refunds of 1 until it is stopped, and then says how many.
func (b books) traffic() (stop func() int) {
	ctx, cancel := context.WithCancel(b.t.Context())
	var running sync.WaitGroup
	sales := 0
	running.Go(func() {
		for ; sales < 50 || ctx.Err() == nil; sales++ {
			sold := sale(3)
			b.append(sold, refund(sold, 1))
		}
	})
	return func() int { cancel(); running.Wait(); return sales }
}

type follower struct {
	*projections.Follower
	t *testing.T

	mu  sync.Mutex
	log strings.Builder
}

// follow runs a follower until the test ends.
func (b books) follow() *follower {
	b.t.Helper()
	f := &follower{t: b.t}
	var err error
	f.Follower, err = projections.NewFollower(b.t.Context(), b.pool, b.store, slog.New(slog.NewTextHandler(f, nil)))
	require.NoError(b.t, err)
	var running sync.WaitGroup
	running.Go(func() { f.Run(b.t.Context()) })
	b.t.Cleanup(running.Wait)
	return f
}

func (f *follower) Write(line []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.log.Write(line)
}

func (f *follower) complaints() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.log.String()
}

// await has more patience than a query, for the sake of a busy machine.
func (f *follower) await(names ...projections.Name) {
	f.t.Helper()
	for _, name := range names {
		require.Eventually(f.t, func() bool { return f.Await(f.t.Context(), name) == nil }, patience, time.Millisecond, name)
	}
}

func (f *follower) awaitAll() { f.t.Helper(); f.await(projections.Names()...) }

// column returns a query's one column, as text.
func (b books) column(sql string) []string {
	b.t.Helper()
	rows, _ := b.pool.Query(b.t.Context(), "SELECT value::text FROM ("+sql+") AS result (value)")
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(b.t, err)
	return values
}

func (b books) exec(sql string) {
	b.t.Helper()
	_, err := b.pool.Exec(b.t.Context(), sql)
	require.NoError(b.t, err)
}

func (b books) mainBalance() string {
	b.t.Helper()
	return strings.Join(b.column("SELECT credits - debits FROM daybook_read.balances WHERE account = 'main'"), ", ")
}

func (b books) dump() map[projections.Name][]string {
	b.t.Helper()
	tables := map[projections.Name][]string{}
	for _, name := range projections.Names() {
		tables[name] = b.column("SELECT t::text FROM daybook_read." + string(name) + " t ORDER BY 1")
	}
	return tables
}

// requireTraffic checks that every read model holds each event of so much traffic, once.
func (b books) requireTraffic(sales int) {
	b.t.Helper()
	tables := b.dump()
	require.Len(b.t, tables[projections.Payments], sales)
	require.Len(b.t, b.column("SELECT id FROM daybook_read.payments WHERE refundable = 2"), sales)
	require.Len(b.t, tables[projections.Entries], 2*sales)
	require.Len(b.t, b.column("SELECT id FROM "+projections.OperationsSQL), 2*sales)
	require.Equal(b.t, []string{strconv.Itoa(2 * sales)}, b.column("SELECT sum(length(packed)) / 3 FROM daybook_read.events"))
	require.Equal(b.t, strconv.Itoa(2*sales), b.mainBalance())
}
