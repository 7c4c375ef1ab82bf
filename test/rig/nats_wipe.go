package rig

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

// Wipe begins an outage from which the server restarts with no streams and no consumers.
func (n *NATS) Wipe(t testing.TB) {
	t.Helper()
	n.Stop()
	require.NoError(t, os.RemoveAll(n.dir))
}
