package commands_test

import (
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands"
	"daybook/domain"
)

func TestRacingNodesSendAPaymentOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	outcomes := race(20, func(int) (commands.Result, error) { return s.submit(s.config(nil), "k", charge) })
	assert.Equal(t, 19, outcomes["replayed"])
	assert.Equal(t, []string{"tok_1"}, s.bank.tokens())
	assert.Equal(t, []domain.EventType{"payment.created", "operation.attempted", "payment.captured"}, s.timeline(taskOf("k")))
}

func TestOnlyTheNodeThatStoredAnAttemptSendsIt(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.bank.say(domain.Unsure, domain.NotFound)
	quiet := s.config(nil)
	quiet.NoDispatch = true
	_, err := s.submit(quiet, "k", charge)
	require.NoError(t, err)
	require.Empty(t, s.bank.tokens())

	task := taskOf("k")
	s.recoverOn(task, s.config(beforeFirst(func() { s.recoverOn(task, s.config(nil)) })))
	assert.Equal(t, []string{"tok_1"}, s.bank.tokens(), "the overtaken node sends nothing")
	assert.Equal(t, []domain.EventType{"payment.created", "operation.attempted", "operation.unknown"}, s.timeline(task))
}

func TestAnUnconfirmedAttemptIsLeftToRecovery(t *testing.T) {
	t.Parallel()
	s, task := newSite(t), taskOf("k")
	s.bank.say(domain.Done, domain.NotFound)
	_, err := s.submit(s.config(func(send func() error) error { return errors.Join(send(), errors.New("no answer")) }), "k", charge)
	require.ErrorIs(t, err, commands.ErrUnavailable)

	s.recoverAfter(policy.CallTimeout-time.Second, task)
	require.Empty(t, s.bank.tokens(), "for all that others know, the first node may still send")
	s.recoverAfter(time.Second, task)
	assert.Equal(t, []string{"tok_1"}, s.bank.tokens())
	assert.EqualValues(t, "payment.captured", s.last(task))
}

func TestRecoveryReportsAnOutageByThePass(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.bank.say(domain.Unsure, domain.Done)
	tasks := agenda{s.pay("a"), s.pay("b")}
	s.advance(time.Minute)

	var lines strings.Builder
	errFull := errors.New("the disk is full")
	config := s.config(func(func() error) error { return errFull })
	config.Log = slog.New(slog.NewTextHandler(&lines, nil))
	ledger := commands.NewLedger(config)
	pass := ledger.Recovery(tasks)
	require.Eventually(t, func() bool { _, err := pass(t.Context()); return errors.Is(err, errFull) }, patience, tick)
	ledger.Close(t.Context())
	assert.Empty(t, lines.String())
}

func TestAnAttemptIsNotSentAfterItsTime(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	_, err := s.submit(s.config(beforeFirst(func() { s.advance(policy.CallTimeout) })), "k", charge)
	require.NoError(t, err)
	require.Empty(t, s.bank.tokens())

	s.recoverAfter(time.Second, taskOf("k"))
	assert.Equal(t, []string{"tok_1"}, s.bank.tokens())
}

func TestNothingIsSentAfterTheWindow(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.bank.traits.ResendWindow = time.Hour
	s.bank.say(domain.Unsure, domain.NotFound)
	task := s.pay("k")
	s.recoverAfter(time.Minute, task)
	require.Len(t, s.bank.tokens(), 2)

	for range policy.Budget {
		s.recoverAfter(time.Hour, task)
	}
	assert.Len(t, s.bank.tokens(), 2)
	assert.Contains(t, s.timeline(task), domain.EventType("operation.needs_operator"))
}

func TestAProcessorIsHeardAfterItsOperator(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.bank.traits.ProvesAbsence = true
	s.bank.say(domain.Unsure, domain.Unsure)
	task, word := s.pay("k"), domain.Resolve{Outcome: domain.Succeeded, Reason: "by telephone"}
	result, err := s.Resolve(t.Context(), intent("k"), task.Operation, word)
	require.NoError(t, err)
	assert.Equal(t, domain.Succeeded, result.Target.Status)
	assert.Equal(t, "replayed", describe(s.Resolve(t.Context(), intent("k"), task.Operation, word)))

	s.bank.say(domain.Unsure, domain.NotFound)
	s.recoverAfter(time.Minute, task)
	assert.EqualValues(t, "discrepancy.raised", s.last(task))
	assert.Len(t, s.bank.tokens(), 1)
}

func TestAHungProcessorHoldsUpNobodyElse(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.bank.hang = make(chan struct{})
	defer s.Close(t.Context())
	defer close(s.bank.hang)
	const beyond = 10
	assert.Equal(t, map[string]int{"pending": commands.MaxCalls + beyond}, race(commands.MaxCalls+beyond, func(i int) (commands.Result, error) {
		return s.Create(t.Context(), intent(i), charge)
	}))
	require.Eventually(t, func() bool { return len(s.bank.tokens()) == commands.MaxCalls }, patience, tick)

	overflow, err := s.Create(t.Context(), intent("overflow"), charge)
	require.NoError(t, err)
	assert.Zero(t, overflow.Operation.Attempts, "it is accepted, and left to recovery")

	elsewhere := charge
	elsewhere.Processor = "other"
	s.create(t, "other", elsewhere)
	assert.Eventually(t, func() bool { return slices.Contains(s.timeline(taskOf("other")), "payment.captured") }, patience, tick)
	assert.Equal(t, "succeeded", describe(s.Create(t.Context(), intent("external"), sale)))
}
