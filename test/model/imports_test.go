package model

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands"
	"daybook/commands/logimport"
	"daybook/domain"
	"daybook/eventstore/database"
)

func TestAnUnfinishedImportHoldsUpNobodysExpiries(t *testing.T) {
	t.Parallel()
	s, loading, neighbour := newSystem(t), domain.TenantID{1}, domain.TenantID{2}
	imports, err := logimport.Open(t.Context(), s.pool)
	require.NoError(t, err)
	_, err = s.pool.Exec(t.Context(), "INSERT INTO daybook.imports VALUES ($1, '')", database.UUID(loading))
	require.NoError(t, err)
	ledger := commands.NewLedger(commands.Config{Store: s.store, Now: time.Now})
	authorize := domain.CreatePayment{Amount: 1000, Currency: "USD", Processor: domain.ExternalProcessor, Capture: domain.CaptureManual}
	for _, tenant := range []domain.TenantID{loading, neighbour} {
		_, err := ledger.Create(t.Context(), commands.Intent{Tenant: tenant, Actor: "till", Key: "order"}, authorize)
		require.NoError(t, err)
	}

	due, err := imports.Spare(s.reader).Lapsed(t.Context(), time.Now().Add(2*domain.AuthorizationLife), 1)
	require.NoError(t, err)
	require.Len(t, due, 1)
	assert.Equal(t, neighbour, due[0].Tenant)
}
