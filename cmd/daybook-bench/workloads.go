package main

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"daybook/domain"
)

// workloads are the loads on Daybook, with a tally of what its books should then say.
type workloads struct {
	*bench
	daybook *daybook
	timings timings

	sold, captured, refunded int64
	// otherEntries are those that leave main alone.
	otherEntries int64
}

func (w *workloads) load(requests func(int64) request) load {
	return load{
		address: w.daybook.address, apiKey: w.daybook.apiKey, settle: w.daybook.settle, meter: w.meterFor(w.daybook.process),
		connections: w.Connections, duration: w.Duration / 2, request: requests,
	}
}

func (w *workloads) measure(ctx context.Context, work string, l load) (int64, error) {
	m, err := l.run(ctx)
	w.report.add(work, l.connections, m)
	return m.count, err
}

// prepare sends n requests without measuring them.
func (w *workloads) prepare(ctx context.Context, n int64, requests func(int64) request) error {
	l := w.load(requests)
	l.limit, l.duration = n, time.Hour
	_, err := l.run(ctx)
	return err
}

func (w *workloads) payments(ctx context.Context) error {
	var many, one measurement
	held, err := watchMemory(w.daybook.pid(), func() (err error) {
		many, one, w.sold, err = w.sell(ctx, w.load(nil))
		return err
	})
	if err != nil {
		return err
	}
	w.report.add(workPayments, w.Connections, many)
	w.report.add(workOneByOne, 1, one)
	w.report.note("Daybook and its NATS during the payments: %s", judgeMemory(held))
	bytes, err := w.storedBytes(ctx)
	w.report.note("PostgreSQL bytes for each payment, all tables: %s", judgeBytes(bytes/w.sold))
	return err
}

func (w *workloads) storedBytes(ctx context.Context) (bytes int64, err error) {
	err = w.pool.QueryRow(ctx, `
		SELECT sum(pg_total_relation_size(oid)) FROM pg_class
		WHERE relkind = 'r' AND starts_with(relnamespace::regnamespace::text, 'daybook')`).Scan(&bytes)
	return bytes, err
}

func (w *workloads) rebuild(ctx context.Context) error {
	finish := w.meterFor(w.daybook.process).start()
	_, err := w.daybook.run(ctx, "rebuild")
	w.report.add(workRebuild, 0, finish(w.sold))
	return err
}

func (w *workloads) repeats(ctx context.Context) error {
	const keys = 5000
	sale := w.creating(saleBody)
	if err := w.prepare(ctx, keys, sale); err != nil {
		return err
	}
	w.sold += keys
	_, err := w.measure(ctx, workRepeats, w.load(func(n int64) request { return sale(n % keys) }))
	return err
}

// captures captures a unit of each of many payments, and then refunds it.
func (w *workloads) captures(ctx context.Context) (err error) {
	payments := max(w.sold/4, 1)
	authorize := w.creating(manualBody)
	if err := w.prepare(ctx, payments, authorize); err != nil {
		return err
	}
	change := func(route string, limit int64) load {
		l := w.load(func(n int64) request {
			id := domain.PaymentID(domain.IdempotencyKey(authorize(n).key).Operation(w.daybook.tenant, domain.ScopePayment))
			return request{path: fmt.Sprintf("/v1/payments/%s/%s", id, route), key: strconv.FormatInt(n, 10), body: `{"amount":1}`}
		})
		l.limit = limit
		return l
	}
	if w.captured, err = w.measure(ctx, workCaptures, change("captures", payments)); err != nil {
		return err
	}
	w.refunded, err = w.measure(ctx, workRefunds, change("refunds", w.captured))
	return err
}
