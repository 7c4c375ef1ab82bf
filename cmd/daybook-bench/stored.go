package main

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"daybook/domain"
)

const (
	// oddEvery is how rare each kind of odd payment is among the stored ones.
	oddEvery      = 5000
	queryRequests = 30
)

var oddPayments = []string{
	`"currency":"KWD"`, `"currency":"USD","account":"seller"`, `"currency":"USD","capture":"manual"`,
	`"currency":"USD","metadata":{"campaign":"spring"}`, `"currency":"USD","reference":"invoice-7"`,
}

func storedKey(n int64) string { return fmt.Sprint("stored-", n) }

// measureQueries stores payments, and then times fresh queries one at a time.
func (b *bench) measureQueries(ctx context.Context) error {
	d, err := startDaybook(ctx, b.Daybook, filepath.Join(b.dir, "node"), b.databaseURL)
	if err != nil {
		return err
	}
	defer d.stop()
	w := &workloads{bench: b, daybook: d}
	if err := w.store(ctx); err != nil {
		return fmt.Errorf("store the payments: %w", err)
	}
	paths, err := w.queryPaths(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("\n%8s %8s  with %d payments stored\n", "p50 ms", "max ms", b.Stored)
	for _, path := range paths {
		l := w.load(func(int64) request { return request{path: path} })
		l.connections, l.limit, l.settle = 1, queryRequests, nil
		m, err := l.run(ctx)
		if err != nil {
			return err
		}
		fmt.Printf("%8s %8s  %s\n", milliseconds(m.p50), milliseconds(m.p99), path)
	}
	return w.audit(ctx)
}

func (w *workloads) store(ctx context.Context) error {
	err := w.prepare(ctx, 1, func(int64) request { return request{path: "/v1/accounts", key: "seller", body: `{"name":"seller"}`} })
	if err != nil {
		return err
	}
	l := w.load(w.storedBatch)
	l.connections, l.limit, l.duration = batchConnections, (w.Stored+batchSize-1)/batchSize, 24*time.Hour
	l.check = func(answer []byte) bool { return bytes.HasSuffix(answer, []byte(`"failed":0,"pending":0}`+"\n")) }
	if _, err := l.run(ctx); err != nil {
		return err
	}
	_, err = w.pool.Exec(ctx, "ANALYZE") // as autovacuum would within a minute
	return err
}

func (w *workloads) storedBatch(number int64) request {
	var commands []string
	for n := number * batchSize; n < min((number+1)*batchSize, w.Stored); n++ {
		body := saleBody
		if odd := n % oddEvery; odd < int64(len(oddPayments)) {
			body = `{"amount":1000,"processor":"external",` + oddPayments[odd] + `}`
		}
		commands = append(commands, `{"idempotency_key":"`+storedKey(n)+`","path":"/v1/payments","body":`+body+`}`)
	}
	return request{path: "/v1/batch", key: "unused", body: `{"commands":[` + strings.Join(commands, ",") + `]}`}
}

// queryPaths aims at the middle of the history, which is as far as can be from both its ends.
func (w *workloads) queryPaths(ctx context.Context) ([]string, error) {
	key := storedKey(w.Stored / 2)
	id := domain.IdempotencyKey(key).Operation(w.daybook.tenant, domain.ScopePayment)
	var payment domain.Payment
	if err := get(ctx, w.daybook, "/v1/payments/"+domain.PaymentID(id).String(), &payment); err != nil {
		return nil, err
	}
	return strings.Fields(strings.NewReplacer(
		"TIME", payment.CreatedAt.Format(time.RFC3339Nano), "EVENT", domain.EventID(id).String(), "PAYMENT", payment.ID.String(), "KEY", key,
	).Replace(`
		/v1/balances /v1/balances?as_of=TIME /v1/balances?account=main&as_of=TIME
		/v1/reports/trial-balance?as_of=TIME&basis=effective /v1/reports/daily?tz=Asia/Kathmandu
		/v1/payments /v1/payments?cursor=EVENT /v1/payments?to=TIME /v1/payments?from=TIME
		/v1/payments?status=authorized /v1/payments?status=refunded /v1/payments?status=captured&cursor=EVENT
		/v1/payments?currency=KWD /v1/payments?currency=JPY /v1/payments?currency=USD&to=TIME
		/v1/payments?account=seller /v1/payments?account=main&currency=KWD /v1/payments?reference=invoice-7
		/v1/payments?metadata[campaign]=spring /v1/payments?metadata[campaign]=none&to=TIME
		/v1/operations?type=authorize /v1/operations?type=refund /v1/operations?status=unknown /v1/operations?payment_id=PAYMENT
		/v1/entries?cursor=EVENT.0 /v1/entries?from=TIME /v1/entries?account=seller /v1/entries?currency=KWD /v1/entries?payment_id=PAYMENT
		/v1/accounts/main/entries /v1/accounts/main/entries?from=TIME /v1/accounts/main/entries?currency=KWD
		/v1/accounts/seller/entries /v1/accounts/processor:external/entries?cursor=EVENT.0
		/v1/events?cursor=EVENT /v1/events?type=payment.authorized /v1/events?actor=nobody
		/v1/search?q=PAYMENT /v1/search?q=KEY /v1/search?q=invoice-7 /v1/search?q=nothing`)), nil
}
