package projections_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/projections"
	"daybook/test/netfault"
	"daybook/test/testdb"
)

func (f *follower) requireStuck(name projections.Name, complaint string) {
	f.t.Helper()
	require.Eventually(f.t, func() bool {
		ctx, cancel := context.WithTimeout(f.t.Context(), 200*time.Millisecond)
		defer cancel()
		return errors.Is(f.Await(ctx, name), projections.ErrBehind) && strings.Contains(f.complaints(), complaint)
	}, patience, tick, "%s is not stuck on %s", name, complaint)
}

func TestAProjectionThatCannotApplyAnEventStopsAlone(t *testing.T) {
	t.Parallel()
	b, sold := newBooks(t), sale(100)
	f := b.follow()
	b.append(sold)
	f.awaitAll()

	b.append(refund(sold, 101), sale(50))
	f.await(projections.Events, projections.Operations, projections.Entries, projections.Balances)
	assert.Equal(t, "49", b.mainBalance())
	f.requireStuck(projections.Payments, "refunded_within_captured")
	assert.Equal(t, []string{"0"}, b.column("SELECT refunded FROM daybook_read.payments"), "nothing after the event is applied")
	lag, err := f.Lag(t.Context())
	require.NoError(t, err)
	assert.EqualValues(t, 2, lag[projections.Payments])

	b.exec("ALTER TABLE daybook_read.payments DROP CONSTRAINT refunded_within_captured")
	f.awaitAll()
	assert.Equal(t, []string{"101", "0"}, b.column("SELECT refunded FROM daybook_read.payments ORDER BY position"), "it resumes unaided")
	assert.Equal(t, "49", b.mainBalance())
}

func TestAnEventOfALaterReleaseIsNamedAndNotSkipped(t *testing.T) {
	t.Parallel()
	b, id := newBooks(t), eventstore.ID{7}
	later := eventstore.Event{ID: id, Data: []byte(`{"version":2,"type":"payment.captured","data":{}}`)}
	require.NoError(t, b.store.Append(t.Context(), eventstore.Append{Stream: id, Expected: eventstore.NoStream, Events: []eventstore.Event{later}}))
	b.append(sale(1))
	b.follow().requireStuck(projections.Balances, id.String())

	err := b.rebuild(t.Context(), func() {}, projections.Names()...)
	require.ErrorIs(t, err, domain.ErrUnknownEvent)
	assert.ErrorContains(t, err, id.String())
}

func TestASlowWriterIsNeverSkipped(t *testing.T) {
	t.Parallel()
	url := testdb.URL(t)
	proxy, proxied := netfault.Postgres(t, url)
	b, slow := openBooks(t, url), openBooks(t, proxied)
	f, late := b.follow(), sale(1)
	stalled, resume := proxy.Stall([]byte(late.ID.String()), 5)
	var writers sync.WaitGroup
	writers.Go(func() { slow.append(late) })
	<-stalled

	b.append(sale(10))
	f.awaitAll()
	assert.Equal(t, "10", b.mainBalance())
	resume()
	writers.Wait()
	f.awaitAll()
	assert.Equal(t, "11", b.mainBalance())
}

func TestTwoFollowersApplyEachEventOnce(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	followers, stop := []*follower{b.follow(), b.follow()}, b.traffic()
	for i := range 20 {
		followers[i%2].await(projections.Balances)
	}
	sales := stop()
	for _, f := range followers {
		f.awaitAll()
		assert.Empty(t, f.complaints())
	}
	b.requireTraffic(sales)
}

func TestPostingTimeNeverGoesBack(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	at := func(tenant byte, second int) domain.Event {
		event := sale(1)
		event.Tenant, event.Time = domain.TenantID{tenant}, noon.Add(time.Duration(second)*time.Second)
		return event
	}
	b.append(at(1, 5), at(1, 3), at(2, 1))
	f := b.follow()
	f.awaitAll()
	b.append(at(1, 4), at(2, 2), at(1, 6)) // in another batch
	f.awaitAll()
	assert.Equal(t, []string{"05 05", "03 05", "01 01", "04 05", "02 02", "06 06"},
		b.column("SELECT to_char(coalesce(occurred_at, posted_at), 'SS ') || to_char(posted_at, 'SS') FROM daybook_read.entries ORDER BY position"))
}

func TestTotalsOutgrow64Bits(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	huge := func() domain.Event { // worth 4000 of the largest payments
		event := sale(1)
		event.Fact.(domain.MoneyFact).Common().Postings[0].Amount = 4000 * domain.MaxAmount
		return event
	}
	b.append(huge(), huge(), huge(), huge(), huge())
	f := b.follow()
	f.awaitAll()
	assert.Equal(t, "19999999999999980000", b.mainBalance(), "within a batch")
	b.append(huge())
	f.awaitAll()
	assert.Equal(t, "23999999999999976000", b.mainBalance(), "across batches")
}
