package stripe_test

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands/processor"
	"daybook/domain"
	"daybook/test/stripetest"
)

// payout asks for ten dollars.
func payout(destination string) processor.Request {
	return processor.Request{
		Operation: domain.OperationID(uuid.New()), Payout: domain.PayoutID(uuid.New()), Type: domain.OperationPayout,
		Amount: 1000, Currency: "USD", Destination: destination, AcceptedAt: time.Now(),
	}
}

// accepted is what each kind of destination first answers.
var accepted = map[string]domain.Verdict{
	stripetest.ConnectedAccount: domain.Done, stripetest.BankAccount: domain.InProgress, stripetest.DebitCard: domain.InProgress,
}

// observeBothWays expects the same outcome with the reference and without it.
func (a account) observeBothWays(request processor.Request, reference string, want domain.Verdict) domain.Outcome {
	a.t.Helper()
	outcome := a.observe(request, want)
	request.Reference = reference
	require.Equal(a.t, outcome, a.observe(request, want))
	return outcome
}

func TestPayoutIsPaidAndThenReturned(t *testing.T) {
	a, request := newAccount(t), payout(stripetest.BankAccount)
	id := a.send(request, domain.InProgress).Reference
	a.SubmitPayout(id)
	a.observeBothWays(request, id, domain.InProgress)
	a.SettlePayout(id)
	assert.Equal(t, domain.Outcome{Verdict: domain.Done, Amount: 1000, Currency: "USD", Reference: id}, a.observeBothWays(request, id, domain.Done))
	a.FailPayout(id)
	assert.Equal(t, "account_closed", a.observeBothWays(request, id, domain.Undone).Reason)
	a.send(request, domain.Undone)
}

func TestPayoutThatNeverArrives(t *testing.T) {
	a := newAccount(t)
	for reason, end := range map[string]func(string){"account_closed": a.FailPayout, "canceled": a.CancelPayout} {
		request := payout(stripetest.BankAccount)
		id := a.send(request, domain.InProgress).Reference
		end(id)
		a.Advance(30 * 24 * time.Hour)
		assert.Equal(t, reason, a.observeBothWays(request, id, domain.Declined).Reason)
	}
}

func TestTransferIsReversedInParts(t *testing.T) {
	a, request := newAccount(t), payout(stripetest.ConnectedAccount)
	id := a.send(request, domain.Done).Reference
	a.ReverseTransfer(id, 300)
	assert.EqualValues(t, 700, a.observeBothWays(request, id, domain.Done).Amount)
	a.ReverseTransfer(id, 700)
	assert.EqualValues(t, 1000, a.observeBothWays(request, id, domain.Undone).Amount)
	a.send(request, domain.Undone)
}

func TestPayoutsAreNeverMadeTwice(t *testing.T) {
	for _, fault := range []stripetest.Fault{
		stripetest.LostReply, stripetest.LostRequest, stripetest.BadGateway, stripetest.StillRunning,
		stripetest.ErrorAfterActing, stripetest.ErrorWithoutActing, stripetest.ErrorThenActing,
	} {
		for destination, verdict := range accepted {
			t.Run(string(fault)+"/"+destination, func(t *testing.T) {
				a, request := newAccount(t), payout(destination)
				a.observe(request, domain.NotFound)
				a.Fail(fault)
				a.send(request, domain.Unsure)
				assert.Contains(t, []domain.Verdict{verdict, domain.Unsure}, a.adapter.Send(t.Context(), request).Verdict)
				a.Finish()
				a.outliveKey(&request)
				a.send(request, verdict)
				assert.Equal(t, []int64{1000}, a.PaidOut(request.Payout.String()))
			})
		}
	}
}

func TestPayoutBuriedUnderOthers(t *testing.T) {
	a, request := newAccount(t), payout(stripetest.BankAccount)
	a.send(request, domain.InProgress)
	for range 1001 {
		a.PayOutElsewhere()
	}
	a.send(request, domain.InProgress)
	a.outliveKey(&request)
	a.observe(request, domain.Unsure)
	a.send(request, domain.NotExecuted)
	assert.Len(t, a.PaidOut(request.Payout.String()), 1)
}

func TestPayoutsThatStripeRefuses(t *testing.T) {
	a := newAccount(t)
	for destination := range accepted {
		tooMuch := payout(destination)
		tooMuch.Amount = stripetest.Available + 1
		assert.Equal(t, "balance_insufficient (HTTP 400)", a.send(tooMuch, domain.Declined).Reason)
		assert.Equal(t, "resource_missing (HTTP 400)", a.send(payout(destination+"gone"), domain.Declined).Reason)
	}
}

func TestUnsendablePayoutsMakeNoCall(t *testing.T) {
	a := newAccount(t)
	a.FailReads(true)
	for _, destination := range []string{"", "acct_", "cus_ada", "DE89370400440532013000", "ba_1 "} {
		assert.Equal(t, "destination_not_supported", a.send(payout(destination), domain.Declined).Reason)
		a.observe(payout(destination), domain.NotFound)
	}
	for currency, reason := range map[domain.Currency]string{
		"HUF": "amount_not_representable", "TWD": "amount_not_representable", "UGX": "currency_not_supported",
	} {
		request := payout(stripetest.BankAccount)
		request.Amount, request.Currency = 1045, currency
		assert.Equal(t, reason, a.send(request, domain.Declined).Reason)
	}
	assert.Zero(t, a.Writes())
}

func TestPayoutScales(t *testing.T) {
	a := newAccount(t)
	for currency, units := range map[domain.Currency]int64{"JPY": 1000, "HUF": 1000, "MGA": 10, "ISK": 100000} {
		for destination, verdict := range accepted {
			request := payout(destination)
			request.Currency = currency
			assert.EqualValues(t, 1000, a.send(request, verdict).Amount)
			assert.Equal(t, []int64{units}, a.PaidOut(request.Payout.String()))
		}
	}
	fraction := payout(stripetest.ConnectedAccount)
	fraction.Amount, fraction.Currency = 1045, "HUF"
	a.send(fraction, domain.Done)
}

func TestOnlyOurPayoutsWebhooksLeadAnywhere(t *testing.T) {
	a := newAccount(t)
	read := func() (domain.Notice, error) {
		body := a.TakeWebhooks()[0].Body
		return a.adapter.ReadWebhook(stripetest.Sign(body, time.Now(), a.WebhookSecret), body)
	}
	for destination, verdict := range accepted {
		request := payout(destination)
		a.send(request, verdict)
		notice, err := read()
		require.NoError(t, err)
		assert.Equal(t, processor.Finding{Operation: request.Operation}, a.inspect(notice.Kind, notice.Object))
	}
	a.PayOutElsewhere()
	_, err := read()
	assert.ErrorIs(t, err, processor.ErrIrrelevant)
}
