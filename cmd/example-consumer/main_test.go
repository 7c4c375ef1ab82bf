package main

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/cmd/daybook/localnats"
	"daybook/domain"
	"daybook/test/testdb"
)

func TestMain(m *testing.M) { testdb.Main(m) }

// startNATS returns the subscribers' URL, and the stream as Daybook's relay reaches it.
func startNATS(t *testing.T) (string, jetstream.JetStream) {
	t.Helper()
	server, err := localnats.Start(localnats.Config{Dir: t.TempDir(), Listen: "127.0.0.1:0", Password: "p", Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	t.Cleanup(server.Close)
	conn, err := nats.Connect("", server.RelayOptions()...)
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(time.Minute))
	require.NoError(t, err)
	_, err = js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "DAYBOOK", Subjects: []string{"daybook.>"}})
	require.NoError(t, err)
	return server.URL(), js
}

func TestTotalsSurviveRepeatsAndARestart(t *testing.T) {
	t.Parallel()
	natsURL, js := startNATS(t)
	f, payment := flags{NATSURL: natsURL, DatabaseURL: testdb.URL(t)}, domain.PaymentID{1}
	publish := func(id, tenant byte, fact domain.Fact) {
		header := domain.Header{ID: domain.EventID{id}, Tenant: domain.TenantID{tenant}, Subject: payment.Subject()}
		body, err := domain.Event{Header: header, Fact: fact}.Encode()
		require.NoError(t, err)
		_, err = js.Publish(t.Context(), "daybook.demo."+string(fact.Type()), body)
		require.NoError(t, err)
	}
	posting := func(debit, credit domain.Account, amount domain.Amount, currency domain.Currency) domain.Step {
		return domain.Step{Postings: []domain.Posting{{Debit: debit, Credit: credit, Amount: amount, Currency: currency}}}
	}
	await := func(state func(*jetstream.ConsumerInfo) bool) {
		assert.Eventually(t, func() bool {
			consumer, err := js.Consumer(t.Context(), "DAYBOOK", name)
			return err == nil && state(consumer.CachedInfo())
		}, time.Minute, 10*time.Millisecond)
	}
	drain := func() string {
		ctx, stop := context.WithCancel(t.Context())
		go func() {
			defer stop()
			await(func(c *jetstream.ConsumerInfo) bool { return c.NumPending == 0 && c.NumAckPending == 0 })
		}()
		var out strings.Builder
		require.NoError(t, run(ctx, f, &out))
		// What NATS sends before it has seen the consumer leave comes again only after half a minute.
		await(func(c *jetstream.ConsumerInfo) bool { return c.NumWaiting == 0 })
		return strings.ReplaceAll(out.String(), payment.String(), "pay")
	}

	captured := &domain.PaymentCaptured{Step: posting("processor:external", "main", 1000, "USD")}
	publish(1, 1, &domain.PaymentAuthorized{})
	publish(2, 1, captured)
	publish(2, 1, captured)
	publish(3, 2, captured)
	assert.Equal(t, "payment.authorized pay\n"+
		"payment.captured   pay +1000 USD, total 1000\n"+
		"payment.captured   pay +1000 USD, total 1000\n", drain())

	publish(2, 1, captured)
	publish(4, 1, &domain.PaymentRefunded{Step: posting("main", "processor:external", 300, "USD")})
	publish(5, 1, &domain.PaymentCaptured{Step: posting("processor:external", "main", 80, "JPY")})
	assert.Equal(t, "payment.refunded   pay -300 USD, total 700\n"+
		"payment.captured   pay +80 JPY, total 80\n", drain())
}
