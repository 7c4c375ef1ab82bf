package metrics

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"daybook/cmd/daybook/api"
	"daybook/domain"
	"daybook/eventstore"
)

type willingStore struct{ eventstore.Store }

func (willingStore) Append(context.Context, eventstore.Append) error { return nil }

// countSale returns all the counting that a sale causes.
func countSale(t testing.TB) func() {
	t.Helper()
	sold := &domain.Event{Fact: &domain.PaymentCaptured{Step: domain.Step{Operation: domain.Progress{Type: domain.OperationSale}}}}
	meters, sale := New(Build{}, new(api.Tallies)), eventstore.Append{Events: []eventstore.Event{{Source: sold}}}
	store, measure, ctx := meters.Store(willingStore{}), meters.Route("POST", "/v1/payments"), t.Context()
	return func() {
		_ = store.Append(ctx, sale)
		measure(time.Millisecond)
	}
}

func TestCountingASaleAllocatesNothing(t *testing.T) {
	require.Zero(t, testing.AllocsPerRun(100, countSale(t)))
}

func BenchmarkCountingASale(b *testing.B) {
	for count := countSale(b); b.Loop(); {
		count()
	}
}
