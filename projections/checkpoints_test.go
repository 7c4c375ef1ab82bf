package projections_test

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/eventstore"
	"daybook/projections"
)

func TestAnOlderReadModelIsFilledAgain(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	f := b.follow()
	b.append(sale(5), sale(6))
	f.awaitAll()
	want := b.dump()

	b.exec(`UPDATE daybook.checkpoints SET version = version - 1 WHERE projection = 'balances';
		ALTER TABLE daybook_read.balances RENAME COLUMN credits TO earnings`)
	require.NoError(t, projections.Install(t.Context(), b.pool, b.store.Identity()))
	b.follow().awaitAll()
	assert.Equal(t, want, b.dump())
}

func TestANewerReadModelIsLeftAlone(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	f := b.follow()
	b.exec("UPDATE daybook.checkpoints SET version = version + 1 WHERE projection = 'balances'")
	require.ErrorContains(t, projections.Install(t.Context(), b.pool, b.store.Identity()), "run a later release")

	b.append(sale(5))
	f.await(projections.Payments)
	assert.Empty(t, b.mainBalance(), "a node that is already running writes nothing to it")
}

func TestAnotherLogIsRefused(t *testing.T) {
	t.Parallel()
	assert.ErrorIs(t, projections.Install(t.Context(), newBooks(t).pool, eventstore.ID{1}), projections.ErrWrongLog)
}

func TestALogThatLostEventsNeedsARebuild(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	b.append(sale(5))
	b.exec("UPDATE daybook.checkpoints SET position = 99")
	_, err := projections.NewFollower(t.Context(), b.pool, b.store, slog.New(slog.DiscardHandler))
	require.ErrorIs(t, err, projections.ErrLogBehind)

	require.NoError(t, b.rebuild(t.Context(), func() {}, projections.Names()...))
	b.follow().awaitAll()
	assert.Equal(t, "5", b.mainBalance())
}
