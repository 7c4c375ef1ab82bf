package main

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// paceMargin keeps paced payments at their target although the wait for the read models counts against their rate.
const paceMargin = 1.05

// balances reads the busiest account's balance: on an idle ledger, and then while payments change it.
func (w *workloads) balances(ctx context.Context) error {
	reads := w.load(func(int64) request { return request{path: "/v1/balances?account=main"} })
	if _, err := w.measure(ctx, workReads, reads); err != nil {
		return err
	}
	sales := w.load(w.creating(saleBody))
	sales.pace = paceMargin * targets[workPaced].timesT * w.report.textbookMany.rate()
	sales.duration, reads.duration, reads.settle = w.Duration, w.Duration, nil

	var read, sold measurement
	group, running := errgroup.WithContext(ctx)
	group.Go(func() (err error) { read, err = reads.run(running); return err })
	group.Go(func() (err error) { sold, err = sales.run(running); return err })
	err := group.Wait()
	w.sold += sold.count
	read.cpu, sold.cpu = cpuTime{}, cpuTime{} // there is no telling whose it was
	w.report.add(workReadsBeside, reads.connections, read)
	w.report.add(workPaced, sales.connections, sold)
	return err
}
