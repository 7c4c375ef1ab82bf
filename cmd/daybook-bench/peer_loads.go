package main

import (
	"context"
	"fmt"
	"time"
)

const (
	// peerRepeatKeys is fewer than Daybook is given, since a peer takes far longer to store them.
	peerRepeatKeys = 500
	// queueGrowth bounds a backlog, which takes far longer to work off than to send: so many for each second of --duration.
	queueGrowth = 1000
	// drainPause is long enough that asking does not slow the peer.
	drainPause = 50 * time.Millisecond
)

type peerLoad func(context.Context) error

func (p *peerRun) loads() []peerLoad {
	if p.queued {
		return []peerLoad{p.queuedPayments}
	}
	loads := []peerLoad{p.payments}
	same := map[string]peerLoad{repeatsLoad: p.repeats, balancesLoad: p.balances, transfersLoad: p.transfers, batchesLoad: p.batches}
	for _, s := range furtherLoads {
		if l, ok := same[s.name]; ok && p.wants(s.name) {
			loads = append(loads, l)
		}
	}
	return loads
}

func peerSale(int64) movement { return movement{from: outside, to: mainAccount, amount: saleAmount} }

func (p *peerRun) payments(ctx context.Context) error {
	warmUp := p.moving(1, peerSale)
	warmUp.duration /= 10
	if _, err := warmUp.run(ctx); err != nil {
		return err
	}
	if err := p.measure(ctx, workPayments, p.moving(1, peerSale)); err != nil {
		return err
	}
	one := p.moving(1, peerSale)
	one.connections, one.duration = 1, p.Duration/2
	return p.measure(ctx, workOneByOne, one)
}

// queuedPayments has a clock that runs until the money has moved. Its latencies are only those of the answers.
func (p *peerRun) queuedPayments(ctx context.Context) error {
	l := p.moving(1, peerSale)
	l.limit, l.settle = 1+int64(queueGrowth*p.Duration.Seconds()), p.drain
	return p.measure(ctx, workPayments, l)
}

func (p *peerRun) drain(ctx context.Context) error {
	return p.connected(ctx, func(c *connection) error {
		return until(ctx, "its queue", func() (bool, error) {
			time.Sleep(drainPause)
			balance, err := balanceOf(c, p.dialect, mainAccount)
			return balance >= p.books.balances[mainAccount], err
		})
	})
}

// batches also tries one connection, on which a ledger that locks each account may do better.
func (p *peerRun) batches(ctx context.Context) error {
	for _, connections := range []int{1, batchConnections} {
		l := p.moving(batchSize, peerSale)
		l.connections, l.duration = connections, p.Duration/2
		if err := p.measure(ctx, workBatches, l); err != nil {
			return err
		}
	}
	return nil
}

func (p *peerRun) repeats(ctx context.Context) error {
	l := p.moving(1, peerSale)
	if err := p.prepare(ctx, peerRepeatKeys, l); err != nil {
		return err
	}
	first := l.request
	l.request, l.duration = func(n int64) request { return first(n % peerRepeatKeys) }, p.Duration/2
	l.judge = func(_ int64, refused *refusal) bool {
		return refused == nil || p.isRepeat(refused) || p.books.accept(refused)
	}
	return p.measure(ctx, workRepeats, l)
}

func (p *peerRun) balances(ctx context.Context) error {
	ask := p.askBalance(mainAccount)
	return p.measure(ctx, workReads, load{
		address: p.address, connections: p.Connections, duration: p.Duration / 2,
		request: func(int64) request { return ask },
		judge:   func(_ int64, refused *refusal) bool { return p.books.accept(refused) },
	})
}

func (p *peerRun) transfers(ctx context.Context) error {
	fund := func(n int64) movement { return movement{from: outside, to: account(n), amount: walletFunds} }
	if err := p.prepare(ctx, wallets, p.moving(1, fund)); err != nil {
		return err
	}
	return p.measure(ctx, workSpread, p.moving(1, func(n int64) movement {
		from, to := pickWallets(n, wallets)
		return movement{from: account(from), to: account(to), amount: transferAmount}
	}))
}

// prepare sends n requests that must all succeed, one at a time so that none meets a lock.
func (p *peerRun) prepare(ctx context.Context, n int64, l load) error {
	l.connections, l.limit, l.duration = 1, n, time.Hour
	m, err := l.run(ctx)
	if err == nil && m.count < n {
		return fmt.Errorf("it refused %d of %d movements that a load needs; its first refusal: %w", n-m.count, n, p.books.firstRefusal)
	}
	return err
}
