package e2e_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"daybook/domain"
	"daybook/test/rig"
)

// The card networks publish these numbers for tests.
const (
	visa        = "4242424242424242"
	visaGrouped = "4242 4242 4242 4242"
	amex        = "378282246310005"
	track       = "%B" + visa + "^DOE/JANE^30121010000000000000?"
)

func cardDataIsRejected(t *testing.T, s shop) {
	assertNoCard := func(text string) {
		for _, number := range []string{visa, visaGrouped, amex} {
			assert.NotContains(t, text, number)
		}
	}
	leavesNoTrace(t, s, func(payment string) {
		for _, bad := range []badRequest{
			{"description", saleWith(`"description":"paid with ` + visa + `, thanks"`)},
			{"description", saleWith(`"description":"` + visaGrouped + `"`)},
			{"payment_method", saleWith(`"payment_method":"` + amex + `"`)},
			{"account", saleWith(`"account":"` + visa + `"`)},
			{"reference", saleWith(`"reference":"` + track + `"`)},
			{"metadata.note", saleWith(`"metadata":{"note":"` + amex + `"}`)},
			{"metadata", saleWith(`"metadata":{"` + visa + `":"x"}`)},
			{"metadata", saleWith(`"metadata":{"CVV":"123"}`)},
			{"a field's name", saleWith(`"` + visa + `":1`)},
			{"a field's name", saleWith(`"metadata":{"` + visa + `":null}`)},
			{"a field's name", saleWith(`"metadata":{"` + visa + `":1}`)},
			{"a field's name", rig.Get("/v1/payments?" + visa + "=1")},
			{"reason", rig.Post(spare, payment+"/refunds", domain.Refund{Amount: 1, Reason: "back to " + visa})},
		} {
			answer := s.Send(bad.request)
			assert.Equal(t, []any{http.StatusBadRequest, "card_data_rejected", bad.field}, []any{answer.Status, answer.Code, answer.Field}, bad.request)
			assertNoCard(answer.Body)
		}
		for _, otherwiseWrong := range []rig.Request{
			rig.Sale(spare, 4242424242424242),
			rig.Create(spare, domain.CreatePayment{Amount: 1, Currency: visa}),
			saleWith(`"card_number":"` + visa + `"`),
			saleWith(`"description":` + visa),
			saleWith(`"expires_at":"` + visa + `"`),
			saleWith(`"description":"` + visa),
			rig.Get("/v1/payments/" + visa),
			rig.Get("/v1/payments?status=" + visa),
			rig.Get("/v1/payments?metadata[" + visa + "]=%00"),
			rig.Get("/" + visa),
		} {
			answer := s.Send(otherwiseWrong)
			assert.Contains(t, []int{http.StatusBadRequest, http.StatusNotFound}, answer.Status, otherwiseWrong)
			assertNoCard(answer.Body)
		}
	})
	s.node.AwaitLog(t, "card_data_rejected")
	assertNoCard(s.node.Stderr())
	assert.NotContains(t, s.node.Stderr(), string(s.tenant.Key))
}

func digitsThatAreNoCard(t *testing.T, s shop) {
	s.Must(rig.Create("a private key", domain.CreatePayment{
		Amount: 1000, Reference: visa, ProcessorReference: amex, PaymentMethod: "a private token",
		Description: "invoice INV-" + visa, Metadata: domain.Metadata{"wrong check digit": "4242424242424241", "last four": "4242"},
	}))
	log := s.Must(rig.Get("/v1/events")).Body
	assert.Contains(t, log, visa)
	assert.NotContains(t, log, "a private", "neither a payment method nor an idempotency key is stored")
}
