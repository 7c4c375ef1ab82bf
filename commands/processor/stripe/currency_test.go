package stripe_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"daybook/domain"
	"daybook/test/stripetest"
)

func TestScales(t *testing.T) {
	for currency, units := range map[domain.Currency]int64{"USD": 1200, "JPY": 1200, "HUF": 1200, "KWD": 1200, "MGA": 12, "ISK": 120000} {
		t.Run(string(currency), func(t *testing.T) {
			a := newAccount(t)
			request := opening(domain.OperationAuthorize, stripetest.CardMulticapture)
			request.Amount, request.Currency = 3600, currency
			p := a.pay(request)
			for _, outcome := range []domain.Outcome{
				a.send(p.capture(1200, 0), domain.Done),
				a.send(p.capture(1200, 1200), domain.Done),
				a.send(p.refund(1200), domain.Done),
			} {
				assert.EqualValues(t, 1200, outcome.Amount)
				assert.Equal(t, currency, outcome.Currency)
			}
			a.requireBooks(p.Payment, units, 2*units, units)
			assert.EqualValues(t, 3600, a.observe(p.Request, domain.Done).Amount)
			a.send(p.void(2400), domain.Done)
		})
	}
}

func TestUnsendableRequestsMakeNoCall(t *testing.T) {
	a := newAccount(t)
	a.FailReads(true)
	for currency, reason := range map[domain.Currency]string{
		"KWD": "amount_not_representable", "MGA": "amount_not_representable",
		"UGX": "currency_not_supported", "IQD": "currency_not_supported",
	} {
		p := payment{opening(domain.OperationSale, stripetest.Card)}
		p.Amount, p.Currency = 1234, currency
		assert.Equal(t, reason, a.send(p.Request, domain.Declined).Reason)
		p.Reference = "pi_1"
		assert.Equal(t, reason, a.send(p.capture(1234, 0), domain.Declined).Reason)
		assert.Equal(t, reason, a.send(p.refund(1234), domain.Declined).Reason)
	}
	p := payment{opening(domain.OperationSale, "")}
	assert.Equal(t, "payment_method_required", a.send(p.Request, domain.Declined).Reason)
	assert.Equal(t, "payment_intent_unknown", a.send(p.refund(100), domain.Declined).Reason)
	assert.Equal(t, "unsupported_operation", a.send(p.next("barter", 100, 0), domain.Declined).Reason)
	assert.Zero(t, a.Writes())
}
