package vault_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/eventstore"
	"daybook/eventstore/database"
	"daybook/eventstore/vault"
	"daybook/test/testdb"
)

var (
	owner, stranger = eventstore.ID{1}, eventstore.ID{2}
	slot            = vault.Slot{Owner: owner, Name: "token"}
	token           = []byte("tok_0123456789")
)

func TestAnEntryIsSealedAndOpensOnAnyNode(t *testing.T) {
	t.Parallel()
	pool := testdb.Pool(t)
	v := open(t, pool)
	require.NoError(t, v.Keep(t.Context(), slot, []byte("older")))
	require.NoError(t, v.Keep(t.Context(), slot, token))
	var sealed []byte
	require.NoError(t, pool.QueryRow(t.Context(), "SELECT sealed FROM daybook.vault").Scan(&sealed))
	assert.NotContains(t, string(sealed), string(token))

	content, err := open(t, pool).Get(t.Context(), slot)
	require.NoError(t, err)
	assert.Equal(t, token, content)

	require.NoError(t, v.Forget(t.Context(), slot))
	_, err = v.Get(t.Context(), slot)
	assert.ErrorIs(t, err, vault.ErrNotFound)
}

func TestAnEntryOpensOnlyInItsSlot(t *testing.T) {
	t.Parallel()
	pool := testdb.Pool(t)
	v := open(t, pool)
	require.NoError(t, v.Keep(t.Context(), slot, token))
	for _, moved := range []vault.Slot{{Owner: owner, Name: "other"}, {Owner: stranger, Name: slot.Name}} {
		_, err := pool.Exec(t.Context(), "UPDATE daybook.vault SET owner = $1, name = $2", database.UUID(moved.Owner), moved.Name)
		require.NoError(t, err)
		_, err = v.Get(t.Context(), moved)
		assert.ErrorContains(t, err, "authentication failed", moved)
	}
}

func TestDiscardTakesOnlyItsOwnersOldLoans(t *testing.T) {
	t.Parallel()
	v := open(t, testdb.Pool(t))
	kept, others := vault.Slot{Owner: owner, Name: "kept"}, vault.Slot{Owner: stranger, Name: slot.Name}
	require.NoError(t, v.Keep(t.Context(), kept, token))
	require.NoError(t, v.Lend(t.Context(), slot, token))
	require.NoError(t, v.Lend(t.Context(), others, token))
	has := func(slot vault.Slot) bool { _, err := v.Get(t.Context(), slot); return err == nil }

	require.NoError(t, v.Discard(t.Context(), owner, time.Hour))
	assert.True(t, has(slot))
	require.NoError(t, v.Discard(t.Context(), owner, 0))
	assert.False(t, has(slot))
	assert.True(t, has(kept))
	assert.True(t, has(others))
}

func TestReviewReportsALoanAndPutsOffItsNextLook(t *testing.T) {
	t.Parallel()
	pool := testdb.Pool(t)
	v := open(t, pool)
	require.NoError(t, v.Lend(t.Context(), slot, token))
	require.NoError(t, v.Keep(t.Context(), vault.Slot{Owner: stranger}, token))
	_, err := pool.Exec(t.Context(), "UPDATE daybook.vault SET written_at = written_at - interval '1 day', review_at = review_at - interval '1 day'")
	require.NoError(t, err)

	for _, want := range [][]eventstore.ID{{owner}, {}} {
		due, err := v.Review(t.Context(), 10)
		require.NoError(t, err)
		assert.Equal(t, want, due)
	}
}
