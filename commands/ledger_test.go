package commands_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands"
	"daybook/domain"
)

func TestAKnownKeyIsAnsweredBeforeTodaysChecks(t *testing.T) {
	t.Parallel()
	n, brief := newNode(t), authorize
	brief.ExpiresAt = new(n.now().Add(time.Hour))
	payment := n.create(t, "k", brief)
	captured := n.change(t, "k", payment, domain.Capture{Amount: 400})
	n.advance(2 * time.Hour)

	again, err := n.Create(t.Context(), intent("k"), brief)
	require.NoError(t, err)
	assert.True(t, again.Replayed)
	assert.Equal(t, captured.Payment, again.Payment, "a repeat shows the payment as it is now")
	captured.Replayed = true
	assert.Equal(t, captured, n.change(t, "k", payment, domain.Capture{Amount: 400}))

	assert.Equal(t, "expires_at must be in the future", describe(n.Create(t.Context(), intent("new"), brief)))
	assert.Equal(t, "succeeded", describe(n.Create(t.Context(), intent("new"), sale)), "an invalid request leaves its key free")
	brief.Currency = "ABC"
	assert.Equal(t, "reused", describe(n.Create(t.Context(), intent("k"), brief)))
}

func TestAReusedKeyNamesItsFirstOperation(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	payment, other := n.create(t, "a", sale), n.create(t, "b", sale)
	first := n.change(t, "k", payment, domain.Refund{Amount: 300}).Operation
	for name, tc := range map[string]struct {
		payment domain.PaymentID
		amount  domain.Amount
	}{
		"another amount":    {payment, 301},
		"another payment":   {other, 300},
		"a refusable one":   {other, 1001},
		"a missing payment": {domain.PaymentID{9}, 300},
	} {
		_, err := n.Change(t.Context(), intent("k"), tc.payment.Subject(), domain.Refund{Amount: tc.amount})
		assert.Equal(t, &commands.KeyReusedError{ID: first.ID, First: &first}, err, name)
	}
	assert.Len(t, n.events(t, payment), 2)
	assert.Len(t, n.events(t, other), 1)
}

func TestARefusalOutlastsItsReason(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	payment := n.create(t, "k", authorize)
	refused := n.change(t, "early", payment, domain.Refund{Amount: 300}).Operation
	require.Equal(t, domain.RefundExceedsCaptured, refused.Refusal.Code)
	n.change(t, "k", payment, domain.Capture{Amount: 1000})
	assert.Equal(t, refused, n.change(t, "early", payment, domain.Refund{Amount: 300}).Operation)
	assert.EqualValues(t, 300, n.change(t, "late", payment, domain.Refund{Amount: 300}).Payment.Refunded)
}

func TestTenantsNeverMeet(t *testing.T) {
	t.Parallel()
	n, stranger := newNode(t), intent("k")
	stranger.Tenant = domain.TenantID{2}
	payment := n.create(t, "k", sale)
	assert.Equal(t, "succeeded", describe(n.Create(t.Context(), stranger, authorize)))
	_, err := n.Change(t.Context(), stranger, payment.Subject(), domain.Refund{Amount: 1})
	require.ErrorIs(t, err, domain.ErrNotFound)
	assert.Len(t, n.events(t, payment), 1)
}

func TestLimitsOfOnePayment(t *testing.T) {
	t.Parallel()
	n, large := newNode(t), authorize
	large.Amount = 5000
	payment := n.create(t, "k", large)
	capture := func(i int) (commands.Result, error) {
		return n.Change(t.Context(), intent(i), payment.Subject(), domain.Capture{Amount: 1})
	}
	assert.Equal(t, map[string]int{"succeeded": 999, "too_many_operations": 1000, domain.ErrTooManyRefusals.Error(): 11}, race(2010, capture))
	assert.Equal(t, map[string]int{"replayed": 1999, domain.ErrTooManyRefusals.Error(): 11}, race(2010, capture))
	assert.Len(t, n.events(t, payment), 2+1999)

	n.advance(domain.AuthorizationLife)
	assert.Zero(t, n.change(t, "k", payment, domain.Expire{}).Payment.Capturable, "a full payment still expires")
}
