package stripe_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"daybook/domain"
	"daybook/test/stripetest"
)

func TestSale(t *testing.T) {
	a := newAccount(t)
	sale := opening(domain.OperationSale, stripetest.Card)
	sale.Customer = "cus_ada"
	a.observe(sale, domain.NotFound)

	outcome := a.send(sale, domain.Done)
	assert.Equal(t, domain.Outcome{Verdict: domain.Done, Amount: 1000, Currency: "USD", Reference: outcome.Reference}, outcome)
	assert.Equal(t, "cus_ada", a.Customer(outcome.Reference))
	assert.Equal(t, outcome, a.send(sale, domain.Done))
	assert.Equal(t, outcome, a.observe(sale, domain.Done))
	a.requireBooks(sale.Payment, 0, 1000, 0)
}

func TestDecline(t *testing.T) {
	a := newAccount(t)
	sale := opening(domain.OperationSale, stripetest.CardDeclined)
	outcome := a.send(sale, domain.Declined)
	assert.Equal(t, "insufficient_funds", outcome.Reason)
	assert.Equal(t, outcome, a.observe(sale, domain.Declined))

	unknown := opening(domain.OperationSale, "pm_unknown")
	assert.Equal(t, "resource_missing (HTTP 400)", a.send(unknown, domain.Declined).Reason)
}

func TestAuthorizationHasItsTerms(t *testing.T) {
	a := newAccount(t)
	once := a.send(opening(domain.OperationAuthorize, stripetest.Card), domain.Done)
	assert.True(t, once.CapturesOnce)
	assert.WithinDuration(t, time.Now().Add(stripetest.HoldLife), once.ExpiresAt, time.Minute)

	many := opening(domain.OperationAuthorize, stripetest.CardMulticapture)
	assert.False(t, a.send(many, domain.Done).CapturesOnce)
	assert.False(t, a.observe(many, domain.Done).CapturesOnce)
	a.requireBooks(many.Payment, 1000, 0, 0)
}

func TestAuthorizationStaysDoneWhateverFollows(t *testing.T) {
	a := newAccount(t)
	captured, voided := a.open(domain.OperationAuthorize, stripetest.Card), a.open(domain.OperationAuthorize, stripetest.Card)
	a.send(captured.finalCapture(400, 0), domain.Done)
	a.send(voided.void(0), domain.Done)
	assert.EqualValues(t, 1000, a.observe(captured.Request, domain.Done).Amount)
	assert.EqualValues(t, 1000, a.observe(voided.Request, domain.Done).Amount)
}

func TestThreeDSecure(t *testing.T) {
	a := newAccount(t)
	sale := opening(domain.OperationSale, stripetest.CardThreeDSecure)
	sale.ReturnURL = "https://shop.invalid/thanks"
	waiting := a.send(sale, domain.AwaitsCustomer)
	assert.NotEmpty(t, waiting.NextAction.URL)
	assert.Equal(t, waiting, a.observe(sale, domain.AwaitsCustomer))
	a.Approve(waiting.Reference)
	a.observe(sale, domain.Done)

	failed := a.open(domain.OperationAuthorize, stripetest.CardThreeDSecure)
	action := a.observe(failed.Request, domain.AwaitsCustomer).NextAction
	assert.Empty(t, action.URL)
	assert.NotEmpty(t, action.ClientSecret)
	a.Reject(failed.Reference)
	assert.Equal(t, "payment_intent_authentication_failure", a.observe(failed.Request, domain.Declined).Reason)
}

func TestProcessing(t *testing.T) {
	a := newAccount(t)
	sale := a.open(domain.OperationSale, stripetest.CardProcessing)
	a.observe(sale.Request, domain.InProgress)
	a.send(sale.void(0), domain.InProgress)
	a.Approve(sale.Reference)
	a.send(sale.Request, domain.Done) // not the saved answer
}

func TestFindingAnIntentWithoutItsReference(t *testing.T) {
	for name, tc := range map[string]struct {
		lags, refused, old bool
		others             int
		want               domain.Verdict
	}{
		"search lags":                     {lags: true, others: 250, want: domain.Done},
		"no search":                       {refused: true, want: domain.Done},
		"too far down the list":           {others: 1100, want: domain.Done},
		"out of sight, key still good":    {refused: true, others: 1100, want: domain.NotFound},
		"out of sight, key may have gone": {refused: true, others: 1100, old: true, want: domain.Unsure},
	} {
		t.Run(name, func(t *testing.T) {
			a := newAccount(t)
			sale := opening(domain.OperationSale, stripetest.Card)
			a.Fail(stripetest.LostReply)
			a.send(sale, domain.Unsure)
			for range tc.others {
				a.SellElsewhere()
			}
			if tc.lags {
				a.LagSearch(time.Hour)
			}
			if tc.refused {
				a.RefuseSearch()
			}
			if tc.old {
				a.outliveKey(&sale)
			}
			a.observe(sale, tc.want)
			a.adapter.Send(t.Context(), sale)
			a.requireBooks(sale.Payment, 0, 1000, 0)
		})
	}
}

func TestUnknownReferenceIsNoReasonToSendAgain(t *testing.T) {
	a := newAccount(t)
	sale := opening(domain.OperationSale, stripetest.Card)
	sale.Reference = "pi_of_another_account"
	a.observe(sale, domain.Unsure)
	a.send(sale, domain.NotExecuted)
	assert.Zero(t, a.Writes())
}
