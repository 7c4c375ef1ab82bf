package commands_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands"
	"daybook/domain"
)

// standings has only accounts that are not open, or an error.
type standings struct{ err error }

func (s standings) Standing(context.Context, domain.TenantID, domain.Account) (domain.Standing, error) {
	return domain.Standing{}, s.err
}

func TestARepeatNeedsNoStanding(t *testing.T) {
	t.Parallel()
	n, shop := newNode(t), domain.OpenAccount{Name: "shop"}
	with := func(s standings) *commands.Ledger {
		return commands.NewLedger(commands.Config{Store: hooked{Store: n.store}, Now: n.now, Standings: s})
	}
	first, err := with(standings{}).OnAccount(t.Context(), intent("open"), shop)
	require.NoError(t, err)

	stalled := with(standings{errors.New("the balances are behind")})
	repeat, err := stalled.OnAccount(t.Context(), intent("open"), shop)
	require.NoError(t, err)
	assert.True(t, repeat.Replayed)
	assert.Equal(t, first.Operation, repeat.Operation)

	_, err = stalled.OnAccount(t.Context(), intent("another key"), shop)
	assert.ErrorIs(t, err, commands.ErrUnavailable)
}
