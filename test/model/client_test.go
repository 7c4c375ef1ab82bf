package model

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/cmd/daybook/api"
	"daybook/commands"
	"daybook/commands/client"
	"daybook/commands/logimport"
	"daybook/domain"
	"daybook/projections"
)

// lossyClient reaches the real API over a link that loses every other reply, after its request has had its effect.
func lossyClient(t *testing.T) *client.Client {
	t.Helper()
	s, secret := newSystem(t), commands.NewKeySecret()
	access := commands.NewAccess(s.store, time.Now)
	require.NoError(t, access.IssueKey(t.Context(), "test", domain.TenantID{1}, secret, domain.KeyCreated{Name: "till", Role: domain.RoleWrite}))
	imports, err := logimport.Open(t.Context(), s.pool)
	require.NoError(t, err)
	handler := api.New(api.Config{
		Tallies: new(api.Tallies), Brake: projections.NewBrake(nil),
		Ledger: commands.NewLedger(commands.Config{Store: s.store, Now: time.Now}),
		Access: access, Reader: s.reader, Imports: imports, RateLimit: 1000, Log: slog.New(slog.DiscardHandler),
	})
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1)%2 == 1 {
			handler.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	c, err := client.New(client.Config{URL: server.URL, APIKey: secret})
	require.NoError(t, err)
	return c
}

func TestTheClientMovesMoneyOnceThoughRepliesAreLost(t *testing.T) {
	t.Parallel()
	c, ctx := lossyClient(t), t.Context()
	const key = ` order "1" \ `
	created, err := c.Create(ctx, key, domain.CreatePayment{Amount: 1000, Currency: "usd", Processor: "external", Capture: "manual"})
	require.NoError(t, err)
	assert.True(t, created.Replayed)
	assert.Equal(t, domain.IdempotencyKey(key).Operation(domain.TenantID{1}, domain.ScopePayment), created.Operation.ID, "the key arrives intact")
	id := created.Payment.ID
	_, err = c.Capture(ctx, key, id, domain.Capture{Amount: 400})
	require.NoError(t, err)
	_, err = c.Void(ctx, key, id, domain.Void{})
	require.NoError(t, err)
	refunded, err := c.Refund(ctx, key, id, domain.Refund{Amount: 150})
	require.NoError(t, err)

	payment, err := c.Payment(ctx, id)
	require.NoError(t, err)
	assert.Equal(t, refunded.Payment, payment)
	operation, err := c.Operation(ctx, refunded.Operation.ID)
	require.NoError(t, err)
	assert.Equal(t, refunded.Operation, operation)

	var problem *client.Problem
	_, err = c.Refund(ctx, client.NewKey(), id, domain.Refund{Amount: 251})
	require.ErrorAs(t, err, &problem)
	assert.Equal(t, "refund_exceeds_captured", problem.Code)
	_, err = c.Refund(ctx, key, id, domain.Refund{Amount: 1})
	require.ErrorAs(t, err, &problem)
	assert.Equal(t, "idempotency_key_reused", problem.Code)
	assert.Equal(t, &refunded.Operation, problem.Operation)

	balances, err := c.Balances(ctx, client.BalanceFilter{Account: "main"})
	require.NoError(t, err)
	require.Len(t, balances, 1)
	assert.Equal(t, "250", balances[0].Balance.String())
}
