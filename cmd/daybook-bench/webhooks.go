package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	"daybook/domain"
)

// receiver is a local webhook endpoint that counts its calls.
type receiver struct{ calls atomic.Int64 }

func (r *receiver) ServeHTTP(http.ResponseWriter, *http.Request) { r.calls.Add(1) }

func (r *receiver) await(ctx context.Context, calls int64) error {
	return until(ctx, "the webhooks", func() (bool, error) { return r.calls.Load() >= calls, nil })
}

func hang(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body) // or the server would not notice the caller leave
	<-r.Context().Done()
}

// webhooks measures deliveries to one endpoint: with the payments that cause them, alone, and beside an endpoint that hangs.
func (w *workloads) webhooks(ctx context.Context) error {
	r := new(receiver)
	healthy, hanging := httptest.NewServer(r), httptest.NewServer(http.HandlerFunc(hang))
	defer healthy.Close()
	defer hanging.Close()
	defer hanging.CloseClientConnections()

	if err := w.subscribe(ctx, healthy.URL); err != nil {
		return err
	}
	if err := w.sellAndDeliver(ctx, r); err != nil {
		return err
	}
	alone, err := w.deliver(ctx, "webhook deliveries", r)
	if err != nil {
		return err
	}
	if err := w.subscribe(ctx, hanging.URL); err != nil {
		return err
	}
	beside, err := w.deliver(ctx, "the same, while another endpoint hangs", r)
	if err != nil {
		return err
	}
	w.report.note("Webhooks while another endpoint hangs, of the rate without it: %s", judgeShare(beside.rate()/alone.rate()))
	return w.unsubscribe(ctx, healthy.URL, hanging.URL)
}

func (w *workloads) subscribe(ctx context.Context, url string) error {
	return w.prepare(ctx, 1, func(int64) request {
		return request{path: "/v1/webhook-endpoints", key: url, body: fmt.Sprintf(`{"url":%q,"types":["payment.captured"]}`, url)}
	})
}

func (w *workloads) unsubscribe(ctx context.Context, urls ...string) error {
	return w.prepare(ctx, int64(len(urls)), func(n int64) request {
		id := domain.EndpointID(domain.IdempotencyKey(urls[n]).Operation(w.daybook.tenant, domain.ScopeEndpoint))
		return request{path: fmt.Sprintf("/v1/webhook-endpoints/%s/deletions", id), key: urls[n]}
	})
}

func (w *workloads) sellAndDeliver(ctx context.Context, r *receiver) error {
	var sent atomic.Int64
	sale := w.creating(saleBody)
	l := w.load(func(n int64) request { sent.Add(1); return sale(n) })
	l.settle = func(ctx context.Context) error { return r.await(ctx, sent.Load()) }
	sold, err := w.measure(ctx, "payments, each with its webhook", l)
	w.sold += sold
	return err
}

// deliver sells while it holds the intake's lease, and then times the whole way from NATS to the receiver.
func (w *workloads) deliver(ctx context.Context, work string, r *receiver) (measurement, error) {
	const lease = "UPDATE daybook.leases SET owner = gen_random_uuid(), expires = $1::text::timestamptz WHERE name = 'webhook intake'"
	if _, err := w.pool.Exec(ctx, lease, "infinity"); err != nil {
		return measurement{}, err
	}
	r.calls.Store(0)
	sales, err := w.load(w.creating(saleBody)).run(ctx)
	if w.sold += sales.count; err != nil {
		return measurement{}, err
	}
	if _, err := w.pool.Exec(ctx, lease, "-infinity"); err != nil {
		return measurement{}, err
	}
	// The node takes a moment to notice either change, so the clock starts when calls resume.
	if err := r.await(ctx, min(r.calls.Load()+1, sales.count)); err != nil {
		return measurement{}, err
	}
	early, finish := r.calls.Load(), w.meterFor(w.daybook.process).start()
	if err := r.await(ctx, sales.count); err != nil {
		return measurement{}, err
	}
	m := finish(sales.count - early)
	w.report.add(work, 0, m)
	return m, expect("the number of webhooks", r.calls.Load(), sales.count)
}
