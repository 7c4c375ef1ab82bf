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

// webhooks measures payments up to the arrival of their webhooks, so the rate pays for the payments as well.
func (w *workloads) webhooks(ctx context.Context) error {
	var received atomic.Int64
	healthy := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { received.Add(1) }))
	defer healthy.Close()
	hanging := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // or the server would not notice the caller leave
		<-r.Context().Done()
	}))
	defer hanging.Close()
	defer hanging.CloseClientConnections()

	alone, err := w.deliver(ctx, healthy.URL, &received)
	if err != nil {
		return err
	}
	beside, err := w.deliver(ctx, hanging.URL, &received)
	if err != nil {
		return err
	}
	w.report.add("payments with webhooks delivered", w.Connections, alone)
	w.report.add("the same, while another endpoint hangs", w.Connections, beside)
	w.report.note("Webhooks while another endpoint hangs: %.0f%% of the rate without it (the target is 80%%).", 100*beside.rate()/alone.rate())

	urls := []string{healthy.URL, hanging.URL}
	return w.prepare(ctx, int64(len(urls)), func(n int64) request {
		id := domain.EndpointID(domain.IdempotencyKey(urls[n]).Operation(w.daybook.tenant, domain.ScopeEndpoint))
		return request{path: fmt.Sprintf("/v1/webhook-endpoints/%s/deletions", id), key: urls[n]}
	})
}

// deliver adds an endpoint, and then sells until the healthy receiver has heard of every sale.
func (w *workloads) deliver(ctx context.Context, url string, received *atomic.Int64) (measurement, error) {
	subscribe := request{path: "/v1/webhook-endpoints", key: url, body: fmt.Sprintf(`{"url":%q,"types":["payment.captured"]}`, url)}
	if err := w.prepare(ctx, 1, func(int64) request { return subscribe }); err != nil {
		return measurement{}, err
	}
	var sent atomic.Int64
	received.Store(0)
	sale := w.creating(saleBody)
	l := w.load(func(n int64) request { sent.Add(1); return sale(n) })
	l.settle = func(ctx context.Context) error {
		return until(ctx, "the webhooks", func() (bool, error) { return received.Load() >= sent.Load(), nil })
	}
	m, err := l.run(ctx)
	if w.sold += m.count; err != nil {
		return m, err
	}
	return m, expect("the number of webhooks", received.Load(), m.count)
}
