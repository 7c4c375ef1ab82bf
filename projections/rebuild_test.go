package projections_test

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/eventstore"
	"daybook/projections"
)

// rebuild calls midway once, after the first batch and before the swap.
func (b books) rebuild(ctx context.Context, midway func(), names ...projections.Name) error {
	once := sync.OnceFunc(midway)
	return projections.Rebuild(ctx, b.pool, b.store, names, func(_, _ eventstore.Position) { once() })
}

func TestARebuildUnderTraffic(t *testing.T) {
	t.Parallel()
	for name, rebuilt := range map[string][]projections.Name{"of one": {projections.Balances}, "of all": projections.Names()} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBooks(t)
			f, sales := b.follow(), b.traffic()()
			f.awaitAll()
			b.exec("UPDATE daybook_read.balances SET credits = credits + 1000000")

			stop := b.traffic()
			for range 2 {
				assert.NoError(t, b.rebuild(t.Context(), f.awaitAll, rebuilt...)) //nolint:testifylint // the traffic must be stopped
			}
			sales += stop()
			f.awaitAll()
			b.requireTraffic(sales)
			assert.Empty(t, f.complaints())
		})
	}
}

func TestAnInterruptedRebuildChangesNothing(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	b.append(sale(5))
	b.follow().awaitAll()
	live := b.dump()

	ctx, interrupt := context.WithCancel(t.Context())
	require.ErrorIs(t, b.rebuild(ctx, interrupt, projections.Names()...), context.Canceled)
	assert.Equal(t, live, b.dump())

	require.NoError(t, b.rebuild(t.Context(), func() {}, projections.Names()...))
	assert.Equal(t, live, b.dump())
	assert.Empty(t, b.column("SELECT nspname FROM pg_namespace WHERE nspname LIKE 'daybook_rebuild%'"), "the next one tidies up")
}

func TestOneRebuildRunsAtATime(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	b.append(sale(5))
	var second error
	require.NoError(t, b.rebuild(t.Context(), func() { second = b.rebuild(t.Context(), func() {}, projections.Entries) }, projections.Balances))
	require.ErrorIs(t, second, projections.ErrRebuilding)
	assert.Equal(t, "5", b.mainBalance())
}

func TestRebuildRefusesAnUnknownName(t *testing.T) {
	t.Parallel()
	assert.ErrorContains(t, projections.Rebuild(t.Context(), nil, nil, []projections.Name{"balance"}, nil), `no read model is called "balance"`)
}
