package domain_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
)

var send = move(func(s *story) domain.Command { return domain.Send{Operation: s.latest().ID} })

func TestWhenAnOperationIsSentAgain(t *testing.T) {
	t.Parallel()
	lastMoment := time.Hour - policy.CallTimeout
	for name, tc := range map[string]struct {
		given       commands
		verdict     domain.Verdict
		age, window time.Duration
		resent      bool
	}{
		"not found":                  {inDoubt, domain.NotFound, time.Minute, 0, true},
		"no answer":                  {inDoubt, domain.Unsure, time.Minute, 0, false},
		"a year on, with no window":  {inDoubt, domain.NotFound, 365 * 24 * time.Hour, 0, true},
		"the call ends in time":      {inDoubt, domain.NotFound, lastMoment - time.Microsecond, time.Hour, true},
		"the call could end late":    {inDoubt, domain.NotFound, lastMoment, time.Hour, false},
		"the budget ends":            {stuck[:3], domain.NotFound, time.Minute, 0, false},
		"the budget has ended":       {stuck, domain.NotFound, time.Minute, 0, false},
		"once acknowledged":          {commands{remoteSale, answer(domain.InProgress)}, domain.NotFound, time.Minute, 0, false},
		"a node may still send":      {commands{remoteSale}, domain.NotFound, policy.CallTimeout - time.Microsecond, 0, false},
		"the node has gone silent":   {commands{remoteSale}, domain.NotFound, policy.CallTimeout, 0, true},
		"an operator has had a word": {then(inDoubt, resolve(domain.Failed, domain.Unsure)), domain.NotFound, time.Minute, 0, false},
	} {
		s := after(t, tc.given...)
		s.now = noon.Add(tc.age)
		report := s.report(domain.FromRecovery, tc.verdict)
		report.ResendWindow = tc.window
		s.do(report)
		assert.Equal(t, tc.resent, s.latest().Attempts == 2, name)
	}
}

func TestWhatNeverReachedTheProcessorFailsWithItsBudget(t *testing.T) {
	t.Parallel()
	s := after(t, refunding...)
	assert.Empty(t, s.do(send), "an attempt is under way")
	for range policy.Budget - 1 {
		s.do(answer(domain.NotExecuted))
		require.Equal(t, "operation.attempted", types(s.do(send)))
	}
	assert.Equal(t, "refund.failed", types(s.do(answer(domain.NotExecuted))))
	assert.EqualValues(t, 1000, s.Payment.Refundable)
}

func TestOneCallsAnswerSaysNothingOfAnother(t *testing.T) {
	t.Parallel()
	s := after(t, then(inDoubt, look(domain.NotFound))...)
	for range 3 {
		s.do(answer(domain.NotExecuted))
		assert.Equal(t, domain.Unknown, s.latest().Status)
		assert.Empty(t, s.do(send))
	}
}

func TestBackoff(t *testing.T) {
	t.Parallel()
	policy := domain.RecoveryPolicy{FirstDelay: time.Second, Budget: 20}
	for tries, longest := range map[int]time.Duration{
		1: time.Second, 2: 2 * time.Second, 9: 256 * time.Second, 10: 5 * time.Minute, 20: 5 * time.Minute,
		21: 10 * time.Minute, 29: 24 * time.Hour, 59: 24 * time.Hour,
	} {
		delays := map[time.Duration]bool{}
		for seed := range byte(50) {
			delay := policy.Next(noon, tries, [16]byte{seed}).Sub(noon)
			assert.GreaterOrEqual(t, delay, longest/2, tries)
			assert.LessOrEqual(t, delay, longest, tries)
			delays[delay] = true
		}
		assert.Greater(t, len(delays), 40, "operations that failed together are spread out")
	}
	assert.Zero(t, policy.Next(noon, 60, [16]byte{}))
}

func TestAskingEndsWithAnOperator(t *testing.T) {
	t.Parallel()
	for _, verdict := range []domain.Verdict{domain.Unsure, domain.NotFound, domain.InProgress, domain.AwaitsCustomer} {
		s := after(t, inDoubt...)
		for looks := 0; !s.latest().NextAttemptAt.IsZero(); looks++ {
			require.Less(t, looks, 100, verdict)
			s.do(look(verdict))
		}
		assert.True(t, s.latest().NeedsOperator, verdict)
		assert.True(t, s.latest().Status.Open(), verdict)
	}
}
