package vault_test

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"daybook/eventstore"
	"daybook/eventstore/vault"
	"daybook/test/testdb"
)

var next = strings.Repeat("n", vault.MinSecretCharacters)

func openWith(t *testing.T, pool *pgxpool.Pool, secret, spare string) *vault.Vault {
	t.Helper()
	v, err := vault.Open(t.Context(), pool, secret, func() string { return spare })
	require.NoError(t, err)
	t.Cleanup(v.Close)
	return v
}

func numbered(n int) vault.Slot { return vault.Slot{Owner: eventstore.ID{1}, Name: fmt.Sprint(n)} }

func fill(t *testing.T, v *vault.Vault, entries int) {
	t.Helper()
	var writers errgroup.Group
	for n := range entries {
		writers.Go(func() error { return v.Keep(t.Context(), numbered(n), []byte(numbered(n).Name)) })
	}
	require.NoError(t, writers.Wait())
}

func requireFilled(t *testing.T, v *vault.Vault, entries int) {
	t.Helper()
	for n := range entries {
		content, err := v.Get(t.Context(), numbered(n))
		require.NoError(t, err)
		require.Equal(t, numbered(n).Name, string(content))
	}
}

func requireRefused(t *testing.T, pool *pgxpool.Pool, secret string, reason error) {
	t.Helper()
	_, err := vault.Open(t.Context(), pool, secret)
	require.ErrorIs(t, err, reason)
}

func TestRotationKeepsEntriesAndDerivedKeys(t *testing.T) {
	t.Parallel()
	const entries = 1001 // more than a page
	pool := testdb.Pool(t)
	before := openWith(t, pool, secret, next)
	fill(t, before, entries)

	require.NoError(t, before.Rotate(t.Context(), next, 0))

	after := openWith(t, pool, next, "")
	requireFilled(t, after, entries)
	require.Equal(t, before.Key("test"), after.Key("test"))
	requireRefused(t, pool, secret, vault.ErrWrongSecret)
	require.NoError(t, openWith(t, pool, secret, next).Rotate(t.Context(), next, 0), "a repeat changes nothing")
}

func TestNodeWithBothSecretsWorksThroughARotation(t *testing.T) {
	t.Parallel()
	pool := testdb.Pool(t)
	busy, reader, writer := openWith(t, pool, secret, next), openWith(t, pool, secret, next), openWith(t, pool, secret, next)
	fill(t, busy, 50)
	rotating, done := context.WithCancel(t.Context())
	var work errgroup.Group
	work.Go(func() error { return busy.Watch(rotating, slog.Default()) })
	work.Go(func() error {
		for n := 0; rotating.Err() == nil; n++ {
			slot, content := numbered(n%50), fmt.Sprint("write ", n)
			if err := busy.Keep(t.Context(), slot, []byte(content)); err != nil {
				return err
			}
			if got, err := busy.Get(t.Context(), slot); err != nil || string(got) != content {
				return fmt.Errorf("%q came back as %q: %w", content, got, err)
			}
		}
		return nil
	})

	require.NoError(t, openWith(t, pool, secret, next).Rotate(t.Context(), next, 0))

	done()
	require.NoError(t, work.Wait())
	fill(t, writer, 1) // these two have not heard of the rotation
	requireFilled(t, reader, 1)
}

func TestRotationThatIsCutShortLosesNothing(t *testing.T) {
	t.Parallel()
	pool := testdb.Pool(t)
	v := openWith(t, pool, secret, next)
	fill(t, v, 10)
	exec := func(statement string) {
		_, err := pool.Exec(t.Context(), statement)
		require.NoError(t, err)
	}

	exec("ALTER TABLE daybook.vault_keys ADD CONSTRAINT cut CHECK (version = 1 OR NOT active)")
	require.ErrorContains(t, v.Rotate(t.Context(), next, 0), "activate")
	requireFilled(t, open(t, pool), 10)
	exec("ALTER TABLE daybook.vault_keys DROP CONSTRAINT cut")

	exec("ALTER TABLE daybook.vault ADD CONSTRAINT cut CHECK (key_version = 1 OR name <> '5')")
	require.ErrorContains(t, v.Rotate(t.Context(), next, 0), "anew")
	requireRefused(t, pool, secret, vault.ErrHalfRotated)
	requireRefused(t, pool, next, vault.ErrHalfRotated)
	requireFilled(t, openWith(t, pool, secret, next), 10)
	exec("ALTER TABLE daybook.vault DROP CONSTRAINT cut")

	require.NoError(t, openWith(t, pool, secret, next).Rotate(t.Context(), next, 0))
	requireFilled(t, openWith(t, pool, next, ""), 10)
}

func TestNodeThatMissedARotationCanDoNoHarm(t *testing.T) {
	t.Parallel()
	pool := testdb.Pool(t)
	frozen := open(t, pool)
	fill(t, frozen, 1)

	require.NoError(t, openWith(t, pool, secret, next).Rotate(t.Context(), next, 0))

	require.ErrorIs(t, frozen.Keep(t.Context(), numbered(0), []byte("lost")), vault.ErrWrongSecret)
	require.ErrorIs(t, frozen.KeepFirst(t.Context(), numbered(1), []byte("lost")), vault.ErrWrongSecret)
	_, err := frozen.Get(t.Context(), numbered(0))
	require.ErrorIs(t, err, vault.ErrWrongSecret)
	require.ErrorIs(t, frozen.Watch(t.Context(), slog.Default()), vault.ErrWrongSecret)
	requireFilled(t, openWith(t, pool, next, ""), 1)
}

func TestRivalRotationIsRefused(t *testing.T) {
	t.Parallel()
	pool := testdb.Pool(t)
	rival := openWith(t, pool, secret, next+"!")
	fill(t, rival, 1)
	require.NoError(t, openWith(t, pool, secret, next).Rotate(t.Context(), next, 0))

	require.ErrorIs(t, rival.Rotate(t.Context(), next+"!", 0), vault.ErrObjection)

	requireFilled(t, openWith(t, pool, next, ""), 1)
}
