package stripe_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"daybook/commands/processor"
	"daybook/domain"
	"daybook/test/stripetest"
)

func TestFinalCaptureReleasesTheRest(t *testing.T) {
	a := newAccount(t)
	p := a.open(domain.OperationAuthorize, stripetest.Card)
	assert.EqualValues(t, 400, a.send(p.finalCapture(400, 0), domain.Done).Amount)
	assert.Equal(t, "authorization_closed", a.send(p.capture(100, 400), domain.Declined).Reason)
	a.requireBooks(p.Payment, 0, 400, 0)
}

func TestWithoutMulticaptureOnlyTheWholeNeedsNoFinal(t *testing.T) {
	a := newAccount(t)
	p := a.open(domain.OperationAuthorize, stripetest.Card)
	part := p.capture(400, 0)
	a.send(part, domain.Declined)
	a.requireBooks(p.Payment, 1000, 0, 0)

	a.send(p.capture(1000, 0), domain.Done)
	part.Captured = 1000
	a.observe(part, domain.Declined)
}

func TestEachCaptureIsToldFromTheOthers(t *testing.T) {
	a := newAccount(t)
	p := a.open(domain.OperationAuthorize, stripetest.CardMulticapture)
	first, lost, second := p.capture(300, 0), p.capture(200, 300), p.capture(200, 300)
	a.send(first, domain.Done)
	a.observe(lost, domain.NotFound)
	a.send(second, domain.Done)
	a.observe(lost, domain.Unsure)

	first.Captured = 200 // now the others include a later one
	assert.EqualValues(t, 300, a.observe(first, domain.Done).Amount)
	assert.EqualValues(t, 200, a.observe(second, domain.Done).Amount)
	a.send(p.refund(500), domain.Done)
	a.requireBooks(p.Payment, 500, 500, 500)
}

func TestMetadataHoldsFortyEightCaptures(t *testing.T) {
	a := newAccount(t)
	p := a.open(domain.OperationAuthorize, stripetest.CardMulticapture)
	for captured := range domain.Amount(48) {
		a.send(p.capture(1, captured), domain.Done)
	}
	a.send(p.capture(1, 48), domain.Declined)
	a.send(p.void(48), domain.Done)
	a.requireBooks(p.Payment, 0, 48, 0)
}

func TestAlreadyCapturedIsDone(t *testing.T) {
	for _, taken := range []int64{1000, 900} {
		a := newAccount(t)
		p := a.open(domain.OperationAuthorize, stripetest.Card)
		a.BeforeNextWrite(func() { a.CaptureDirectly(p.Reference, taken) })
		assert.EqualValues(t, taken, a.send(p.capture(1000, 0), domain.Done).Amount)
		a.requireBooks(p.Payment, 0, taken, 0)
	}
}

func TestRefusalThatCannotBeCheckedIsUnsure(t *testing.T) {
	a := newAccount(t)
	p := a.open(domain.OperationAuthorize, stripetest.Card)
	a.BeforeNextWrite(func() { a.CaptureDirectly(p.Reference, 1000); a.FailReads(true) })
	a.send(p.capture(1000, 0), domain.Unsure)
}

func TestCaptureIsNotSentOnTopOfOneThatStripeLacks(t *testing.T) {
	a := newAccount(t)
	p := a.open(domain.OperationAuthorize, stripetest.CardMulticapture)
	assert.Equal(t, "earlier_captures_missing", a.send(p.capture(100, 300), domain.Declined).Reason)
	a.requireBooks(p.Payment, 1000, 0, 0)
}

func TestStripeExpiresTheHoldFirst(t *testing.T) {
	a := newAccount(t)
	untouched, partly := a.open(domain.OperationAuthorize, stripetest.Card), a.open(domain.OperationAuthorize, stripetest.CardMulticapture)
	a.send(partly.capture(400, 0), domain.Done)
	a.BeforeNextWrite(func() { a.Advance(stripetest.HoldLife + time.Second) })

	assert.Equal(t, "canceled: expired", a.send(untouched.capture(1000, 0), domain.Declined).Reason)
	a.send(untouched.void(0), domain.Done)
	a.send(partly.capture(100, 400), domain.Declined)
	a.send(partly.void(400), domain.Done)
	a.requireBooks(partly.Payment, 0, 400, 0)
}

