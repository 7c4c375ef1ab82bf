package stripe_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands/processor"
	"daybook/domain"
	"daybook/test/stripetest"
)

func (a account) inspect(kind domain.NoticeKind, object string) processor.Finding {
	a.t.Helper()
	finding, err := a.adapter.Inspect(a.t.Context(), domain.Notice{Kind: kind, Object: object})
	require.NoError(a.t, err)
	return finding
}

func TestInspectNamesTheOpeningUntilThePaymentMovesOn(t *testing.T) {
	a := newAccount(t)
	sale, hold := a.open(domain.OperationSale, stripetest.Card), a.open(domain.OperationAuthorize, stripetest.Card)
	assert.Equal(t, processor.Finding{Operation: sale.Operation}, a.inspect(domain.NoticePayment, sale.Reference))
	assert.Equal(t, processor.Finding{Operation: hold.Operation}, a.inspect(domain.NoticePayment, hold.Reference))
	a.send(hold.void(0), domain.Done)
	assert.Equal(t, processor.Finding{Payment: hold.Payment}, a.inspect(domain.NoticePayment, hold.Reference))
}

func TestInspectRefunds(t *testing.T) {
	a := newAccount(t)
	p := a.open(domain.OperationSale, stripetest.Card)
	ours := p.refund(300)
	assert.Equal(t, processor.Finding{Operation: ours.Operation}, a.inspect(domain.NoticeRefund, a.send(ours, domain.Done).Reference))

	id := a.RefundDirectly(p.Reference, 200)
	assert.Equal(t, processor.Finding{Payment: p.Payment, Refund: &processor.OutsideRefund{
		ID: id, Outcome: domain.Outcome{Verdict: domain.Done, Amount: 200, Currency: "USD", Reference: id},
	}}, a.inspect(domain.NoticeRefund, id))

	outside := p.refund(200)
	outside.Origin = id
	a.FailRefund(id)
	assert.Equal(t, a.observe(outside, domain.Undone), a.inspect(domain.NoticeRefund, id).Refund.Outcome)
}

func TestDisputeLostThenWonInAnotherCurrency(t *testing.T) {
	a := newAccount(t)
	p := a.open(domain.OperationSale, stripetest.Card)
	id := a.OpenDispute(p.Reference, stripetest.Withdrawal{Amount: 140000, Fee: 200000, Currency: "isk"})
	open := a.inspect(domain.NoticeDispute, id)
	withdrawal := domain.Movement{ID: open.Dispute.Movements[0].ID, Amount: -1400, Fee: 2000}
	assert.Equal(t, processor.Finding{Payment: p.Payment, Dispute: &domain.DisputeReport{
		Reference: id, Status: domain.DisputeOpen, Currency: "ISK", Movements: []domain.Movement{withdrawal},
	}}, open)

	a.CloseDispute(id, false)
	assert.Equal(t, domain.DisputeLost, a.inspect(domain.NoticeDispute, id).Dispute.Status)
	a.CloseDispute(id, true)
	won := a.inspect(domain.NoticeDispute, id).Dispute
	assert.Equal(t, domain.DisputeWon, won.Status)
	assert.Equal(t, []domain.Movement{withdrawal, {ID: won.Movements[1].ID, Amount: 1400}}, won.Movements)
}

func TestInquiryMovesNothing(t *testing.T) {
	a := newAccount(t)
	id := a.OpenDispute(a.open(domain.OperationSale, stripetest.Card).Reference, stripetest.Withdrawal{})
	assert.Equal(t, domain.DisputeInquiry, a.inspect(domain.NoticeDispute, id).Dispute.Status)
	a.CloseDispute(id, true)
	assert.Equal(t, &domain.DisputeReport{Reference: id, Status: domain.DisputeClosed, Currency: "USD"}, a.inspect(domain.NoticeDispute, id).Dispute)
}

func TestOtherBusinessIsIrrelevant(t *testing.T) {
	a := newAccount(t)
	other := a.SellElsewhere()
	for kind, object := range map[domain.NoticeKind]string{
		domain.NoticePayment: other,
		domain.NoticeRefund:  a.RefundDirectly(other, 100),
		domain.NoticeDispute: a.OpenDispute(other, stripetest.Withdrawal{Amount: 900}),
	} {
		for _, id := range []string{object, "of_another_account"} {
			_, err := a.adapter.Inspect(t.Context(), domain.Notice{Kind: kind, Object: id})
			assert.ErrorIs(t, err, processor.ErrIrrelevant, id)
		}
	}
}

func TestInspectFailsWithoutQuotingStripe(t *testing.T) {
	stranger := connect(t, stripetest.Start(t).URL, "sk_test_revoked")
	_, err := stranger.Inspect(t.Context(), domain.Notice{Kind: domain.NoticeRefund, Object: "re_1"})
	assert.EqualError(t, err, "ask Stripe about a refund: invalid_request_error (HTTP 401)")
}
