package main

import (
	"context"
	"fmt"
	"os"
	"time"
)

const (
	shareRounds = 3
	// A ledger is at rest once it uses less than restingCPU in a second.
	restingCPU = 100 * time.Millisecond
)

// share compares payments on the large ledger with those on an empty one. They take turns, because a machine's speed drifts.
func (w *workloads) share(ctx context.Context) error {
	table := newTable(os.Stdout, "payments\t"+rateHeadings+cpuHeadings)
	defer table.Flush()
	var empty, large float64
	measure := func(on *workloads, work string, sum *float64) error {
		m, err := on.warmSales(ctx)
		if err == nil {
			*sum += m.rate()
			fmt.Fprintln(table, row{work, w.Connections, m}.cells()+m.cpuCells())
		}
		return err
	}
	for range shareRounds {
		w.awaitRest(ctx)
		if err := w.withEmptyLedger(ctx, func(e *workloads) error { return measure(e, "on an empty ledger", &empty) }); err != nil {
			return err
		}
		if err := measure(w, fmt.Sprintf("with %d stored", w.Stored), &large); err != nil {
			return err
		}
	}
	var held memory
	held.sample(w.daybook.pid())
	fmt.Fprintf(table, "\nThe large ledger's rate, of the empty one's: %s\nIts Daybook now: %s\n", judgeShare(large/empty), judgeMemory(held))
	return nil
}

// withEmptyLedger lends a Daybook on a PostgreSQL of its own, so that the two share no buffers.
func (w *workloads) withEmptyLedger(ctx context.Context, use func(*workloads) error) error {
	return w.withBench(ctx, func(b *bench) error {
		return b.withDaybook(ctx, use)
	})
}

// warmSales warms up for longer than other loads, since a new server that is still growing its heap would flatter the share.
func (w *workloads) warmSales(ctx context.Context) (m measurement, err error) {
	for _, duration := range []time.Duration{w.Duration / 3, w.Duration} {
		l := w.load(w.creating(saleBody))
		l.duration = duration
		if m, err = l.run(ctx); err != nil {
			break
		}
	}
	return m, err
}

// awaitRest keeps the large ledger's vacuuming from slowing the empty one, which would flatter the share.
func (w *workloads) awaitRest(ctx context.Context) {
	err := until(ctx, "the large ledger to rest", func() (bool, error) {
		finish := w.meterFor(w.daybook.process).start()
		time.Sleep(time.Second)
		used := finish(0).cpu
		return used.server+used.database < restingCPU, nil
	})
	if err != nil {
		w.report.note("The share may be too high: the benchmark %s.", err)
	}
}
