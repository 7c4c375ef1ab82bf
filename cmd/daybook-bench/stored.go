package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
)

const (
	// fillParts is the number of times that the fill stops to report.
	fillParts  = 10
	storedUnit = fillParts * batchSize
	// debitEvery is how many payments are stored for each transfer, hold or payout.
	debitEvery = 10
	// oddEvery is how rare each kind of odd payment is among the stored ones.
	oddEvery = 5000
)

var oddPayments = []string{
	`"currency":"KWD"`, `"currency":"USD","account":"seller"`, `"currency":"USD","capture":"manual"`,
	`"currency":"USD","metadata":{"campaign":"spring"}`, `"currency":"USD","reference":"invoice-7"`,
}

var storedStages = []stage{
	{"share", (*workloads).share},
	{"routes", (*workloads).timeRoutes},
	{"cli", (*workloads).timeCommands},
	{auditLoad, (*workloads).audit},
}

// measureStored makes a large ledger, and measures it. What has been timed is printed even if something fails.
func (w *workloads) measureStored(ctx context.Context) error {
	if err := w.fill(ctx); err != nil {
		return fmt.Errorf("store the payments: %w", err)
	}
	err := w.runWanted(ctx, storedStages)
	return errors.Join(err, w.timings.print(os.Stdout), w.report.printNotes(os.Stdout))
}

// fill stores the payments without a pause, and shows whether the rate or the memory changes as they grow.
func (w *workloads) fill(ctx context.Context) error {
	if err := w.prepare(ctx, 1, func(int64) request { return request{path: "/v1/accounts", key: "seller", body: `{"name":"seller"}`} }); err != nil {
		return err
	}
	var held [fillParts]memory
	part := w.Stored / fillParts
	for i := range int64(fillParts) {
		var m measurement
		var err error
		held[i], err = watchMemory(w.daybook.pid(), func() (err error) {
			m, err = w.store(ctx, part, func(n int64) request { return storedPayment(i*part + n) })
			return err
		})
		if err != nil {
			return err
		}
		fmt.Printf("%9d stored, %6.0f a second; %s\n", (i+1)*part, m.rate(), held[i])
	}
	// In the first part the heap is still finding its size.
	fmt.Printf("Daybook and its NATS in the second tenth: %s\nIn the last tenth: %s\n", held[1], judgeMemory(held[fillParts-1]))
	bytes, err := w.storedBytes(ctx)
	if err != nil {
		return err
	}
	fmt.Println("PostgreSQL bytes for each payment, all tables:", judgeBytes(bytes/w.Stored))
	return w.analyze(ctx)
}

// store sends at least count commands, in whole batches.
func (w *workloads) store(ctx context.Context, count int64, commands func(int64) request) (measurement, error) {
	l := w.batched(commands)
	l.limit, l.duration = (count+batchSize-1)/batchSize, 24*time.Hour
	m, err := l.run(ctx)
	m.count *= batchSize
	return m, err
}

// analyze does what autovacuum would within a minute.
func (w *workloads) analyze(ctx context.Context) error {
	_, err := w.pool.Exec(ctx, "ANALYZE")
	return err
}

func storedKey(n int64) string { return fmt.Sprint("stored-", n) }

func storedPayment(n int64) request {
	body := saleBody
	if odd := n % oddEvery; odd < int64(len(oddPayments)) {
		body = `{"amount":1000,"processor":"external",` + oddPayments[odd] + `}`
	}
	return request{path: "/v1/payments", key: storedKey(n), body: body}
}

// storeDebits gives the lists of transfers, holds and payouts something to search.
func (w *workloads) storeDebits(ctx context.Context) error {
	if err := w.openWallets(ctx); err != nil {
		return err
	}
	if _, err := w.store(ctx, w.Stored/debitEvery, storedDebit); err != nil {
		return err
	}
	return w.analyze(ctx)
}

// storedDebit is a hold one time in ten, as often a payout, and otherwise a transfer.
func storedDebit(n int64) request {
	r := request{path: "/v1/transfers", key: storedKey(n), body: transferBody(n, wallets)}
	switch n % 10 {
	case 0:
		r.path = "/v1/holds"
	case 1:
		from, _ := pickWallets(n, wallets)
		r.path, r.body = "/v1/payouts", fmt.Sprintf(`{"account":"wallet:%d","amount":100,"currency":"USD","processor":"external"}`, from)
	}
	if n%oddEvery < 10 {
		r.body = strings.TrimSuffix(r.body, "}") + `,"reference":"order-7","metadata":{"campaign":"spring"}}`
	}
	return r
}
