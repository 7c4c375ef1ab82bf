package main

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
)

const (
	wallets     = 1000
	walletFunds = 1_000_000_000
	batchSize   = 100
	// batchConnections is few, as befits an importer, and keeps 800 commands in flight.
	batchConnections = 8
)

// transfers moves money between wallets that have no overdraft, so every transfer is guarded.
func (w *workloads) transfers(ctx context.Context) error {
	open := func(n int64) request {
		return request{path: "/v1/accounts", key: fmt.Sprint(n), body: fmt.Sprintf(`{"name":"wallet:%d"}`, n)}
	}
	fund := func(n int64) request {
		return request{path: "/v1/adjustments", key: fmt.Sprint(n), body: fmt.Sprintf(
			`{"reason":"opening balance","postings":[{"debit":"bank:bench","credit":"wallet:%d","amount":%d,"currency":"USD"}]}`, n, walletFunds)}
	}
	for _, requests := range []func(int64) request{open, fund} {
		if err := w.prepare(ctx, wallets, requests); err != nil {
			return err
		}
	}
	w.otherEntries += wallets

	for _, sources := range []int{wallets, 1} {
		l := w.load(func(n int64) request {
			from := rand.IntN(sources)
			to := (from + 1 + rand.IntN(wallets-1)) % wallets
			return request{path: "/v1/transfers", key: fmt.Sprintf("%d-%d", sources, n), body: fmt.Sprintf(
				`{"from":"wallet:%d","to":"wallet:%d","amount":100,"currency":"USD"}`, from, to)}
		})
		l.duration = w.Duration
		count, err := w.measure(ctx, fmt.Sprintf("transfers out of %d of %d accounts", sources, wallets), l)
		if w.otherEntries += count; err != nil {
			return err
		}
	}
	return nil
}

// batches sends new payments a hundred at a time. The rate counts payments, and the latencies whole batches.
func (w *workloads) batches(ctx context.Context) error {
	sale := w.creating(saleBody)
	l := w.load(func(n int64) request {
		commands := make([]string, batchSize)
		for i := range commands {
			commands[i] = `{"idempotency_key":"` + sale(n*batchSize+int64(i)).key + `","path":"/v1/payments","body":` + saleBody + `}`
		}
		return request{path: "/v1/batch", key: "unused", body: `{"commands":[` + strings.Join(commands, ",") + `]}`}
	})
	l.connections = batchConnections
	l.check = func(answer []byte) bool { return bytes.HasSuffix(answer, []byte(`"failed":0,"pending":0}`+"\n")) }
	m, err := l.run(ctx)
	m.count *= batchSize
	w.sold += m.count
	w.report.add(fmt.Sprintf("payments in batches of %d", batchSize), l.connections, m)
	return err
}
