// Package operating_test covers what an operator has of the real program: metrics, alerts, TLS, help and the secret.
package operating_test

import (
	"flag"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"daybook/commands/processor/gateway"
	"daybook/commands/processor/sandbox"
	"daybook/domain"
	"daybook/test/rig"
)

func TestMain(m *testing.M) {
	// These tests mostly wait for timers, so the number of cores is too low a limit.
	if err := flag.Set("test.parallel", "8"); err != nil {
		panic(err)
	}
	rig.Main(m)
}

// addSandbox gives a tenant the processor sandbox, whose webhooks go to the node.
func addSandbox(t *testing.T, in *rig.Installation, tenant rig.Tenant, node *rig.Node) *sandbox.Sandbox {
	t.Helper()
	box, err := sandbox.New(sandbox.Config{
		Secret: gateway.NewSecret(), Log: slog.New(slog.DiscardHandler),
		WebhookURL: "http://" + node.Addr + "/v1/processors/" + tenant.Name + "/sandbox/webhook",
	})
	require.NoError(t, err)
	server := httptest.NewServer(box)
	t.Cleanup(func() { _ = box.Close(); server.Close() })
	require.NoError(t, box.SetSecret(in.Run(t, "processors", "add", "sandbox", "--tenant", tenant.Name, "--kind", "http", "--url", server.URL)))
	return box
}

// sale asks the sandbox for 1000, with the behaviours that docs/sandbox.md lists.
func sale(key, behaviours string) rig.Request {
	return rig.Create(key, domain.CreatePayment{Amount: 1000, Currency: "USD", Processor: "sandbox", PaymentMethod: behaviours})
}

// pay sends a request until it has succeeded.
func pay(t *testing.T, client *rig.Client, request rig.Request) {
	t.Helper()
	answer, err := client.Persist(request)
	require.NoError(t, err)
	require.Equal(t, http.StatusCreated, answer.Status, answer.Body)
}

// fetch is for what rig.Client cannot reach. It requires a 200.
func fetch(t *testing.T, client *http.Client, url string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	require.NoError(t, err)
	var (
		status int
		body   []byte
	)
	rig.Outlast(func() bool {
		response, err := client.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		body, err = io.ReadAll(response.Body)
		require.NoError(t, err)
		status = response.StatusCode
		return status == http.StatusServiceUnavailable
	})
	require.Equal(t, http.StatusOK, status, string(body))
	return string(body)
}
