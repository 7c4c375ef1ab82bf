package e2e_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/test/rig"
)

func TestInput(t *testing.T) {
	scenarios{
		"bad amounts":                  badAmounts,
		"bad bodies":                   badBodies,
		"bad idempotency keys":         badKeys,
		"unknown payments and routes":  unknownTargets,
		"card data":                    cardDataIsRejected,
		"digits that are no card":      digitsThatAreNoCard,
		"awkward text":                 awkwardText,
		"everything at its very limit": everythingAtItsLimit,
	}.run(t)
}

// spare is the key of every bad request, so that one good request can show that none has taken it.
const spare = "spare"

// saleWith is a good request with more members in its body.
func saleWith(members string) rig.Request {
	return rig.Post(spare, "/v1/payments", `{"amount":1000,"currency":"USD","processor":"external",`+members+`}`)
}

func quoted(text string, times int) string { return `"` + strings.Repeat(text, times) + `"` }

func manyKeys(n int) domain.Metadata {
	metadata := domain.Metadata{}
	for i := range n {
		metadata[fmt.Sprint("key", i)] = "value"
	}
	return metadata
}

type badRequest struct {
	field   string
	request rig.Request
}

func assertInvalid(t *testing.T, s shop, cases []badRequest) {
	t.Helper()
	for _, bad := range cases {
		answer := s.Send(bad.request)
		assert.Equal(t, "400 invalid_request "+bad.field, fmt.Sprint(answer.Status, " ", answer.Code, " ", answer.Field),
			"%.200s", fmt.Sprint(bad.request))
	}
}

// leavesNoTrace offers an authorization to send bad requests about, and requires that they store nothing and take no key.
func leavesNoTrace(t *testing.T, s shop, send func(paymentPath string)) {
	t.Helper()
	id := s.Must(rig.Authorize("order", 1000)).Payment.ID
	before := s.Events("")
	send(rig.PaymentPath(id))
	require.Equal(t, before, s.Events(""))
	for _, good := range []rig.Request{rig.Sale(spare, 1), rig.Capture(spare, id, 1), rig.Refund(spare, id, 1), rig.Void(spare, id)} {
		assert.False(t, s.Must(good).Replayed)
	}
}

func badAmounts(t *testing.T, s shop) {
	leavesNoTrace(t, s, func(payment string) {
		for _, amount := range []string{
			`87.957`, `100.0`, `1e2`, `"100"`, `0`, `-0`, `-1`, `null`, `true`, `[1]`, `{}`, `NaN`,
			`1000000000000000`, `9223372036854775808`, `18446744073709551617`,
		} {
			assertInvalid(t, s, []badRequest{
				{"amount", rig.Post(spare, "/v1/payments", `{"currency":"USD","processor":"external","amount":`+amount+`}`)},
				{"amount", rig.Post(spare, payment+"/captures", `{"amount":`+amount+`}`)},
				{"amount", rig.Post(spare, payment+"/refunds", `{"amount":`+amount+`}`)},
			})
		}
	})
}