func TestVoidWhileTheCustomerIsAwaited(t *testing.T) {
	a := newAccount(t)
	inTime := a.open(domain.OperationSale, stripetest.CardThreeDSecure)
	a.send(inTime.void(0), domain.Done)
	a.Approve(inTime.Reference)
	a.observe(inTime.Request, domain.Declined)

	late := a.open(domain.OperationSale, stripetest.CardThreeDSecure)
	void := late.void(0)
	a.BeforeNextWrite(func() { a.Approve(late.Reference) })
	assert.Equal(t, "already_captured", a.send(void, domain.Declined).Reason)
	void.Captured = a.observe(late.Request, domain.Done).Amount
	a.observe(void, domain.Declined)
}

func TestVoidIsNotDoneOverMoneyThatTheLedgerLacks(t *testing.T) {
	for name, prepare := range map[string]func(account) (void processor.Request, take func()){
		"sale that awaits the customer": func(a account) (processor.Request, func()) {
			p := a.open(domain.OperationSale, stripetest.CardThreeDSecure)
			return p.void(0), func() { a.Approve(p.Reference) }
		},
		"authorization": func(a account) (processor.Request, func()) {
			p := a.open(domain.OperationAuthorize, stripetest.Card)
			return p.void(0), func() { a.CaptureDirectly(p.Reference, 1) }
		},
		"partly captured authorization": func(a account) (processor.Request, func()) {
			p := a.partlyCaptured()
			return p.void(100), func() { a.CaptureDirectly(p.Reference, 1) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := newAccount(t)
			late, take := prepare(a)
			take()
			raced, take := prepare(a)
			a.BeforeNextWrite(take)
			for _, void := range []processor.Request{late, raced} {
				assert.Equal(t, "already_captured", a.send(void, domain.Declined).Reason)
				a.observe(void, domain.Declined)
			}
		})
	}
}

func TestRefundThatFailsLate(t *testing.T) {
	a := newAccount(t)
	p := a.open(domain.OperationSale, stripetest.Card)
	first, second := p.refund(300), p.refund(300)
	first.Reference = a.send(first, domain.Done).Reference
	a.send(second, domain.Done)
	a.FailRefund(first.Reference)

	assert.Equal(t, "expired_or_canceled_card", a.observe(first, domain.Undone).Reason)
	a.observe(second, domain.Done)
	a.requireBooks(p.Payment, 0, 1000, 300)
}

func TestPendingRefund(t *testing.T) {
	a := newAccount(t)
	p := a.open(domain.OperationSale, stripetest.CardSlowRefund)
	settles, fails := p.refund(300), p.refund(200)
	a.SettleRefund(a.send(settles, domain.InProgress).Reference)
	a.FailRefund(a.send(fails, domain.InProgress).Reference)
	a.observe(settles, domain.Done)
	a.observe(fails, domain.Declined)
}

func TestSomeoneElsesRefundIsNotOurs(t *testing.T) {
	a := newAccount(t)
	p := a.open(domain.OperationSale, stripetest.Card)
	a.RefundDirectly(p.Reference, 1000)
	assert.Equal(t, "charge_already_refunded (HTTP 400)", a.send(p.refund(1000), domain.Declined).Reason)
}

func TestRefundIsFoundOnALaterPage(t *testing.T) {
	a := newAccount(t)
	p := a.open(domain.OperationSale, stripetest.Card)
	refund := p.refund(300)
	outcome := a.send(refund, domain.Done)
	for range 250 {
		a.RefundDirectly(p.Reference, 1)
	}
	assert.Equal(t, outcome, a.observe(refund, domain.Done))
}
