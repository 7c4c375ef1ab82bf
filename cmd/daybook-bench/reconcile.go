package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"daybook/commands/settlement"
	"daybook/domain"
)

// bystanders is the number of connections that go on paying during an import, each pausing between payments.
const (
	bystanders     = 4
	bystanderPause = 10 * time.Millisecond
)

// reconcile imports a file with a line and a fee for each of as many sales, while payments go on.
func (w *workloads) reconcile(ctx context.Context) error {
	lines := (w.Lines + batchSize - 1) / batchSize * batchSize
	if err := w.prepareSales(ctx, lines); err != nil {
		return err
	}
	path := filepath.Join(w.dir, "settlement.csv")
	if err := writeSettlement(path, lines); err != nil {
		return err
	}
	imported, paid := make(chan struct{}), make(chan error, 1)
	go func() { paid <- w.payUntil(ctx, imported) }()
	var summary string
	finish := w.meterFor(w.daybook.process).start()
	held, err := watchMemory(w.daybook.pid(), func() (err error) {
		summary, err = w.daybook.run(ctx, "reconcile", path, "--processor", "external", "--url", "http://"+w.daybook.address, "--api-key", w.daybook.apiKey)
		close(imported)
		return errors.Join(err, <-paid, w.daybook.settle(ctx))
	})
	if err != nil {
		return err
	}
	w.otherEntries += lines
	w.report.add("settlement lines", 1, finish(lines))
	w.report.note("Daybook and its NATS while they imported %d lines: %s", lines, judgeMemory(held))
	if !regexp.MustCompile(fmt.Sprintf(`matched +%d `, lines)).MatchString(summary) {
		return fmt.Errorf("not every line matched:\n%s", summary)
	}
	return nil
}

func chargeReference(n int64) string { return fmt.Sprintf("ch_%024d", n) }

func (w *workloads) prepareSales(ctx context.Context, count int64) error {
	w.sold += count
	_, err := w.store(ctx, count, func(n int64) request {
		body := fmt.Sprintf(`%s,"processor_reference":%q}`, strings.TrimSuffix(saleBody, "}"), chargeReference(n))
		return request{path: "/v1/payments", key: chargeReference(n), body: body}
	})
	return err
}

func writeSettlement(path string, lines int64) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	line := domain.Line{Kind: domain.LinePayment, Gross: saleAmount, Fee: 59, Net: saleAmount - 59, Currency: "USD", Batch: "po_1", EffectiveAt: time.Now()}
	return errors.Join(settlement.Write(file, func(yield func(domain.Line) bool) {
		for n := range lines {
			if line.ID, line.Reference = fmt.Sprintf("txn_%024d", n), chargeReference(n); !yield(line) {
				return
			}
		}
	}), file.Close())
}

// payUntil sends payments a second at a time, and reports the slowest second.
func (w *workloads) payUntil(ctx context.Context, done <-chan struct{}) error {
	var slowest measurement
	for {
		sale := w.creating(saleBody)
		l := w.load(func(n int64) request { time.Sleep(bystanderPause); return sale(n) })
		l.connections, l.duration, l.settle = bystanders, time.Second, nil
		m, err := l.run(ctx)
		if w.sold += m.count; err != nil {
			return err
		}
		if m.p99 > slowest.p99 {
			slowest = m
		}
		select {
		case <-done:
			w.report.add("payments meanwhile, worst second", bystanders, slowest)
			return nil
		default:
		}
	}
}