func badBodies(t *testing.T, s shop) {
	raw := func(body string) rig.Request { return rig.Post(spare, "/v1/payments", body) }
	leavesNoTrace(t, s, func(payment string) {
		assertInvalid(t, s, []badRequest{
			{"amount", raw(``)},
			{"body", raw(`null`)},
			{"body", raw(`[]`)},
			{"body", raw(`amount=1000`)},
			{"body", raw(`{"amount":1000`)},
			{"body", raw(`{"amount":1000,"currency":"USD","processor":"external"} {}`)},
			{"currency", raw(`{"amount":1000,"processor":"external"}`)},
			{"currency", raw(`{"amount":1000,"currency":null,"processor":"external"}`)},
			{"currency", raw(`{"amount":1000,"currency":840,"processor":"external"}`)},
			{"processor", raw(`{"amount":1000,"currency":"USD"}`)},
			{"currency", rig.Create(spare, domain.CreatePayment{Amount: 1, Currency: "ZZZ"})},
			{"currency", rig.Create(spare, domain.CreatePayment{Amount: 1, Currency: "uſd"})},
			{"currency", rig.Create(spare, domain.CreatePayment{Amount: 1, Currency: "US\x00"})},
			{"processor", rig.Create(spare, domain.CreatePayment{Amount: 1, Processor: "other"})},
			{"metadata", rig.Create(spare, domain.CreatePayment{Amount: 1, Metadata: manyKeys(domain.MaxMetadataKeys + 1)})},
			{"amount", saleWith(`"amount":1`)},
			{"Amount", saleWith(`"Amount":1`)},
			{"tip", saleWith(`"tip":1`)},
			{"capture", saleWith(`"capture":"later"`)},
			{"account", saleWith(`"account":"processor:external"`)},
			{"expires_at", saleWith(`"expires_at":"tomorrow"`)},
			{"expires_at", saleWith(`"expires_at":1700000000`)},
			{"expires_at", saleWith(`"expires_at":"2001-01-01T00:00:00Z"`)},
			{"expires_at", saleWith(`"expires_at":"0001-01-01T00:00:00Z"`)},
			{"expires_at", saleWith(`"expires_at":"9999-12-31T23:59:59-01:00"`)},
			{"reference", saleWith(`"reference":"a\u0000b"`)},
			{"reference", saleWith(`"reference":"\ud800"`)},
			{"reference", saleWith("\"reference\":\"\xff\"")},
			{"reference", saleWith(`"reference":` + quoted("é", 128))},
			{"processor_reference", saleWith(`"processor_reference":` + quoted("x", 256))},
			{"payment_method", saleWith(`"payment_method":` + quoted("x", 256))},
			{"description", saleWith(`"description":` + quoted("x", 1001))},
			{"description", saleWith(`"description":"\u0000"`)},
			{"metadata", saleWith(`"metadata":[]`)},
			{"metadata", saleWith(`"metadata":{"":"x"}`)},
			{"metadata", saleWith(`"metadata":{"\u0000":"x"}`)},
			{"metadata", saleWith(`"metadata":{` + quoted("k", 256) + `:"x"}`)},
			{"metadata.a", saleWith(`"metadata":{"a":1}`)},
			{"metadata.a", saleWith(`"metadata":{"a":null}`)},
			{"metadata.a", saleWith(`"metadata":{"a":{"b":"c"}}`)},
			{"metadata.a", saleWith(`"metadata":{"a":"\u0000"}`)},
			{"metadata.a", saleWith(`"metadata":{"a":"1","a":"2"}`)},
			{"metadata.a", saleWith(`"metadata":{"a":` + quoted("x", 501) + `}`)},
			{"amount", rig.Post(spare, payment+"/captures", `{}`)},
			{"amount", rig.Post(spare, payment+"/refunds", nil)},
			{"amount", rig.Post(spare, payment+"/voids", `{"amount":1}`)},
			{"final", rig.Post(spare, payment+"/captures", `{"amount":1,"final":"yes"}`)},
			{"reason", rig.Post(spare, payment+"/refunds", `{"amount":1,"reason":"\u0000"}`)},
			{"processor_reference", rig.Post(spare, payment+"/voids", `{"processor_reference":"\u0000"}`)},
			{"dry_run", rig.Post(spare, payment+"/voids?dry_run=true", nil)},
		})
		requireProblem(t, s.Send(padded(rig.Post(spare, payment+"/voids", "{}"), maxBody+1)), http.StatusRequestEntityTooLarge, "body_too_large")
	})
}

const maxBody = 64 << 10

func padded(request rig.Request, size int) rig.Request {
	request.Body = fmt.Sprintf("%s%*s", request.Body, size-len(request.Body.(string)), "")
	return request
}

func badKeys(t *testing.T, s shop) {
	withKeys := func(keys ...string) rig.Request {
		request := rig.Sale("", 1000)
		request.Header = http.Header{"Idempotency-Key": keys}
		return request
	}
	leavesNoTrace(t, s, func(payment string) {
		for _, request := range []rig.Request{withKeys(), withKeys(""), rig.Post("", payment+"/voids", nil)} {
			requireProblem(t, s.Send(request), http.StatusBadRequest, "idempotency_key_required")
		}
		for _, keys := range [][]string{{`""`}, {"é"}, {"a\tb"}, {strings.Repeat("k", 256)}, {spare, spare}} {
			assertInvalid(t, s, []badRequest{{"Idempotency-Key", withKeys(keys...)}})
		}
	})
}

