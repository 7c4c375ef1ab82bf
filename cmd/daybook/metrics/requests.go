package metrics

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"daybook/cmd/daybook/api"
)

// requests implements api.Meter.
type requests struct {
	durations *prometheus.HistogramVec
	failures  counters[int]
}

func newRequests(f factory, tallies *api.Tallies) requests {
	total := func(name, help string, count func(*api.Tally) int64) {
		f.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help}, func() (sum float64) {
			for tally := range tallies.All() {
				sum += float64(count(tally))
			}
			return sum
		})
	}
	total("duplicate_requests_total", "Commands that were answered from an earlier one with the same key.",
		func(t *api.Tally) int64 { return t.Repeats.Load() })
	total("key_collisions_total", "Commands whose idempotency key belongs to another request.",
		func(t *api.Tally) int64 { return t.KeyConflicts.Load() })
	total("in_progress_conflicts_total", "Commands that repeated, or depended on, an operation that was still open.",
		func(t *api.Tally) int64 { return t.InProgress.Load() })

	return requests{
		durations: f.histograms("request_duration_seconds", "How long requests to the API, and the console's pages, took.", latencies, "method", "route"),
		failures: countBy(f.counters("request_failures_total", "Requests, and commands in batches, that the node could not serve.", "status"),
			http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusServiceUnavailable),
	}
}

// Route implements api.Meter.
func (r requests) Route(method, path string) func(time.Duration) {
	durations := r.durations.WithLabelValues(method, path)
	return func(took time.Duration) { durations.Observe(took.Seconds()) }
}

// Failed implements api.Meter.
func (r requests) Failed(status int) { r.failures.inc(status) }
