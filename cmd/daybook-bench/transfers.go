package main

import (
	"context"
	"fmt"
	"math/rand/v2"
)

const (
	wallets        = 1000
	walletFunds    = 1_000_000_000
	transferAmount = 100
)

// pickWallets returns two different wallets, the first among so many sources. The same n gives the same two, for every ledger.
func pickWallets(n int64, sources int) (from, to int) {
	random := rand.NewPCG(uint64(n), uint64(sources))
	from = int(random.Uint64() % uint64(sources))
	return from, (from + 1 + int(random.Uint64()%(wallets-1))) % wallets
}

func transferBody(n int64, sources int) string {
	from, to := pickWallets(n, sources)
	return fmt.Sprintf(`{"from":"wallet:%d","to":"wallet:%d","amount":%d,"currency":"USD"}`, from, to, transferAmount)
}

// openWallets opens and funds accounts that have no overdraft, so every debit of one is guarded.
func (w *workloads) openWallets(ctx context.Context) error {
	open := func(n int64) request {
		return request{path: "/v1/accounts", key: fmt.Sprint(n), body: fmt.Sprintf(`{"name":"wallet:%d"}`, n)}
	}
	fund := func(n int64) request {
		return request{path: "/v1/adjustments", key: fmt.Sprint(n), body: fmt.Sprintf(
			`{"reason":"opening balance","postings":[{"debit":"bank:bench","credit":"wallet:%d","amount":%d,"currency":"USD"}]}`, n, walletFunds)}
	}
	if err := w.prepare(ctx, wallets, open); err != nil {
		return err
	}
	w.otherEntries += wallets
	return w.prepare(ctx, wallets, fund)
}

func (w *workloads) transfers(ctx context.Context) error {
	if err := w.openWallets(ctx); err != nil {
		return err
	}
	if err := w.transferOutOf(ctx, wallets, workSpread); err != nil {
		return err
	}
	return w.transferOutOf(ctx, 1, workOutOfOne)
}

func (w *workloads) transferOutOf(ctx context.Context, sources int, work string) error {
	l := w.load(func(n int64) request {
		return request{path: "/v1/transfers", key: fmt.Sprintf("%d-%d", sources, n), body: transferBody(n, sources)}
	})
	l.duration = w.Duration
	count, err := w.measure(ctx, work, l)
	w.otherEntries += count
	return err
}
