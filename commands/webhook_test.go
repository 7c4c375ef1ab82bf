package commands_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands/processor"
	"daybook/domain"
)

func (s *site) receive(from domain.Processor, id string) domain.Task {
	s.t.Helper()
	require.NoError(s.t, s.Receive(s.t.Context(), tenant, from, nil, []byte(id)))
	return domain.Task{Tenant: tenant, Processor: from, Subject: from.Webhook(tenant, id)}
}

func TestAWebhookIsKeptUntilTheProcessorAnswers(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.bank.say(domain.InProgress, domain.Unsure)
	payment := s.pay("k")
	s.bank.finding.Operation = payment.Operation
	s.receive("bank", "evt_1")
	webhook := s.receive("bank", "evt_1")
	s.recoverAfter(0, webhook)

	s.bank.say(domain.InProgress, domain.Done)
	s.recoverAfter(time.Minute, webhook)
	assert.Equal(t, []domain.EventType{"processor_webhook.received", "processor_webhook.deferred", "processor_webhook.handled"}, s.timeline(webhook))
	assert.EqualValues(t, "payment.captured", s.last(payment))
}

func TestAnOutsideRefundIsBookedOnceAndOnlyFromItsProcessor(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	payment := s.pay("k")
	refund := &processor.OutsideRefund{ID: "re_1", Outcome: domain.Outcome{Verdict: domain.Done, Amount: 300, Currency: "USD"}}
	s.bank.finding = processor.Finding{Payment: payment.Subject.Stream, Refund: refund}
	s.other.finding = s.bank.finding
	s.recoverAfter(0, s.receive("other", "evt_1"))
	require.Len(t, s.timeline(payment), 3)

	s.recoverOn(s.receive("bank", "evt_1"), s.config(nil), s.config(nil))
	s.recoverAfter(0, s.receive("bank", "evt_2"))
	refund.Outcome.Verdict = domain.Undone
	s.recoverAfter(0, s.receive("bank", "evt_3"))
	assert.Equal(t, []domain.EventType{"operation.accepted", "payment.refunded", "refund.reversed"}, s.timeline(payment)[3:])
}

func TestAWebhookBacksOffWhileTheCredentialsAreMissing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	webhook := s.receive("bank", "evt_1")
	s.exec("DELETE FROM daybook.vault")
	s.recoverAfter(0, webhook)
	assert.EqualValues(t, "processor_webhook.deferred", s.last(webhook))
}