func unknownTargets(t *testing.T, s shop) {
	leavesNoTrace(t, s, func(payment string) {
		for _, request := range []rig.Request{
			rig.Refund(spare, domain.PaymentID{1}, 1),
			rig.Void(spare, domain.PaymentID{}),
			rig.Post(spare, "/v1/payments/nonsense/voids", nil),
			rig.Post(spare, strings.Replace(payment, "pay_", "op_", 1)+"/voids", nil),
			rig.Post(spare, payment+"/nonsense", nil),
			rig.Get(rig.PaymentPath(domain.PaymentID{1})),
			rig.Get(rig.PaymentPath(domain.PaymentID{1}) + "/events"),
			rig.Get("/v1/payments/%00"),
			rig.Get("/v1/operations/nonsense"),
			rig.Get("/v1/payments/"),
			rig.Get("/v1"),
		} {
			requireProblem(t, s.Send(request), http.StatusNotFound, "not_found")
		}
		wrongMethod := s.Send(rig.Request{Method: http.MethodDelete, Path: "/v1/payments"})
		requireProblem(t, wrongMethod, http.StatusMethodNotAllowed, "method_not_allowed")
		assert.Equal(t, []string{"GET", "POST"}, wrongMethod.Header.Values("Allow"))
	})
}

func awkwardText(t *testing.T, s shop) {
	for i, text := range []string{
		`\u0000`, `\N`, `\.`, `\`, `"`, `'); DROP TABLE payments; --`, `$1 ? %s %_`, `{a,b}`, `NULL`, `a]=b&c[`, " ",
		"line\nbreak\r\n\ttab", "\x01\x1f\x7f", "\ufeff\ufffd\uffff\U0010ffff", "\u2028\u202e", "e\u0301 é 👩\u200d👧 مرحبا", "<script>&amp;",
	} {
		key := fmt.Sprint("order-", i)
		payment := s.Must(rig.Create(key, domain.CreatePayment{
			Amount: 1000, Reference: text, ProcessorReference: text, Description: text, Metadata: domain.Metadata{text: text},
		})).Payment
		refund := s.Must(rig.Post(key, rig.PaymentPath(payment.ID)+"/refunds", domain.Refund{Amount: 1, Reason: text}))

		assert.Equal(t, []string{text, text, text, text}, []string{payment.Reference, payment.Description, payment.Metadata[text], refund.Operation.Reason})
		assert.Equal(t, []domain.Payment{refund.Payment}, s.Payments(url.Values{"reference": {text}, "metadata[" + text + "]": {text}}.Encode()))
		assert.Len(t, s.Operations("processor_reference="+url.QueryEscape(text)), 1)
	}
}

func everythingAtItsLimit(t *testing.T, s shop) {
	name := strings.Repeat("€", domain.MaxNameBytes/len("€"))
	request := domain.CreatePayment{
		Amount: domain.MaxAmount, Capture: domain.CaptureManual, Reference: name, ProcessorReference: name, PaymentMethod: name,
		Description: strings.Repeat("𝄞", domain.MaxProseCharacters), Metadata: manyKeys(domain.MaxMetadataKeys - 1),
		ExpiresAt: new(time.Date(9999, 12, 31, 23, 59, 59, 999_999_999, time.UTC)),
	}
	request.Metadata[name] = strings.Repeat("𝄞", domain.MaxMetadataCharacters)
	id := s.Must(rig.Create(strings.Repeat("k", domain.MaxNameBytes), request)).Payment.ID
	s.Must(padded(rig.Post("cancel", rig.PaymentPath(id)+"/voids", "{}"), maxBody))

	payment := s.Payment(id)
	assert.Equal(t, request.Metadata, payment.Metadata)
	assert.Equal(t, request.Description, payment.Description)
}
