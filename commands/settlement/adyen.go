package settlement

import (
	"time"

	"daybook/domain"
)

var adyen = format{
	name:    Adyen,
	telling: []string{"psp_reference", "merchant_account", "net_debit_(nc)", "net_credit_(nc)"},
	required: []string{
		"merchant_account", "psp_reference", "modification_reference", "type", "creation_date", "batch_number",
		"gross_currency", "gross_debit_(gc)", "gross_credit_(gc)", "net_currency", "net_debit_(nc)", "net_credit_(nc)",
		"commission_(nc)", "markup_(nc)", "scheme_fees_(nc)", "interchange_(nc)",
	},
	read: readAdyen,
}

var adyenKinds = map[string]domain.LineKind{
	"settled": domain.LinePayment, "refunded": domain.LineRefund, "refundedreversed": domain.LineRefundReversal,
	"chargeback": domain.LineDispute, "secondchargeback": domain.LineDispute, "chargebackreversed": domain.LineDispute,
	"fee": domain.LineFee, "invoicededuction": domain.LineFee, "misccosts": domain.LineFee, "paymentcost": domain.LineFee,
	"merchantpayout": domain.LineBankPayout,
}

func readAdyen(r *row) domain.Line {
	l := domain.Line{
		Currency: r.currency("net_currency"), Parent: r.reference("psp_reference"),
		Batch: r.reference("merchant_account") + "/" + r.reference("batch_number"), EffectiveAt: r.time("creation_date", adyenZone(r)),
	}
	l.Kind, l.Label = r.kind("type", adyenKinds)
	l.Net = r.amount("net_credit_(nc)", l.Currency) - r.amount("net_debit_(nc)", l.Currency)
	for _, column := range []string{"commission_(nc)", "markup_(nc)", "scheme_fees_(nc)", "interchange_(nc)"} {
		l.Fee += r.amount(column, l.Currency)
	}
	// Without a payment, the gross currency means nothing and the modification's reference is free text.
	if l.Gross = l.Net + l.Fee; l.Parent == "" {
		return l
	}
	l.Reference, l.Operation = r.reference("modification_reference"), r.operation("modification_merchant_reference", "merchant_reference")
	if r.text(r.first("gross_credit_(gc)", "gross_debit_(gc)")) != "" {
		l.OriginalCurrency = r.currency("gross_currency")
		l.Original = r.amount("gross_credit_(gc)", l.OriginalCurrency) - r.amount("gross_debit_(gc)", l.OriginalCurrency)
	}
	if l.OriginalCurrency == l.Currency {
		l.Gross = l.Original
	}
	return l
}

func adyenZone(r *row) *time.Location {
	if r.text("timezone") == "" {
		return nil
	}
	zone, err := r.options.zone(r.text("timezone"))
	if err != nil {
		r.refuse("timezone", err)
	}
	return zone
}
