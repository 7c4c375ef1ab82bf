package operating_test

import (
	"maps"
	"net/http"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/projections/webhooks"
	"daybook/test/rig"
)

func TestCommandsMoveTheirMetrics(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		m := startMonitored(t, in)
		shop, atStart := m.Client(t, in.NewTenant(t).Key), seriesOn(t, m.wholePage(t))

		var payment domain.PaymentID
		m.rises(t, func() { payment = shop.Must(rig.Sale("order", 1000)).Payment.ID },
			`appends_total{outcome="stored"}`, "append_duration_seconds_sum", `request_duration_seconds_sum{method="POST",route="/v1/payments"}`)
		m.rises(t, func() { shop.Must(rig.Sale("order", 1000)) }, "duplicate_requests_total")
		shop.Must(rig.Open("seller"))
		m.rises(t, func() { shop.Must(rig.Open("seller")) }, `appends_total{outcome="duplicate"}`)
		m.rises(t, func() { shop.Batch(rig.Sale("order", 999)) }, "key_collisions_total")
		m.rises(t, func() { shop.Send(rig.Refund("return", payment, 1001)) }, "refund_violations_blocked_total")
		shop.Send(rig.Refund("return", payment, 1001))

		atEnd := m.reaches(t, map[string]float64{
			"duplicate_requests_total": 3, "key_collisions_total": 1, "refund_violations_blocked_total": 1, "in_progress_conflicts_total": 0,
			`follower_lag{follower="read_model:payments"}`: 0, `follower_lag{follower="relay"}`: 0, `follower_healthy{follower="relay"}`: 1,
		})
		assert.Equal(t, in.EventStoreURL == "", atEnd["commit_batch_size_sum"] > 0, "only PostgreSQL commits in batches")
		assert.Subset(t, slices.Collect(maps.Keys(atStart)), slices.Collect(maps.Keys(atEnd)), "traffic makes no new series")
	})
}

func TestProcessorsMoveTheirMetrics(t *testing.T) {
	t.Parallel()
	in := rig.Install(t, rig.Postgres)
	m := startMonitored(t, in, "--processor-timeout", "2s", "--recovery-delay", "20ms", "--recovery-budget", "3", "--stuck-after", "1ms")
	tenant := in.NewTenant(t)
	shop, box := m.Client(t, tenant.Key), addSandbox(t, in, tenant, m.Node)

	m.rises(t, func() { pay(t, shop, sale("lost", "lose_request")) },
		`unknown_operations_total{type="sale"}`, `operation_retries_total{type="sale"}`, "operation_attempt_number_sum",
		`processor_calls_total{kind="http",verdict="not_found"}`, `processor_call_duration_seconds_sum{kind="http"}`)
	m.rises(t, func() { shop.Send(sale("slow", "stall=1m")) }, `processor_timeouts_total{kind="http"}`)
	pay(t, shop, sale("slow", "stall=1m"))

	require.Empty(t, shop.Operations("status=pending")) // a query brings the gauges up to date, and a scrape does not
	var pending domain.OperationID
	m.rises(t, func() { pending = shop.Send(sale("pending", "pending")).Operation.ID },
		`open_operations{status="pending"}`, `stuck_operations{status="pending"}`, `oldest_open_operation_seconds{status="pending"}`)
	m.rises(t, func() { shop.Send(sale("pending", "pending")) }, "in_progress_conflicts_total")
	rig.Await(t, "the sandbox to have the sale", func() bool { return box.Operation(pending.String()).Puts > 0 })
	require.NoError(t, box.Confirm(pending.String()))
	require.NoError(t, box.AwaitWebhooks(t.Context()))
	m.rises(t, func() {
		_, err := box.ResendWebhook(t.Context(), pending.String(), false)
		require.NoError(t, err)
	}, `webhook_replays_total{direction="in"}`)

	rig.Await(t, "every sale to end", func() bool { return len(shop.Operations("type=sale&status=succeeded")) == 3 })
	var unknown domain.OperationID
	m.rises(t, func() { unknown = shop.Send(sale("unknowable", "unknowable")).Operation.ID },
		`stuck_operations{status="unknown"}`, `oldest_open_operation_seconds{status="unknown"}`, "operations_needing_operator")
	pay(t, shop, rig.Resolve("resolution", unknown, domain.Succeeded))
	m.reaches(t, map[string]float64{
		`stuck_operations{status="pending"}`: 0, `stuck_operations{status="unknown"}`: 0,
		`oldest_open_operation_seconds{status="unknown"}`: 0, "operations_needing_operator": 0,
	})

	m.rises(t, func() { shop.Send(sale("short", "wrong_amount")) }, `reconciliation_mismatches_total{kind="amount_differs"}`, "open_discrepancies")
}

