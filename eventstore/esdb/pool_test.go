package esdb

import (
	"context"
	"fmt"
	"testing"

	driver "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/test/esdbtest"
)

func TestPanicInTheClientCostsOneRequest(t *testing.T) {
	store, err := Open(t.Context(), esdbtest.Start(t).URL())
	require.NoError(t, err)
	defer store.Close()
	for range maxClients + 1 {
		_, err := call(t.Context(), store.pool, func(context.Context, *driver.Client) (int, error) { panic("unreachable code") })
		require.ErrorContains(t, err, "unreachable code")
	}
	_, err = store.Head(t.Context())
	require.NoError(t, err)
}

func TestWrappedErrorKeepsItsCode(t *testing.T) {
	store, err := Open(t.Context(), esdbtest.Start(t).URL())
	require.NoError(t, err)
	defer store.Close()
	_, err = store.write(t.Context(), store.log.identity(), 7, claim{}.event())
	assert.Equal(t, outrun, verdictOf(fmt.Errorf("wrapped: %w", err)))
}
