package metrics

import (
	"fmt"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// factory makes registered metrics.
type factory struct{ promauto.Factory }

func (f factory) counter(name, help string) prometheus.Counter {
	return f.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
}

func (f factory) counters(name, help string, labels ...string) *prometheus.CounterVec {
	return f.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
}

func (f factory) histogram(name, help string, buckets []float64) prometheus.Histogram {
	return f.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets})
}

func (f factory) histograms(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
	return f.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
}

// counters holds a series for each value that a label can have.
type counters[Value comparable] map[Value]prometheus.Counter

// countBy starts a series at zero for each value of a vector's one free label.
func countBy[Value comparable](vector *prometheus.CounterVec, values ...Value) counters[Value] {
	series := make(counters[Value], len(values))
	for _, value := range values {
		series[value] = vector.WithLabelValues(fmt.Sprint(value))
	}
	return series
}

// inc passes over a value that has no series.
func (c counters[Value]) inc(value Value) {
	if counter, known := c[value]; known {
		counter.Inc()
	}
}
