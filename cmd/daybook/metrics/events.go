package metrics

import (
	"daybook/domain"
	"daybook/eventstore"
)

// events counts what a node writes to the log, whichever request or chore made it do so.
type events struct {
	// stored and repeated hold what to do about an event of a type, if anything.
	stored, repeated map[domain.EventType]func(domain.Fact)
}

func newEvents(f factory) events {
	e := events{stored: make(map[domain.EventType]func(domain.Fact)), repeated: make(map[domain.EventType]func(domain.Fact))}
	sent := []domain.OperationType{
		domain.OperationSale, domain.OperationAuthorize, domain.OperationCapture, domain.OperationVoid,
		domain.OperationRefund, domain.OperationExpire, domain.OperationPayout,
	}

	retries := countBy(f.counters("operation_retries_total", "Attempts at a processor after an operation's first.", "type"), sent...)
	numbers := f.histogram("operation_attempt_number", "Which of its operation's attempts each one was.", []float64{1, 2, 3, 5, 10, 20})
	on(e.stored, func(fact *domain.OperationAttempted) {
		numbers.Observe(float64(fact.Operation.Attempts))
		if fact.Operation.Attempts > 1 {
			retries.inc(fact.Operation.Type)
		}
	})

	unknowns := countBy(f.counters("unknown_operations_total", "Operations whose outcome became unknown.", "type"), sent...)
	on(e.stored, func(fact *domain.OperationUnknown) { unknowns.inc(fact.Operation.Type) })

	blocked := f.counter("refund_violations_blocked_total", "Refunds that were refused for exceeding what was captured.")
	on(e.stored, func(fact *domain.OperationRefused) {
		if fact.Operation.Refusal.Code == domain.RefundExceedsCaptured {
			blocked.Inc()
		}
	})

	mismatches := countBy(f.counters("reconciliation_mismatches_total", "Discrepancies that were raised.", "kind"), domain.DiscrepancyKinds...)
	on(e.stored, func(fact *domain.DiscrepancyRaised) { mismatches.inc(fact.Discrepancy.Kind) })

	replays := f.counters("webhook_replays_total", "In: processors' webhooks that came again. Out: requests to send deliveries again.", "direction")
	in, out := replays.WithLabelValues("in"), replays.WithLabelValues("out")
	on(e.repeated, func(*domain.WebhookReceived) { in.Inc() })
	on(e.stored, func(*domain.ReplayRequested) { out.Inc() })
	return e
}

// on has the events of one type counted.
func on[F domain.Fact](handlers map[domain.EventType]func(domain.Fact), count func(F)) {
	var none F
	handlers[none.Type()] = func(fact domain.Fact) { count(fact.(F)) }
}

// count passes over an event that comes without its source, such as a checkpoint.
func (e events) count(event eventstore.Event, outcome appendOutcome) {
	written, ok := event.Source.(*domain.Event)
	if !ok {
		return
	}
	var handle func(domain.Fact)
	switch outcome {
	case stored:
		handle = e.stored[written.Fact.Type()]
	case duplicate:
		handle = e.repeated[written.Fact.Type()]
	default:
	}
	if handle != nil {
		handle(written.Fact)
	}
}
