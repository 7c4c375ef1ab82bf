package sandbox_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands/processor/gateway"
	"daybook/commands/processor/sandbox"
	"daybook/domain"
)

func withStateFile(t *testing.T, content []byte) sandbox.Config {
	t.Helper()
	path := filepath.Join(t.TempDir(), "state")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return sandbox.Config{Secret: gateway.NewSecret(), StateFile: path}
}

func TestBooksSurviveAKill(t *testing.T) {
	config := withStateFile(t, nil)
	b := start(t, config)
	payment := b.open(domain.OperationSale, "tok_4f9a1c77e2,lose_reply@refund")
	_, err := b.OpenDispute(payment.Payment.String(), sandbox.DisputeTerms{Amount: 100, Fee: 15})
	require.NoError(t, err)
	b.send(next(payment, domain.OperationRefund, 300), domain.Unsure)

	// The file of a sandbox that is still running, with half a line more, is what a kill leaves.
	left, err := os.ReadFile(config.StateFile)
	require.NoError(t, err)
	assert.NotContains(t, string(left), "tok_4f9a1c77e2")
	assert.NotContains(t, string(left), "lose_reply")
	config = withStateFile(t, append(left, `{"payment":{"id`...))

	second := start(t, config)
	assert.Equal(t, b.Books(), second.Books())
	assert.Equal(t, b.Operations(), second.Operations())
	second.send(payment, domain.Done)
	second.send(next(payment, domain.OperationRefund, 200), domain.Unsure)
	require.NoError(t, second.Close())
	assert.EqualValues(t, 385, start(t, config).Books().Net["USD"])
}

func TestLateBehavioursSurviveARestart(t *testing.T) {
	config, payment := withStateFile(t, nil), sale("pending=50ms")
	b := start(t, config)
	b.send(payment, domain.InProgress)
	require.NoError(t, b.Close())

	b = start(t, config)
	require.Eventually(t, func() bool { return b.totals(payment).Captured == 1000 }, patience, time.Millisecond)
}

func TestAStateFileIsRefused(t *testing.T) {
	inUse := withStateFile(t, nil)
	start(t, inUse)
	for problem, config := range map[string]sandbox.Config{
		"another sandbox":          inUse,
		"not written by a sandbox": withStateFile(t, []byte("whsec_something")),
		"line 2":                   withStateFile(t, []byte("{\"daybook_sandbox\":1}\ngarbage\n")),
	} {
		_, err := sandbox.New(config)
		assert.ErrorContains(t, err, problem)
	}
}
