package metrics

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"daybook/eventstore"
)

type appendOutcome string

const (
	stored    appendOutcome = "stored"
	duplicate appendOutcome = "duplicate"
	conflict  appendOutcome = "conflict"
	unknown   appendOutcome = "unknown"
	failed    appendOutcome = "failed"
)

func outcomeOf(err error) appendOutcome {
	if err == nil {
		return stored
	}
	switch _, taken := errors.AsType[*eventstore.DuplicateError](err); {
	case taken:
		return duplicate
	case errors.Is(err, eventstore.ErrConflict):
		return conflict
	case errors.Is(err, eventstore.ErrOutcomeUnknown):
		return unknown
	default:
		return failed
	}
}

// batcher is a store that commits appends in batches.
type batcher interface{ OnBatch(func(appends int)) }

type meteredStore struct {
	eventstore.Store
	outcomes  counters[appendOutcome]
	durations prometheus.Histogram
	events    events
}

// Store counts the appends to a store, and what their events say. A node has one.
func (m *Meters) Store(store eventstore.Store) eventstore.Store {
	f := m.factory
	if store, ok := store.(batcher); ok {
		sizes := f.histogram("commit_batch_size", "How many appends were committed together.", prometheus.ExponentialBuckets(1, 2, 10))
		store.OnBatch(func(appends int) { sizes.Observe(float64(appends)) })
	}
	return &meteredStore{
		Store:     store,
		outcomes:  countBy(f.counters("appends_total", "Appends to the log, by how they ended.", "outcome"), stored, duplicate, conflict, unknown, failed),
		durations: f.histogram("append_duration_seconds", "How long appends to the log took.", latencies),
		events:    newEvents(f),
	}
}

func (s *meteredStore) Append(ctx context.Context, a eventstore.Append) error {
	started := time.Now()
	err := s.Store.Append(ctx, a)
	s.durations.Observe(time.Since(started).Seconds())
	outcome := outcomeOf(err)
	s.outcomes.inc(outcome)
	for _, event := range a.Events {
		s.events.count(event, outcome)
	}
	return err
}
