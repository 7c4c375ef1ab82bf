// Package metrics shows a node to Prometheus. docs/monitoring.md is its reference.
//
// It counts by wrapping the node's parts as they are wired together, so they know nothing of it.
// Every label's values are known at the start and none is a tenant's. So each series
// begins at zero, which lets increase() see its first event, and counting allocates nothing.
package metrics

import (
	"context"
	"errors"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"daybook/cmd/daybook/api"
	"daybook/commands"
	"daybook/projections/webhooks"
)

// maxScrapes bounds the scrapes at a time, since each one queries the database and none needs a key.
const maxScrapes = 4

// latencies are in seconds, from a commit on a quiet node to the longest call to a processor.
var latencies = []float64{.001, .0025, .005, .01, .025, .1, .25, 1, 2.5, 10, 45}

// Build says which program is running.
type Build struct{ Version, Revision, Go string }

// Meters are one node's metrics.
type Meters struct {
	requests
	registry   *prometheus.Registry
	named      prometheus.Registerer
	factory    factory
	deliveries counters[webhooks.Status]
	chores     *prometheus.CounterVec
}

// New returns the meters of a node whose API counts in these tallies.
func New(build Build, tallies *api.Tallies) *Meters {
	registry := prometheus.NewRegistry()
	named := prometheus.WrapRegistererWithPrefix("daybook_", registry)
	named.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	f := factory{promauto.With(named)}
	f.NewGauge(prometheus.GaugeOpts{
		Name: "build_info", Help: "Always 1; the labels say which program is running.",
		ConstLabels: prometheus.Labels{"version": build.Version, "revision": build.Revision, "go_version": build.Go},
	}).Set(1)
	return &Meters{
		requests: newRequests(f, tallies), registry: registry, named: named, factory: f,
		deliveries: countBy(f.counters("webhook_attempts_total", "Calls to webhook endpoints, by the status in which they left the delivery.", "status"),
			webhooks.Succeeded, webhooks.Pending, webhooks.Failed),
		chores: f.counters("work_failures_total", "Failed rounds of background work.", "work"),
	}
}

// Handler serves /metrics.
func (m *Meters) Handler() http.Handler {
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes}))
	return routes
}

// WebhookAttempted counts a call to a webhook endpoint.
func (m *Meters) WebhookAttempted(left webhooks.Status) { m.deliveries.inc(left) }

// Chore counts a chore's failures.
func (m *Meters) Chore(name string, chore commands.Chore) commands.Chore {
	failures := m.chores.WithLabelValues(name)
	return func(ctx context.Context) (more bool, err error) {
		if more, err = chore(ctx); err != nil && !errors.Is(ctx.Err(), context.Canceled) {
			failures.Inc()
		}
		return more, err
	}
}
