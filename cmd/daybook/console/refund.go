package console

import (
	"net/url"
	"slices"

	"daybook/domain"
	"daybook/queries"
)

// refundable is a payment with its latest refunds. Back makes a new form with a
// new key, so only their sight keeps someone who lost an answer from paying again.
type refundable struct {
	Payment domain.Payment
	Earlier []domain.Operation
}

var refund = action[refundable]{
	template: "refund", role: domain.RoleWrite, route: "/v1/payments/{id}/refunds",
	load: func(v *visit) (r refundable, err error) {
		r.Payment, err = fetch[domain.Payment](v, "/v1/payments/")
		return r, err
	},
	command: func(v *visit, r refundable, reason string) (domain.Keyed, error) {
		amount, err := parseAmount(v.Value("amount"), r.Payment.Currency)
		return domain.Refund{Amount: amount, Reason: reason}, err
	},
	inform: func(v *visit, r *refundable) error {
		var latest queries.List[domain.Operation]
		query := url.Values{"payment_id": {r.Payment.ID.String()}, "type": {string(domain.OperationRefund)}, "limit": {"10"}}
		err := ask(v, call{path: "/v1/operations", query: query}, &latest)
		r.Earlier = slices.DeleteFunc(latest.Data, func(o domain.Operation) bool { return o.Status == domain.Refused })
		return err
	},
}