func TestWebhooksMoveTheirMetrics(t *testing.T) {
	t.Parallel()
	in := rig.Install(t, rig.Postgres)
	m := startMonitored(t, in, rig.AllowLoopback, "--webhook-retries", "1ms", "--webhook-timeout", "1m")
	shop := m.Client(t, in.NewTenant(t).Key)
	receiver := shop.Subscribe("payment.captured")

	receiver.Answer(rig.Status(http.StatusInternalServerError))
	m.rises(t, func() { shop.Must(rig.Sale("order", 1000)) }, `webhook_attempts_total{status="pending"}`, `webhook_attempts_total{status="failed"}`)

	failed, answer := shop.AwaitDeliveries(receiver, webhooks.Failed, 1)[0], make(chan struct{})
	receiver.Answer(func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-answer:
		case <-r.Context().Done():
		}
	})
	m.rises(t, func() {
		shop.Must(rig.Post("again", "/v1/webhook-deliveries/"+failed.ID.String()+"/replays", `{"reason": "mended"}`))
	}, `webhook_replays_total{direction="out"}`, "webhook_overdue_seconds")
	m.rises(t, func() { close(answer) }, `webhook_attempts_total{status="succeeded"}`)
	m.reaches(t, map[string]float64{"webhook_overdue_seconds": 0, `follower_lag{follower="webhooks"}`: 0})
}

func TestFaultsShowInTheMetrics(t *testing.T) {
	t.Parallel()
	in, nats := rig.Install(t, rig.Postgres), rig.StartNATS(t)
	in.NATSURL = nats.URL()
	m := startMonitored(t, in, rig.AllowLoopback)
	shop := m.Client(t, in.NewTenant(t).Key)
	shop.Subscribe("payment.captured")
	database, err := pgx.Connect(t.Context(), in.DatabaseURL)
	require.NoError(t, err)
	defer database.Close(t.Context())
	alter := func(table, change string) {
		_, err := database.Exec(t.Context(), "ALTER TABLE "+table+" "+change)
		require.NoError(t, err)
	}
	health := func(is float64) map[string]float64 {
		return map[string]float64{
			`follower_healthy{follower="relay"}`: is, `follower_healthy{follower="webhooks"}`: is,
			`follower_healthy{follower="read_model:payments"}`: is, `state_readable{part="discrepancies"}`: is,
			`follower_healthy{follower="read_model:balances"}`: 1, `state_readable{part="operations"}`: 1,
		}
	}
	m.reaches(t, health(1))

	nats.Stop()
	alter("daybook_read.payments", "ADD CONSTRAINT broken CHECK (false) NOT VALID")
	alter("daybook.webhook_deliveries", "ADD CONSTRAINT broken CHECK (false) NOT VALID")
	alter("daybook_read.discrepancies", "RENAME resolved_at TO broken")
	shop.Must(rig.Sale("order", 1000))
	assert.Equal(t, http.StatusServiceUnavailable, shop.Once(rig.Get("/v1/payments")).Status)
	broken := m.reaches(t, health(0))
	assert.Positive(t, broken[`follower_lag{follower="read_model:payments"}`])
	assert.Positive(t, broken[`work_failures_total{work="webhook intake"}`])
	assert.Positive(t, broken[`request_failures_total{status="503"}`])
	assert.NotContains(t, broken, "open_discrepancies", "what cannot be read is not shown as zero")

	nats.Restart(t)
	alter("daybook_read.discrepancies", "RENAME broken TO resolved_at")
	alter("daybook.webhook_deliveries", "DROP CONSTRAINT broken")
	alter("daybook_read.payments", "DROP CONSTRAINT broken")
	m.reaches(t, health(1))
}
