package testdb

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// Own returns the address of a database in a cluster that no other test uses, and that this one may crash.
func Own(t testing.TB) string {
	t.Helper()
	own := newKeeper()
	t.Cleanup(func() { require.NoError(t, own.dismiss()) })
	address, err := own.url()
	require.NoError(t, err)
	return address
}
