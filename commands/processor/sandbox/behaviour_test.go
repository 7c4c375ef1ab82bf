package sandbox_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands/processor"
	"daybook/commands/processor/sandbox"
	"daybook/domain"
)

func TestPaymentMethodsPickBehaviours(t *testing.T) {
	b := fresh(t)
	for want, methods := range map[domain.Verdict][]string{
		domain.Done:       {"", "succeed", "tok_visa", "pm_card_visa", "decline@refund", "stall=1ms", "a@b.example"},
		domain.InProgress: {"pending", "PENDING", "tok_123,pending", "webhook+pending@sale", "pending@all"},
		domain.Declined: {
			"decline", "lose_repyl", "lose-reply", "stal", "pending@refnud", "refund:lose_reply", "stall=soon",
			"lose_reply=1s", "succeed,502_afte",
		},
	} {
		for _, method := range methods {
			assert.Equal(t, want, b.adapter.Send(t.Context(), sale(method)).Verdict, method)
		}
	}
}

func TestFaultsEndInOneEffect(t *testing.T) {
	for fault, seen := range map[string][2]domain.Verdict{
		"lose_reply":   {domain.Done, domain.Done},
		"502_after":    {domain.Done, domain.Done},
		"502_before":   {domain.NotFound, domain.NotFound},
		"lose_request": {domain.NotFound, domain.NotFound},
		"late_request": {domain.NotFound, domain.Done},
	} {
		t.Run(fault, func(t *testing.T) {
			b := fresh(t)
			refund := next(b.open(domain.OperationSale, fault+"@refund"), domain.OperationRefund, 300)
			for _, request := range []processor.Request{sale(fault), refund} {
				b.send(request, domain.Unsure)
				b.observe(request, seen[0])
				b.observe(request, seen[1])
				outcome := b.send(request, domain.Done)
				tally := b.Operation(request.Operation.String())
				assert.Equal(t, []any{2, 1, outcome.Reference}, []any{tally.Puts, tally.Effects, tally.Reference})
			}
			assert.EqualValues(t, 1700, b.Books().Net["USD"])
		})
	}
}

func TestUnknowableUntilRevealed(t *testing.T) {
	b := fresh(t)
	for method, truth := range map[string]domain.Verdict{
		"unknowable": domain.Done, "unknowable,decline": domain.Declined, "unknowable,lose_request": domain.NotFound,
	} {
		payment := sale(method)
		b.send(payment, domain.Unsure)
		b.observe(payment, domain.Unsure)
		b.send(payment, domain.Unsure)
		b.control("operations/"+payment.Operation.String()+"/reveal", "")
		b.observe(payment, truth)
	}
}

func TestStallActsBeforeItAnswers(t *testing.T) {
	b := fresh(t)
	payment, verdict := sale("stall=1h,webhook_early"), make(chan domain.Verdict)
	ctx, giveUp := context.WithCancel(t.Context())
	go func() { verdict <- b.adapter.Send(ctx, payment).Verdict }()
	assert.Equal(t, payment.Operation, b.finding().Operation)
	b.observe(payment, domain.Done)
	giveUp()
	assert.Equal(t, domain.Unsure, <-verdict)
}

func TestMisstatements(t *testing.T) {
	b := fresh(t)
	assert.EqualValues(t, 900, b.send(sale("wrong_amount"), domain.Done).Amount)
	assert.EqualValues(t, "EUR", b.send(sale("wrong_currency"), domain.Done).Currency)

	late := sale("amount_changes_late=1ms")
	assert.EqualValues(t, 1000, b.send(late, domain.Done).Amount)
	b.notice()
	assert.EqualValues(t, 900, b.observe(late, domain.Done).Amount)
	b.control("operations/"+late.Operation.String()+"/misreport", `{"amount":5}`)
	assert.EqualValues(t, 5, b.observe(late, domain.Done).Amount)
	assert.EqualValues(t, 3000, b.Books().Net["USD"])
}

func TestWhatComesLater(t *testing.T) {
	b := fresh(t)
	slow := sale("pending=1ms")
	b.send(slow, domain.InProgress)
	b.notice()
	b.observe(slow, domain.Done)

	refund := next(b.open(domain.OperationSale, "refund_fails_late=1ms"), domain.OperationRefund, 300)
	b.send(refund, domain.Done)
	assert.Equal(t, refund.Operation, b.finding().Operation)
	b.observe(refund, domain.Undone)
	assert.Zero(t, b.totals(refund).Refunded)

	disputed := b.open(domain.OperationSale, "dispute=1ms")
	assert.Equal(t, domain.DisputeOpen, b.finding().Dispute.Status)
	assert.EqualValues(t, -1500, b.totals(disputed).Net())
}

func TestWebhookBehaviours(t *testing.T) {
	b := fresh(t)
	b.open(domain.OperationSale, "webhook_twice")
	first, second := b.notice(), b.notice()
	assert.Equal(t, first, second)

	payment := b.open(domain.OperationAuthorize, "webhook_out_of_order")
	capture := next(payment, domain.OperationCapture, 1000)
	b.send(capture, domain.Done)
	assert.Equal(t, capture.Operation, b.finding().Operation)
	assert.Equal(t, payment.Operation, b.finding().Operation)

	quiet := sale("pending,no_webhook")
	b.send(quiet, domain.InProgress)
	b.control("operations/"+quiet.Operation.String()+"/decline", "")
	b.observe(quiet, domain.Declined)
	require.NoError(t, b.AwaitWebhooks(t.Context()))
	assert.Empty(t, b.notices)
}

func TestDelayHoldsEachPut(t *testing.T) {
	b, began := start(t, sandbox.Config{Delay: 20 * time.Millisecond}), time.Now()
	b.send(sale(""), domain.Done)
	assert.GreaterOrEqual(t, time.Since(began), 20*time.Millisecond)
}
