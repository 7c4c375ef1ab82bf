package stripe_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands/processor"
	"daybook/domain"
	"daybook/test/stripetest"
)

func event(object string) []byte {
	return []byte(`{"id": "evt_1", "api_version": "2019-02-19", "data": {"object": ` + object + `}}`)
}

func TestSignatures(t *testing.T) {
	url, now := stripetest.Start(t).URL, time.Now()
	adapter := connect(t, url, "sk_test_1", "whsec_old", "whsec_new")
	body := event(`{"object": "refund", "id": "re_1"}`)
	for _, secrets := range [][]string{{"whsec_old"}, {"whsec_new"}, {"whsec_retired", "whsec_new"}, {"whsec_new", "whsec_retired"}} {
		notice, err := adapter.ReadWebhook(stripetest.Sign(body, now, secrets...), body)
		require.NoError(t, err, secrets)
		assert.Equal(t, domain.Notice{WebhookID: "evt_1", Kind: domain.NoticeRefund, Object: "re_1"}, notice)
	}
	for name, header := range map[string]http.Header{
		"retired secret": stripetest.Sign(body, now, "whsec_retired"),
		"empty secret":   stripetest.Sign(body, now, ""),
		"no signature":   stripetest.Sign(body, now),
		"another body":   stripetest.Sign(event(`{}`), now, "whsec_new"),
		"stale":          stripetest.Sign(body, now.Add(-6*time.Minute), "whsec_new"),
		"future":         stripetest.Sign(body, now.Add(2*time.Minute), "whsec_new"),
		"no header":      {},
	} {
		_, err := adapter.ReadWebhook(header, body)
		require.ErrorIs(t, err, processor.ErrBadSignature, name)
	}
	_, err := connect(t, url, "sk_test_1").ReadWebhook(stripetest.Sign(body, now, ""), body)
	assert.ErrorIs(t, err, processor.ErrBadSignature, "with no secrets")
}

func TestSignedButOfNoUse(t *testing.T) {
	a := newAccount(t)
	for _, tc := range []struct {
		body []byte
		want error
	}{
		{[]byte(`{"id": `), processor.ErrMalformed},
		{[]byte(`{}`), processor.ErrMalformed},
		{event(`{"object": "refund", "id": "../customers"}`), processor.ErrMalformed},
		{event(`{"object": "transfer", "id": "tr_1", "metadata": {"daybook_operation": "x"}}`), processor.ErrIrrelevant},
		{event(`{"object": "customer", "id": "cus_1"}`), processor.ErrIrrelevant},
		{event(`{"object": "charge", "id": "ch_1", "payment_intent": null}`), processor.ErrIrrelevant},
	} {
		_, err := a.adapter.ReadWebhook(stripetest.Sign(tc.body, time.Now(), a.WebhookSecret), tc.body)
		assert.ErrorIs(t, err, tc.want, string(tc.body))
	}
}

func TestDeliveredWebhooksLeadToThePayment(t *testing.T) {
	a := newAccount(t)
	p := a.open(domain.OperationAuthorize, stripetest.Card)
	a.send(p.capture(1000, 0), domain.Done)
	notices := make(chan domain.Notice, 10)
	endpoint := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		notice, err := a.adapter.ReadWebhook(r.Header, body)
		assert.NoError(t, err)
		notices <- notice
	}))
	defer endpoint.Close()

	a.DeliverAll(endpoint.URL)
	require.Len(t, notices, 3, "the hold, the charge and the intent")
	for range 3 {
		notice := <-notices
		assert.Equal(t, processor.Finding{Payment: p.Payment}, a.inspect(notice.Kind, notice.Object))
	}
}
