package metrics

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/projections"
	"daybook/projections/fanout"
	"daybook/projections/webhooks"
	"daybook/queries"
)

// readTimeout leaves a node time to report that its database hangs, within Prometheus's usual 10 s.
const readTimeout = 4 * time.Second

var (
	openOperations = gauge("open_operations", "Operations whose outcome is still to come.", "status")
	stuck          = gauge("stuck_operations", "Open operations that are older than --stuck-after.", "status")
	oldest         = gauge("oldest_open_operation_seconds", "The age of the oldest open operation, or 0.", "status")
	needOperator   = gauge("operations_needing_operator", "Open operations that Daybook cannot settle by itself.")
	unresolved     = gauge("open_discrepancies", "Discrepancies that nobody has resolved.")
	overdue        = gauge("webhook_overdue_seconds", "The longest that a delivery to an enabled endpoint has been due.")
	lag            = gauge("follower_lag", "How many positions a follower is behind the log.", "follower")
	healthy        = gauge("follower_healthy", "1 if a follower is working, and 0 if not.", "follower")
	readable       = gauge("state_readable", "1 if this scrape could read a part of the state. With 0, that part's gauges are missing.", "part")
)

func gauge(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, labels, nil)
}

// Sources are where a scrape reads the installation's state. All nodes show much the same.
type Sources struct {
	Follower   *projections.Follower
	Relay      *fanout.Relay
	Webhooks   *webhooks.Intake
	Reader     *queries.Reader
	StuckAfter time.Duration
	Log        *slog.Logger
}

// Watch has each scrape read the sources.
func (m *Meters) Watch(sources Sources) { m.named.MustRegister(state{sources}) }

type state struct{ Sources }

// scrape takes the gauges of one scrape.
type scrape chan<- prometheus.Metric

func (s scrape) set(gauge *prometheus.Desc, value float64, labels ...string) {
	s <- prometheus.MustNewConstMetric(gauge, prometheus.GaugeValue, value, labels...)
}

// setOK sets a gauge to 1 unless there is an error.
func (s scrape) setOK(gauge *prometheus.Desc, err error, label string) {
	if err == nil {
		s.set(gauge, 1, label)
	} else {
		s.set(gauge, 0, label)
	}
}

// Describe names no gauge, which leaves the collector unchecked: which of them a scrape has depends on what it can read.
func (state) Describe(chan<- *prometheus.Desc) {}

// Collect reads the parts side by side, so that one that hangs hides no other.
func (s state) Collect(metrics chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
	defer cancel()
	out := scrape(metrics)
	var reading sync.WaitGroup
	for part, read := range map[string]func(context.Context, scrape) error{
		"operations": s.operations, "discrepancies": s.discrepancies, "deliveries": s.deliveries, "read_models": s.readModelLag,
	} {
		reading.Go(func() {
			err := read(ctx, out)
			if out.setOK(readable, err, part); err != nil {
				s.Log.Warn("a scrape could not read the state", "part", part, "error", err)
			}
		})
	}
	// A read model is healthy if a query would be answered: it reaches the log's present head in time.
	for _, name := range projections.Names() {
		reading.Go(func() {
			out.setOK(healthy, projections.Patient{Follower: s.Follower}.Await(ctx, name), readModel(name))
		})
	}
	reading.Go(func() { follow(ctx, out, "relay", s.Relay.Lag) })
	reading.Go(func() { follow(ctx, out, "webhooks", s.Webhooks.Lag) })
	reading.Wait()
}

func readModel(name projections.Name) string { return "read_model:" + string(name) }

// follow reports a follower that can tell its lag only while it works.
func follow(ctx context.Context, out scrape, follower string, measure func(context.Context) (eventstore.Position, error)) {
	behind, err := measure(ctx)
	if out.setOK(healthy, err, follower); err == nil {
		out.set(lag, float64(behind), follower)
	}
}

func (s state) readModelLag(ctx context.Context, out scrape) error {
	lags, err := s.Follower.Lag(ctx)
	if err != nil {
		return err
	}
	for name, behind := range lags {
		out.set(lag, float64(behind), readModel(name))
	}
	return nil
}

func (s state) operations(ctx context.Context, out scrape) error {
	all, err := s.Reader.Waiting(ctx, time.Now().Add(-s.StuckAfter))
	if err != nil {
		return err
	}
	needing := 0
	for _, status := range []domain.OperationStatus{domain.Pending, domain.RequiresAction, domain.Unknown} {
		waiting, age := all[status], time.Duration(0)
		if waiting.Open > 0 {
			age = max(time.Since(waiting.Oldest), 0)
		}
		out.set(openOperations, float64(waiting.Open), string(status))
		out.set(stuck, float64(waiting.Stuck), string(status))
		out.set(oldest, age.Seconds(), string(status))
		needing += waiting.NeedOperator
	}
	out.set(needOperator, float64(needing))
	return nil
}

func (s state) discrepancies(ctx context.Context, out scrape) error {
	open, err := s.Reader.Unresolved(ctx)
	if err == nil {
		out.set(unresolved, float64(open))
	}
	return err
}

func (s state) deliveries(ctx context.Context, out scrape) error {
	longest, err := s.Webhooks.Overdue(ctx)
	if err == nil {
		out.set(overdue, longest.Seconds())
	}
	return err
}
