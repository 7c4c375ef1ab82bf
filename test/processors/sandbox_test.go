package processors_test

import (
	"io"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands/processor/gateway"
	"daybook/commands/processor/sandbox"
	"daybook/domain"
	"daybook/test/rig"
)

// controls works a sandbox that runs in another process.
type controls struct {
	t           *testing.T
	url, secret string
}

func (c controls) call(method, path string) []byte {
	c.t.Helper()
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+"/controls/"+path, nil)
	require.NoError(c.t, err)
	request.Header.Set("Authorization", "Bearer "+c.secret)
	response, err := http.DefaultClient.Do(request)
	require.NoError(c.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(c.t, err)
	require.Less(c.t, response.StatusCode, http.StatusMultipleChoices, string(body))
	return body
}

// confirm requires the sandbox's webhook to arrive, and the payment to end as captured.
func (c controls) confirm(ledger *rig.Client, operation domain.Operation) {
	c.t.Helper()
	c.call(http.MethodPost, "operations/"+operation.ID.String()+"/confirm")
	rig.Await(c.t, "the webhook", func() bool { return len(ledger.Events("type=processor_webhook.handled")) > 0 })
	assert.Equal(c.t, domain.StatusCaptured, ledger.Payment(operation.Payment).Status)
}

func (c controls) books() (books sandbox.Books) {
	c.t.Helper()
	require.NoError(c.t, json.Unmarshal(c.call(http.MethodGet, "books"), &books))
	return books
}

func sandboxProcessKeepsItsBooks(t *testing.T, s *shop) {
	const name domain.Processor = "standalone"
	box := controls{t: t, secret: gateway.NewSecret()}
	secretFile, stateFile := s.world.secretFile(t, box.secret), filepath.Join(t.TempDir(), "books")
	start := func() *rig.Process {
		process := s.world.Spawn(t, "sandbox", "--listen", "127.0.0.1:0", "--secret-file", secretFile, "--state-file", stateFile,
			"--webhook-url", s.webhookURL(name), "--delay", "1ms")
		s.world.watch(process)
		box.url = "http://" + process.AwaitListening(t)
		return process
	}
	process := start()
	s.processors("add", name, "--kind", "http", "--url", box.url, "--secret-file", secretFile)
	request := payment("requires_action")
	request.Processor = name
	waiting := s.reach(domain.RequiresAction, rig.Create("order", request)).Operation

	process.Kill()
	process = start()
	s.processors("update", name, "--url", box.url)
	box.confirm(s.Client, waiting)
	compareBooks(t, s.Client, name, box.books(), nil)
	process.Stop(t)
}

func TestServeWithSandbox(t *testing.T) {
	t.Parallel()
	node := rig.Private(t).Start(t, "--sandbox", "--recovery-delay", "20ms")
	key := domain.KeySecret(node.ReadData(t, "demo.key"))
	demo := &shop{Client: node.Client(t, key), t: t}
	paid := demo.succeed(sale("order", "lose_reply")).Payment
	waiting := demo.reach(domain.RequiresAction, sale("waiting", "requires_action")).Operation
	output := node.Stdout() + node.Stderr()

	node = node.Restart(t)
	demo.Client = node.Client(t, key)
	box := controls{t, node.ReadData(t, "sandbox.url"), node.ReadData(t, "sandbox.secret")}
	box.confirm(demo.Client, waiting)
	demo.succeed(rig.Refund("return", paid.ID, 300))
	assert.EqualValues(t, 1700, demo.Balance("main"))
	demo.CheckBooks()
	compareBooks(t, demo.Client, sandboxName, box.books(), nil)

	node.Stop(t)
	for _, secret := range []string{token, box.secret} {
		assert.NotContains(t, output+node.Stdout()+node.Stderr(), secret)
	}
}
