package gateway_test

import (
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands/processor"
	"daybook/commands/processor/gateway"
	"daybook/domain"
)

// nowhere is for adapters that only read webhooks, and so call nobody.
const nowhere = "https://bank.example"

func signed(t *testing.T, secret string, at time.Time, body string) (http.Header, []byte) {
	t.Helper()
	keys, err := gateway.Keys(secret)
	require.NoError(t, err)
	signature, err := keys[0].Sign("msg_1", at, []byte(body))
	require.NoError(t, err)
	return http.Header{
		"Webhook-Id": {"msg_1"}, "Webhook-Signature": {signature}, "Webhook-Timestamp": {strconv.FormatInt(at.Unix(), 10)},
	}, []byte(body)
}

func TestReadWebhook(t *testing.T) {
	adapter, ours := connect(t, nowhere, gateway.NewSecret(), secret), sale.Operation.String()
	for body, want := range map[string]domain.Notice{
		`{"operation_id":"` + ours + `"}`: {WebhookID: "msg_1", Kind: domain.NoticeOperation, Object: ours},
		`{"operation_id":"re_1","x":1}`:   {WebhookID: "msg_1", Kind: domain.NoticeRefund, Object: "re_1"},
		`{"dispute_id":"a/b?c"}`:          {WebhookID: "msg_1", Kind: domain.NoticeDispute, Object: "a/b?c"},
	} {
		notice, err := adapter.ReadWebhook(signed(t, secret, time.Now(), body))
		require.NoError(t, err)
		assert.Equal(t, want, notice)
	}
	for _, body := range []string{
		``, `{}`, `[]`, `{"dispute_id":1}`, `{"operation_id":"a","dispute_id":"b"}`, `{"dispute_id":".."}`,
		`{"operation_id":"a/../b"}`, `{"dispute_id":"a\u0000"}`, `{"dispute_id":"` + strings.Repeat("a", 256) + `"}`,
	} {
		_, err := adapter.ReadWebhook(signed(t, secret, time.Now(), body))
		assert.ErrorIs(t, err, processor.ErrMalformed, body)
	}
}

func TestReadWebhookChecksTheSignature(t *testing.T) {
	const body = `{"dispute_id":"dp_1"}`
	refused := func(_ domain.Notice, err error) { t.Helper(); assert.ErrorIs(t, err, processor.ErrBadSignature) }
	adapter := connect(t, nowhere, secret)
	header, _ := signed(t, secret, time.Now(), body)

	refused(adapter.ReadWebhook(header, []byte(`{"dispute_id":"dp_2"}`)))
	refused(adapter.ReadWebhook(http.Header{}, []byte(body)))
	refused(adapter.ReadWebhook(signed(t, gateway.NewSecret(), time.Now(), body)))
	refused(adapter.ReadWebhook(signed(t, secret, time.Now().Add(-time.Hour), body)))
	refused(connect(t, nowhere).ReadWebhook(header, []byte(body)))
}

func TestIDsStayTextInThePath(t *testing.T) {
	paths := make(chan string, 2)
	adapter := serve(t, func(w http.ResponseWriter, r *http.Request) {
		paths <- r.RequestURI
		w.WriteHeader(http.StatusNotFound)
		_, _ = io.WriteString(w, `{"status":"not_found"}`)
	})
	_, err := adapter.Inspect(t.Context(), domain.Notice{Kind: domain.NoticeDispute, Object: "a/b?c#d%2e"})
	require.ErrorIs(t, err, processor.ErrIrrelevant)
	assert.Equal(t, "/base/disputes/a%2Fb%3Fc%23d%252e", <-paths)

	adapter.Observe(t.Context(), processor.Request{Origin: "re/1"})
	assert.Equal(t, "/base/operations/re%2F1", <-paths)
	assert.Equal(t, domain.Unsure, adapter.Observe(t.Context(), processor.Request{Origin: ".."}).Verdict)
	assert.Empty(t, paths)
}

func TestInspectDropsOnlyWhatIsNotOurs(t *testing.T) {
	ours := `"payment_id":"` + sale.Payment.String() + `"`
	const refund, open = `"type":"refund","status":"succeeded","currency":"USD"`, `"status":"open","currency":"USD"`
	for _, tc := range []struct {
		kind       domain.NoticeKind
		fields     string
		irrelevant bool
	}{
		{domain.NoticeRefund, refund + `,"amount":1,"payment_id":"theirs"`, true},
		{domain.NoticeRefund, `"type":"capture",` + ours, true},
		{domain.NoticeRefund, refund + `,"amount":1`, false},
		{domain.NoticeRefund, refund + `,` + ours, false},
		{domain.NoticeRefund, `"status":"succeeded","amount":1,"currency":"USD",` + ours, false},
		{domain.NoticeDispute, open + `,"payment_id":"theirs"`, true},
		{domain.NoticeDispute, `"status":"appealed",` + ours, false},
		{domain.NoticeDispute, `"status":"open","movements":[{"id":"m","amount":-1}],` + ours, false},
		{domain.NoticeDispute, open + `,"movements":[{"amount":-1}],` + ours, false},
		{domain.NoticeDispute, open + `,"movements":[{"id":"m","amount":-1},{"id":"m","amount":1}],` + ours, false},
		{domain.NoticeDispute, open + `,"movements":[{"id":"m","amount":-9223372036854775808}],` + ours, false},
	} {
		_, err := answering(t, 200, `{`+tc.fields+`}`).Inspect(t.Context(), domain.Notice{Kind: tc.kind, Object: "x"})
		require.Error(t, err, tc.fields)
		assert.Equal(t, tc.irrelevant, errors.Is(err, processor.ErrIrrelevant), tc.fields)
	}
}
