package sandbox_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"daybook/commands/processor"
	"daybook/domain"
)

func payout(destination string) processor.Request {
	request := opening(domain.OperationPayout, "")
	request.Payment, request.Payout, request.Destination = domain.PaymentID{}, domain.PayoutID(request.Operation), destination
	return request
}

func TestDestinationsPickBehaviours(t *testing.T) {
	for destination, tc := range map[string]struct {
		sent, seen domain.Verdict
		paidOut    domain.Amount
	}{
		"acct_1":                      {domain.Done, domain.Done, 1000},
		"DE89 3704 0044 0532 0130 00": {domain.Done, domain.Done, 1000},
		"decline@sale":                {domain.Done, domain.Done, 1000},
		"decline":                     {domain.Declined, domain.Declined, 0},
		"decline@payout":              {domain.Declined, domain.Declined, 0},
		"lose_repyl":                  {domain.Declined, domain.Declined, 0},
		"acct_1,pending":              {domain.InProgress, domain.InProgress, 0},
		"lose_reply":                  {domain.Unsure, domain.Done, 1000},
		"502_after":                   {domain.Unsure, domain.Done, 1000},
		"lose_request":                {domain.Unsure, domain.NotFound, 0},
		"unknowable":                  {domain.Unsure, domain.Unsure, 1000},
	} {
		t.Run(destination, func(t *testing.T) {
			b, request := fresh(t), payout(destination)
			b.send(request, tc.sent)
			b.observe(request, tc.seen)
			assert.Equal(t, tc.paidOut, b.Payment(request.Payout.String()).PaidOut)
		})
	}
}

func TestAPayoutSentAgainIsPaidOnce(t *testing.T) {
	b := fresh(t)
	for _, fault := range []string{"lose_reply", "lose_request", "late_request"} {
		request := payout(fault)
		b.send(request, domain.Unsure)
		b.send(request, domain.Done)
	}
	assert.EqualValues(t, -3000, b.Books().Net["USD"])
}

func TestAPayoutIsConfirmedAndThenReturned(t *testing.T) {
	b, request := fresh(t), payout("pending")
	b.send(request, domain.InProgress)
	b.control("operations/"+request.Operation.String()+"/confirm", "")
	assert.Equal(t, request.Operation, b.finding().Operation)
	b.observe(request, domain.Done)

	b.control("operations/"+request.Operation.String()+"/fail", "")
	assert.Equal(t, request.Operation, b.finding().Operation)
	b.observe(request, domain.Undone)
	assert.Zero(t, b.Books().Net["USD"])
}

func TestAPayoutFailsLateByItself(t *testing.T) {
	b, request := fresh(t), payout("payout_fails_late=1ms")
	b.send(request, domain.Done)
	assert.Equal(t, request.Operation, b.finding().Operation)
	assert.Equal(t, "returned", b.observe(request, domain.Undone).Reason)
}
