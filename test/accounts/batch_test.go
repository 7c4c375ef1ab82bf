package accounts_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/test/rig"
)

// batch requires each of the commands to succeed.
func (m *market) batch(requests ...rig.Request) []rig.Answer {
	m.t.Helper()
	answers := m.Batch(requests...)
	require.Equal(m.t, map[string]int{created: len(requests)}, tally(answers))
	return answers
}

func outcomes(answers []rig.Answer) (all []string) {
	for _, answer := range answers {
		all = append(all, outcome(answer))
	}
	return all
}

func batchedCommandsStandAlone(t *testing.T, m *market) {
	m.open("ann")
	payment := m.expect(created, rig.Sale("order", 1000)).Payment.ID
	commands := []struct {
		want    string
		request rig.Request
	}{
		{created, rig.Transfer("good", "main", "ann", 100)},
		{short, rig.Payout("too much", "main", 5000)},
		{"422 refund_exceeds_captured", rig.Refund("too much", payment, 1001)},
		{"409 idempotency_key_reused", rig.Sale("order", 999)},
		{"404 not_found", rig.Refund("nobody's", domain.PaymentID{1}, 1)},
		{"400 invalid_request to", rig.Transfer("unknown", "main", "bo", 1)},
		{"400 invalid_request splits.0.amount", rig.Transfer("negative", "main", "ann", 100, split("ann", -1))},
		{"400 invalid_request splits", rig.Transfer("above", "main", "ann", 100, split("ann", 101))},
		{"400 invalid_request name", rig.Post("twice", "/v1/accounts", `{"name":"a","name":"b"}`)},
		{"400 invalid_request name", rig.Post("not Unicode", "/v1/accounts", "{\"name\":\"\xff\"}")},
		{"400 invalid_request body", rig.Post("not an object", "/v1/accounts", `[]`)},
		{"400 card_data_rejected metadata.note", rig.Post("card", "/v1/accounts", `{"name":"a","metadata":{"note":"4242 4242 4242 4242"}}`)},
		{"400 idempotency_key_required", rig.Sale("", 1)},
		{"413 body_too_large", rig.Post("long", "/v1/accounts", `{"name":"`+strings.Repeat("x", 64<<10)+`"}`)},
		{created, rig.Open("cy")},
	}
	var requests []rig.Request
	for _, command := range commands {
		requests = append(requests, command.request)
	}
	for i, batched := range m.Batch(requests...) {
		assert.Equal(t, commands[i].want, outcome(batched), batched.Body)
		alone := m.expect(commands[i].want, commands[i].request)
		if assert.Equal(t, alone.Operation, batched.Operation); alone.Replayed {
			assert.JSONEq(t, alone.Body, batched.Body)
		}
	}
	notCommands := m.Batch(rig.Post("k", "/v1/batch", nil), rig.Post("k", "/v1/balances", nil), rig.Post("k", "", nil))
	assert.Equal(t, map[string]int{"404 not_found": 3}, tally(notCommands))
	m.requireBalances(balances{outside: 1000, "main": 900, "ann": 100})
}

// Each refund fits only just after the capture before it, so any other order would refuse one.
func batchKeepsOrder(t *testing.T, m *market) {
	payments := m.batch(rig.Authorize("first", 1000), rig.Authorize("second", 1000))
	var requests []rig.Request
	for amount := range domain.Amount(20) {
		for i, payment := range payments {
			key := fmt.Sprint(i, "-", amount)
			requests = append(requests, rig.Capture(key, payment.Payment.ID, amount+1), rig.Refund(key, payment.Payment.ID, amount+1))
		}
	}
	answers := m.batch(append(requests, rig.Void("rest", payments[0].Payment.ID))...)
	assert.EqualValues(t, 1000-210, answers[len(requests)].Operation.Amount)
	m.requireBalances(balances{})
}

func batchRepeats(t *testing.T, m *market) {
	m.open("ann")
	m.expect(created, rig.Sale("order", 1000))
	transfer := rig.Transfer("once", "main", "ann", 100)
	answers := m.Batch(transfer, transfer, rig.Transfer("once", "main", "ann", 101))
	assert.Equal(t, []string{created, created, "409 idempotency_key_reused"}, outcomes(answers))
	requireRepeat(t, answers[0], answers[1])

	transfers := numbered("transfer", 50, func(key string) rig.Request { return rig.Transfer(key, "main", "ann", 30) })
	answers = m.Batch(transfers...)
	assert.Equal(t, map[string]int{created: 30, short: 20}, tally(answers))
	for i, repeat := range m.peer.Batch(append(transfers, rig.Sale("new", 1))...)[:len(transfers)] {
		requireRepeat(t, answers[i], repeat)
	}
	m.requireBalances(balances{outside: 1001, "main": 1, "ann": 1000})
}

func batchLimits(t *testing.T, m *market) {
	const item = `{"idempotency_key":"order","path":"/v1/payments","body":{"amount":1,"currency":"USD","processor":"external"}}`
	for body, want := range map[string]string{
		`{}`:              "400 invalid_request commands",
		`{"commands":[]}`: "400 invalid_request commands",
		`{"commands":{}}`: "400 invalid_request commands",
		`{"commands":[` + item + `],"commands":[` + item + `]}`:        "400 invalid_request commands",
		`{"commands":[` + strings.Repeat(item+",", 1000) + item + `]}`: "400 invalid_request commands",
		`{"commands":[` + item + `],"atomic":true}`:                    "400 invalid_request atomic",
		`{"commands":[` + item + `]}` + strings.Repeat(" ", 8<<20):     "413 body_too_large",
	} {
		m.expect(want, rig.Post("", "/v1/batch", body))
	}
	assert.Empty(t, m.Operations(""))

	m.batch(slices.Repeat(numbered("order", 100, func(key string) rig.Request { return rig.Sale(key, 1) }), 10)...)
	assert.EqualValues(t, 100, m.Balance("main"))
}

func batchChecksEachRole(t *testing.T, m *market) {
	freeze := change("freeze", "main", `{"frozen":true}`)
	answers := m.as(domain.RoleWrite).Batch(freeze, rig.Sale("order", 1000))
	assert.Equal(t, []string{"403 forbidden", created}, outcomes(answers))
	assert.EqualValues(t, "write", answers[1].Operation.Actor)
	assert.False(t, m.batch(freeze)[0].Replayed)
}

func TestBatchedCommandsCountAgainstTheRateLimit(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, in *rig.Installation) {
		m := newMarket(t, in, in.Start(t), in.Start(t, "--rate-limit", "5"))
		sales := numbered("order", 200, func(key string) rig.Request { return rig.Sale(key, 1) })
		limited := m.peer.Batch(sales...)
		counts := tally(limited)
		assert.Positive(t, counts[created])
		assert.Greater(t, counts["429 rate_limited"], 100)

		for i, answer := range m.batch(sales...) {
			assert.Equal(t, limited[i].Status == http.StatusCreated, answer.Replayed, "a limited command leaves its key free")
		}
		m.CheckBooks()
	})
}
