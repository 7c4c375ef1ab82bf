package webhooks_test

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/test/rig"
)

// between returns the part of docs/events.md that follows one mark and ends before another.
func between(t *testing.T, from, to string) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/events.md")
	require.NoError(t, err)
	_, rest, found := strings.Cut(string(page), from)
	require.True(t, found, from)
	part, _, _ := strings.Cut(rest, to)
	return part
}

func TestDocsListEveryEventType(t *testing.T) {
	t.Parallel()
	var listed []domain.EventType
	for _, row := range regexp.MustCompile("(?m)^\\| `([^`]+)` \\|").FindAllStringSubmatch(between(t, "## Types", "\n## "), -1) {
		listed = append(listed, domain.EventType(row[1]))
	}
	assert.ElementsMatch(t, domain.EventTypes(), listed, "the table in docs/events.md")
}

// startNATS serves until the test ends, and returns the URL for a user whose password is its name.
func startNATS(t *testing.T, options *server.Options) func(user string) string {
	t.Helper()
	options.Host, options.Port, options.JetStream, options.StoreDir = "127.0.0.1", server.RANDOM_PORT, true, t.TempDir()
	options.NoSigs, options.NoLog = true, true
	broker, err := server.NewServer(options)
	require.NoError(t, err)
	broker.Start()
	t.Cleanup(func() { broker.Shutdown(); broker.WaitForShutdown() })
	require.True(t, broker.ReadyForConnections(rig.Patience))
	return func(user string) string { return "nats://" + user + ":" + user + "@" + broker.Addr().String() }
}

func TestDocumentedPermissionsConfineAConsumer(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "nats.conf")
	settings := strings.NewReplacer("$DAYBOOK_PASSWORD", "daybook", "$ACME_PASSWORD", "acme").Replace(between(t, "```conf\n", "```"))
	require.NoError(t, os.WriteFile(file, []byte(settings), 0o600))
	options, err := server.ProcessConfigFile(file)
	require.NoError(t, err)
	url, in := startNATS(t, options), rig.Install(t, rig.Postgres)
	in.NATSURL = url("daybook")
	other := newShop(t, in, in.Start(t))
	acme := other.node.Client(t, domain.KeySecret(in.Run(t, "tenants", "create", "acme")))
	other.sell(1)
	acme.Must(rig.Sale("order", 1000))
	acme.CheckStream(in.NATSURL)

	own := jetstream.ConsumerConfig{Durable: "acme", FilterSubject: "daybook.acme.>"}
	_, err = rig.JetStream(t, in.NATSURL).CreateConsumer(t.Context(), rig.StreamName, own)
	require.NoError(t, err)
	violations := make(chan error, 16)
	js := rig.JetStream(t, url("acme"), nats.CustomInboxPrefix("_INBOX_acme"),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { violations <- err }))
	consumer, err := js.Consumer(t.Context(), rig.StreamName, "acme")
	require.NoError(t, err)
	for _, event := range acme.Events("") {
		message, err := consumer.Next(jetstream.FetchMaxWait(rig.Patience))
		require.NoError(t, err)
		assert.Equal(t, string(event.Raw), string(message.Data()))
		require.NoError(t, message.DoubleAck(t.Context()))
	}
	awaitDrained(t, consumer)

	ctx, cancel := context.WithTimeout(t.Context(), rig.Patience)
	defer cancel()
	refused := func(subject string, err error) {
		require.NoError(t, err)
		select {
		case violation := <-violations:
			require.ErrorIs(t, violation, nats.ErrPermissionViolation, subject)
		case <-ctx.Done():
			require.FailNow(t, "NATS allowed "+subject)
		}
	}
	for _, subject := range []string{"daybook.>", "daybook." + other.tenant.Name + ".>", "_INBOX.>"} {
		_, err := js.Conn().SubscribeSync(subject)
		refused(subject, err)
	}
	for _, subject := range []string{
		"daybook.acme.payment.captured", "$JS.API.STREAM.MSG.GET.DAYBOOK", "$JS.API.DIRECT.GET.DAYBOOK", "$JS.API.STREAM.INFO.DAYBOOK",
		"$JS.API.CONSUMER.CREATE.DAYBOOK.acme", "$JS.API.CONSUMER.CREATE.DAYBOOK.acme.daybook.*.*.*", "$JS.API.CONSUMER.MSG.NEXT.DAYBOOK.other",
	} {
		refused(subject, js.Conn().Publish(subject, []byte("{}")))
	}
}

func awaitDrained(t *testing.T, consumer jetstream.Consumer) {
	t.Helper()
	rig.Await(t, "the consumer to have nothing more", func() bool {
		info, err := consumer.Info(t.Context())
		return err == nil && drained(info)
	})
}
