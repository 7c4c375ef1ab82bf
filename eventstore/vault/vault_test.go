package vault_test

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"daybook/eventstore/vault"
	"daybook/test/testdb"
)

var secret = strings.Repeat("s", vault.MinSecretCharacters)

func TestMain(m *testing.M) { testdb.Main(m) }

func open(t *testing.T, pool *pgxpool.Pool) *vault.Vault {
	t.Helper()
	v, err := vault.Open(t.Context(), pool, secret)
	require.NoError(t, err)
	t.Cleanup(v.Close)
	return v
}

func TestShortSecretIsRefusedAndBindsNothing(t *testing.T) {
	t.Parallel()
	pool := testdb.Pool(t)
	for _, short := range []string{"", secret[1:], strings.Repeat("é", vault.MinSecretCharacters-1)} {
		_, err := vault.Open(t.Context(), pool, short)
		require.ErrorIs(t, err, vault.ErrShortSecret)
	}
	open(t, pool)
}

func TestOtherSecretIsRefused(t *testing.T) {
	t.Parallel()
	pool := testdb.Pool(t)
	key := open(t, pool).Key("test")

	_, err := vault.Open(t.Context(), pool, secret+"!")

	require.ErrorIs(t, err, vault.ErrWrongSecret)
	require.Equal(t, key, open(t, pool).Key("test"))
}

func TestNodesThatStartTogetherShareTheirKeys(t *testing.T) {
	t.Parallel()
	pool := testdb.Pool(t)
	var (
		vaults [4]*vault.Vault
		nodes  errgroup.Group
	)
	for i := range vaults {
		nodes.Go(func() (err error) {
			vaults[i], err = vault.Open(t.Context(), pool, secret)
			return err
		})
	}
	require.NoError(t, nodes.Wait())
	for _, v := range vaults[1:] {
		require.Equal(t, vaults[0].Key("test"), v.Key("test"))
	}
}

func TestKeysDifferByPurposeAndDatabase(t *testing.T) {
	t.Parallel()
	here, there := open(t, testdb.Pool(t)), open(t, testdb.Pool(t))
	require.NotEqual(t, here.Key("one"), here.Key("two"))
	require.NotEqual(t, here.Key("one"), there.Key("one"))
}

// A change to the derivation would lock every installation out of its database.
func TestDerivationNeverChanges(t *testing.T) {
	t.Parallel()
	pool := testdb.Pool(t)
	open(t, pool)
	_, err := pool.Exec(t.Context(), "UPDATE daybook.vault_keys SET salt = 'salt', sealed_root = decode($1, 'hex')",
		"1a0a1d394042c2a04a548c300643dbcd30163d14e14a870dac957694cdbf1a14")
	require.NoError(t, err)

	require.Equal(t, "362c67abf6398fdb9137dd9aa88643c440e8e57d6bf341056e9816516426e79a", hex.EncodeToString(open(t, pool).Key("test")))
}
