package domain_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
)

func TestResolutions(t *testing.T) {
	t.Parallel()
	unsent := commands{remoteSale, answer(domain.NotExecuted)}
	for name, tc := range map[string]struct {
		given   commands
		when    move
		refusal domain.RefusalCode
		status  domain.OperationStatus
		watched bool
	}{
		"succeeded, on a word":     {stuck, resolve("succeeded", domain.Unsure), "", "succeeded", true},
		"failed, on a word":        {stuck, resolve("failed", domain.Unsure), "", "failed", true},
		"a search found nothing":   {stuck, resolve("succeeded", domain.NotFound), "", "succeeded", true},
		"the processor agrees":     {stuck, resolve("succeeded", domain.Done), "", "succeeded", false},
		"the processor has paid":   {stuck, resolve("failed", domain.Done), domain.ContradictsProcessor, "succeeded", false},
		"the processor declined":   {stuck, resolve("succeeded", domain.Declined), domain.ContradictsProcessor, "failed", false},
		"the processor is at work": {stuck, resolve("failed", domain.InProgress), domain.ContradictsProcessor, "pending", true},
		"never sent, succeeded":    {unsent, resolve("succeeded", domain.Unsure), domain.ContradictsProcessor, "pending", true},
		"never sent, failed":       {unsent, resolve("failed", domain.Unsure), "", "failed", false},
		"already final":            {paid, resolve("failed", domain.Unsure), domain.InvalidState, "succeeded", false},
	} {
		s := after(t, tc.given...)
		resolution := lastStep(s.do(tc.when)[:1]).Operation
		assert.Equal(t, tc.refusal, resolution.Refusal.Code, name)
		assert.Equal(t, opening, resolution.Target, name)
		assert.Equal(t, tc.status, s.latest().Status, name)
		assert.Equal(t, tc.watched, !s.latest().NextAttemptAt.IsZero(), name)
		assert.Equal(t, tc.status == domain.Succeeded, s.balances()["main"] == 1000, name)
	}
}

func TestAnOperatorWaitsForAttempts(t *testing.T) {
	t.Parallel()
	_, err := after(t, remoteSale).try(resolve(domain.Failed, domain.NotFound))
	require.ErrorIs(t, err, domain.ErrInProgress, "one may still be sent")

	s := after(t, inDoubt...)
	stale := resolve(domain.Failed, domain.NotFound)(s)
	s.do(look(domain.NotFound))
	s.do(answer(domain.Unsure))
	_, err = s.try(stale)
	require.ErrorIs(t, err, domain.ErrInProgress, "one was sent after the processor was asked")
}

func TestCertainAbsenceContradictsASuccess(t *testing.T) {
	t.Parallel()
	absent := domain.Sighting{Outcome: domain.Outcome{Verdict: domain.NotFound}, ProvesAbsence: true, Attempts: 1}
	s := after(t, stuck...)
	refused := s.do(domain.Resolve{Target: opening, Outcome: domain.Succeeded, Sighting: absent})
	assert.Equal(t, domain.ContradictsProcessor, lastStep(refused[:1]).Operation.Refusal.Code)

	s.do(resolve(domain.Succeeded, domain.Unsure))
	assert.Equal(t, "operation.observed", types(s.do(look(domain.NotFound))), "a search that found nothing proves nothing")
	assert.Equal(t, "operation.recorded discrepancy.raised", types(s.do(domain.Observe{Target: opening, Sighting: absent})))
}

func TestAnObservationIsEvidenceAndUsesNoBudget(t *testing.T) {
	t.Parallel()
	s := after(t, inDoubt...)
	before := *s.latest().Recovery
	observe := func(verdict domain.Verdict) string {
		return types(s.do(domain.Observe{Target: s.latest().ID, Sighting: domain.Sighting{Outcome: says(verdict, s.latest())}}))
	}
	assert.Equal(t, "operation.recorded", observe(domain.NotFound))
	assert.Equal(t, before, *s.latest().Recovery)
	assert.Equal(t, "operation.recorded payment.captured", observe(domain.Done))

	s = after(t, sale)
	assert.Equal(t, "operation.refused", observe(domain.Done), "there is nobody to ask")
}

func TestReversals(t *testing.T) {
	t.Parallel()
	reverse := move(func(s *story) domain.Command { return domain.Reverse{Target: s.latest().ID} })
	refunded := commands{sale, domain.Refund{Amount: 300}}
	for name, tc := range map[string]struct {
		given  commands
		events string
		left   domain.Amount
	}{
		"a refund":             {refunded, "operation.recorded refund.reversed", 1000},
		"twice":                {then(refunded, reverse), "operation.refused", 1000},
		"a sale":               {commands{sale}, "operation.refused", 1000},
		"a refused refund":     {commands{sale, domain.Refund{Amount: 1001}}, "operation.refused", 1000},
		"a processor's refund": {then(refunding, answer(domain.Done)), "operation.refused", 700},
	} {
		s := after(t, tc.given...)
		assert.Equal(t, tc.events, types(s.do(reverse)), name)
		assert.Equal(t, tc.left, s.Payment.Refundable, name)
		assert.Equal(t, tc.left, s.balances()["main"], name)
	}
}
