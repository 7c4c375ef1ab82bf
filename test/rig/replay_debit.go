package rig

import (
	"cmp"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"

	"daybook/domain"
)

// replayDebit applies an event of a transfer, a hold or a payout, whose postings must be exactly the money that it moved.
func (b *books) replayDebit(t testing.TB, event Event) {
	t.Helper()
	stated, operation := *event.Data.Debit(), event.Data.Operation
	debit, known := b.debits[stated.ID]
	if !known {
		debit = stated
		b.requireCovered(t, debit, event)
	}
	moved, held, outside := netCredits{}, "held:"+debit.From, "processor:"+domain.Account(debit.Processor)
	post := func(from, to domain.Account, amount domain.Amount) { moved.post(from, to, amount, debit.Currency) }
	release := func() {
		post(held, debit.From, debit.Capturable)
		debit.Capturable = 0
	}
	switch event.Type {
	case "transfer.posted":
		post(debit.From, debit.To, debit.Amount)
		moved.split(debit.To, debit.Splits, 1, debit.Currency)
	case "hold.placed":
		debit.HoldTotals = &domain.HoldTotals{Capturable: debit.Amount, ExpiresAt: stated.ExpiresAt}
		post(debit.From, held, debit.Amount)
	case "hold.captured":
		require.LessOrEqual(t, operation.Amount, debit.Capturable, "what event %s captured", event.ID)
		debit.Captured, debit.Capturable = debit.Captured+operation.Amount, debit.Capturable-operation.Amount
		post(held, debit.To, operation.Amount)
		moved.split(debit.To, operation.Splits, 1, debit.Currency)
		if operation.Final {
			release()
		}
	case "hold.voided", "hold.expired":
		release()
	case "payout.accepted":
		post(debit.Account, "pending:payouts", debit.Amount)
	case "payout.paid":
		if debit.Remote {
			post("pending:payouts", outside, debit.Amount)
		} else {
			post(debit.Account, outside, debit.Amount)
		}
	case "payout.failed":
		post("pending:payouts", debit.Account, debit.Amount)
	case "payout.reversed":
		post(outside, debit.Account, debit.Amount)
	}
	moved.requirePosted(t, event)
	debit.Status = stated.Status
	b.debits[debit.ID] = debit
}

// requireCovered holds a debit to its account's settings, and to the funds that it says it saw.
// The log before it may show less, since a refund or a dispute can overtake it.
func (b *books) requireCovered(t testing.TB, debit domain.Debit, event Event) {
	t.Helper()
	account, opened := b.accounts[cmp.Or(debit.From, debit.Account)]
	require.True(t, opened && !account.Frozen, "event %s debits an account that is frozen or not open", event.ID)
	needed := big.NewInt(int64(debit.Amount - account.Overdraft.Limits[debit.Currency]))
	require.True(t, account.Overdraft.Unlimited || event.Data.FundsSeen.Cmp(needed) >= 0, "event %s overdraws %s", event.ID, account.Name)
}
