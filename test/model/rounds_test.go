package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands"
	"daybook/domain"
)

// Each key goes to two nodes at once, and the transfers are too large for a round of them to fit in one append.
func TestRacingRepeatsOfLargeTransfersKeepTheLimit(t *testing.T) {
	t.Parallel()
	s := newSystem(t)
	id, err := commands.NewAccess(s.store, time.Now).CreateTenant(t.Context(), "test", "demo")
	require.NoError(t, err)
	config := commands.Config{Store: s.store, Now: time.Now, Standings: s.standings}
	nodes := []*commands.Ledger{commands.NewLedger(config), commands.NewLedger(config)}
	send := func(node, key int, request domain.AccountRequest) commands.Result {
		for {
			result, err := nodes[node].OnAccount(t.Context(), commands.Intent{Tenant: id, Actor: "test", Key: domain.IdempotencyKey(fmt.Sprint(key))}, request)
			if !errors.Is(err, context.DeadlineExceeded) { // only a busy machine may cause a retry
				assert.NoError(t, err)
				return result
			}
		}
	}
	send(0, 0, domain.OpenAccount{Name: "shop", Overdraft: domain.Overdraft{Limits: map[domain.Currency]domain.Amount{"USD": 5000}}})
	transfer := domain.Transfer{From: "shop", To: "main", Amount: 100, Currency: "USD", Metadata: domain.Metadata{}}
	for i := range domain.MaxMetadataKeys {
		transfer.Metadata[fmt.Sprint(i)] = strings.Repeat("x", domain.MaxMetadataCharacters)
	}

	var (
		answers [100][2]commands.Result
		racing  sync.WaitGroup
	)
	for key := range answers {
		for node := range nodes {
			racing.Go(func() { answers[key][node] = send(node, key, transfer) })
		}
	}
	racing.Wait()
	outcomes := map[string]int{}
	for _, pair := range answers {
		require.Equal(t, pair[0].Operation, pair[1].Operation)
		require.True(t, pair[0].Replayed || pair[1].Replayed)
		outcomes[cmp.Or(string(pair[0].Operation.Refusal.Code), "succeeded")]++
	}
	assert.Equal(t, map[string]int{"succeeded": 50, "insufficient_funds": 50}, outcomes)
}
