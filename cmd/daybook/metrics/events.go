package metrics

import (
	"bytes"

	"github.com/prometheus/client_golang/prometheus"

	"daybook/domain"
)

// events counts what a node writes to the log, whichever request or chore made it do so.
type events struct {
	// stored and repeated hold what to do about an event of a type, if anything.
	stored, repeated map[domain.EventType]func(data []byte)
}

func newEvents(f factory) events {
	e := events{stored: make(map[domain.EventType]func([]byte)), repeated: make(map[domain.EventType]func([]byte))}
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
	each[*domain.WebhookReceived](e.repeated, replays.WithLabelValues("in"))
	each[*domain.ReplayRequested](e.stored, replays.WithLabelValues("out"))
	return e
}

// on has the events of one type decoded and counted.
func on[F domain.Fact](handlers map[domain.EventType]func([]byte), count func(F)) {
	var none F
	handlers[none.Type()] = func(data []byte) {
		event, _ := domain.Decode(data) // this process has just encoded it
		if fact, ok := event.Fact.(F); ok {
			count(fact)
		}
	}
}

// each has them counted unread.
func each[F domain.Fact](handlers map[domain.EventType]func([]byte), counter prometheus.Counter) {
	var none F
	handlers[none.Type()] = func([]byte) { counter.Inc() }
}

func (e events) count(data []byte, outcome appendOutcome) {
	var handle func([]byte)
	switch outcome {
	case stored:
		handle = e.stored[domain.EventType(typeOf(data))]
	case duplicate:
		handle = e.repeated[domain.EventType(typeOf(data))]
	default:
	}
	if handle != nil {
		handle(data)
	}
}

// typeOf spares most events their decoding. An event states its type ahead of its data, and of any text of a client's.
func typeOf(data []byte) []byte {
	_, rest, _ := bytes.Cut(data, []byte(`"type":"`))
	name, _, _ := bytes.Cut(rest, []byte(`"`))
	return name
}
