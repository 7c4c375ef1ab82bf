package database_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"daybook/eventstore/database"
	"daybook/test/testdb"
)

func rivals(t *testing.T) (first, second *database.Lease) {
	t.Helper()
	pool := testdb.Pool(t)
	first, err := database.NewLease(t.Context(), pool)
	require.NoError(t, err)
	second, err = database.NewLease(t.Context(), pool)
	require.NoError(t, err)
	return first, second
}

func holds(t *testing.T, lease *database.Lease, name string) bool {
	t.Helper()
	held, err := lease.Hold(t.Context(), name)
	require.NoError(t, err)
	return held
}

func TestLeaseStaysWithAnOwnerThatRenewsIt(t *testing.T) {
	t.Parallel()
	owner, rival := rivals(t)
	work, started := "work", time.Now()
	for ticks := time.Tick(tick); time.Since(started) < database.LeaseTerm*3/2; <-ticks {
		asked := time.Now()
		if kept := holds(t, owner, work) && !holds(t, rival, work); !kept {
			require.Greater(t, time.Since(asked), database.LeaseTerm/2, "the lease was lost, and not to a stall")
			work, started = work+" again", time.Now()
		}
	}
	require.True(t, holds(t, rival, "other work"))
}

func TestLeasePassesFromASilentOwner(t *testing.T) {
	t.Parallel()
	owner, rival := rivals(t)
	started := time.Now()
	require.True(t, holds(t, owner, "work"))

	require.Eventually(t, func() bool { return holds(t, rival, "work") }, patience, tick)

	require.GreaterOrEqual(t, time.Since(started), database.LeaseTerm)
	require.False(t, holds(t, owner, "work"))
}

func TestReleasedLeaseIsFreeAtOnce(t *testing.T) {
	t.Parallel()
	owner, rival := rivals(t)
	require.True(t, holds(t, owner, "work"))
	ended, cancel := context.WithCancel(t.Context())
	cancel()

	owner.Release(ended)

	require.True(t, holds(t, rival, "work"))
	require.False(t, holds(t, owner, "work"))
}
