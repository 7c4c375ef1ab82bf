package settlement

import (
	"cmp"
	"errors"
	"time"

	"daybook/domain"
)

// The metadata that Daybook puts on Stripe's objects, as a report's columns.
const (
	stripeRefundOperation   = "refund_metadata[daybook_operation]"
	stripeTransferOperation = "transfer_metadata[daybook_operation]"
	stripePaymentOperation  = "payment_metadata[daybook_operation]"
	stripePayment           = "payment_metadata[daybook_payment]"
)

var stripe = format{
	name:    Stripe,
	telling: []string{"balance_transaction_id", "reporting_category", "available_on", "available_on_utc", "source_id"},
	required: []string{
		"balance_transaction_id",
		"reporting_category",
		"currency",
		"gross",
		"fee",
		"net",
		"created or created_utc or effective_at or effective_at_utc",
		"payment_intent_id or source_id or charge_id or payout_id or " + stripePaymentOperation + " or " + stripePayment, // not among Stripe's defaults
	},
	read: readStripe,
}

var stripeKinds = map[string]domain.LineKind{
	"charge": domain.LinePayment, "refund": domain.LineRefund, "refundfailure": domain.LineRefundReversal,
	"dispute": domain.LineDispute, "disputereversal": domain.LineDispute,
	"fee": domain.LineFee, "networkcost": domain.LineFee, "tax": domain.LineFee,
	"transfer": domain.LinePayout, "transferreversal": domain.LinePayoutReversal,
	"payout": domain.LineBankPayout, "payoutreversal": domain.LineBankPayoutReversal,
}

func readStripe(r *row) domain.Line {
	l := domain.Line{
		ID: r.reference("balance_transaction_id"), Currency: r.currency("currency"), Batch: r.reference("automatic_payout_id"),
		Operation: r.operation(stripeRefundOperation, stripeTransferOperation, stripePaymentOperation, stripePayment),
		Reference: r.reference(r.first("source_id", "refund_id", "dispute_id", "payout_id")),
		Parent:    r.reference(r.first("payment_intent_id", "charge_id")),
	}
	if l.ID == "" {
		r.refuse("balance_transaction_id", errors.New("is not an ID"))
	}
	if l.Kind, l.Label = r.kind("reporting_category", stripeKinds); l.Kind.Banks() {
		l.Batch = cmp.Or(l.Batch, l.Reference)
	}
	if column := r.first("created_utc", "effective_at_utc"); r.text(column) != "" {
		l.EffectiveAt = r.time(column, time.UTC)
	} else {
		l.EffectiveAt = r.time(r.first("effective_at", "created"), nil)
	}
	l.Gross, l.Fee, l.Net = r.stated("gross", l.Currency), r.amount("fee", l.Currency), r.stated("net", l.Currency)
	r.original(&l, "customer_facing_amount", "customer_facing_currency")
	return l
}
