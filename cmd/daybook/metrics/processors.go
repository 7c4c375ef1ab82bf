package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"daybook/commands"
	"daybook/commands/processor"
	"daybook/domain"
)

// calls counts the calls to processors of one kind. A processor's name is its tenant's text, and so is no label.
type calls struct {
	verdicts  counters[domain.Verdict]
	timeouts  prometheus.Counter
	durations prometheus.Observer
}

// Connect counts the calls of the adapters that connect makes. A node has one.
func (m *Meters) Connect(connect commands.Connect) commands.Connect {
	verdicts := m.factory.counters("processor_calls_total", "Calls that sent an operation or asked about one, by what the answer showed.", "kind", "verdict")
	timeouts := m.factory.counters("processor_timeouts_total", "Such calls that ran out of time.", "kind")
	durations := m.factory.histograms("processor_call_duration_seconds", "How long such calls took.", latencies, "kind")

	kinds := make(map[domain.ProcessorKind]calls)
	for _, kind := range []domain.ProcessorKind{domain.KindHTTP, domain.KindStripe} {
		label := prometheus.Labels{"kind": string(kind)}
		kinds[kind] = calls{
			verdicts: countBy(verdicts.MustCurryWith(label), domain.Done, domain.Declined, domain.Undone,
				domain.InProgress, domain.AwaitsCustomer, domain.NotExecuted, domain.NotFound, domain.Unsure),
			timeouts: timeouts.With(label), durations: durations.With(label),
		}
	}
	return func(kind domain.ProcessorKind, settings processor.Settings) (processor.Adapter, error) {
		adapter, err := connect(kind, settings)
		if counted, known := kinds[kind]; known && err == nil {
			return &meteredAdapter{adapter, counted}, nil
		}
		return adapter, err
	}
}

type meteredAdapter struct {
	processor.Adapter
	calls calls
}

func (a *meteredAdapter) Send(ctx context.Context, request processor.Request) domain.Outcome {
	return a.calls.count(ctx, request, a.Adapter.Send)
}

func (a *meteredAdapter) Observe(ctx context.Context, request processor.Request) domain.Outcome {
	return a.calls.count(ctx, request, a.Adapter.Observe)
}

func (c calls) count(ctx context.Context, request processor.Request, call func(context.Context, processor.Request) domain.Outcome) domain.Outcome {
	started := time.Now()
	outcome := call(ctx, request)
	c.durations.Observe(time.Since(started).Seconds())
	c.verdicts.inc(outcome.Verdict)
	// The deadline decides and not ctx.Err, because a connection's own timer may fire ahead of the context's.
	if deadline, set := ctx.Deadline(); set && time.Until(deadline) <= 0 {
		c.timeouts.Inc()
	}
	return outcome
}
