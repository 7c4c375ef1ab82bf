package settlement

import (
	"slices"
	"strings"

	"daybook/domain"
)

// Format names a kind of file.
type Format string

// The formats.
const (
	Stripe Format = "stripe"
	Adyen  Format = "adyen"
	PayPal Format = "paypal"
	Plain  Format = "plain"
)

// format says how to know and read a kind of file. Columns are found by their bare names.
type format struct {
	name Format
	// telling columns show the format if a header has two of them.
	telling []string
	// required lists the columns that the header must have. Of "a or b" either will do.
	required []string
	// optional lists the columns that people type themselves, and so may misspell.
	optional []string
	// ignores, if set, reports rows that hold no movement.
	ignores func(*row) bool
	read    func(*row) domain.Line
}

// formats has the plain one last, because the others have some of its columns.
var formats = []*format{&stripe, &adyen, &payPal, &plain}

func (f *format) recognizes(has func(string) bool) bool {
	first := slices.IndexFunc(f.telling, has)
	return first >= 0 && slices.ContainsFunc(f.telling[first+1:], has)
}

func (f *format) checkColumns(has func(string) bool, line int) error {
	for _, group := range f.required {
		if !slices.ContainsFunc(strings.Split(group, " or "), has) {
			return &Error{line, "the header of this " + string(f.name) + " file lacks the column " + group +
				"; add it, or download the report again with it"}
		}
	}
	return nil
}

var plain = format{
	name:     Plain,
	telling:  []string{"type", "gross", "currency", "date"},
	required: []string{"type", "gross", "currency", "date"},
	optional: []string{"id", "operation_id", "reference", "payment_reference", "fee", "net", "original_amount", "original_currency", "batch"},
	read:     readPlain,
}

var plainKinds = func() map[string]domain.LineKind {
	kinds := map[string]domain.LineKind{"sale": domain.LinePayment, "capture": domain.LinePayment, "chargeback": domain.LineDispute}
	for _, kind := range domain.LineKinds {
		kinds[bare(string(kind))] = kind
	}
	return kinds
}()

func readPlain(r *row) domain.Line {
	l := domain.Line{
		ID: r.reference("id"), Operation: r.operation("operation_id"), Reference: r.reference("reference"), Parent: r.reference("payment_reference"),
		Currency: r.currency("currency"), Batch: r.reference("batch"), EffectiveAt: r.time("date", nil),
	}
	l.Kind, l.Label = r.kind("type", plainKinds)
	l.Gross, l.Fee = r.stated("gross", l.Currency), r.amount("fee", l.Currency)
	if l.Net = l.Gross - l.Fee; r.text("net") != "" {
		l.Net = r.amount("net", l.Currency)
	}
	r.original(&l, "original_amount", "original_currency")
	return l
}

// original reads the amount before conversion, if there is one, and gives it the sign of the gross amount.
func (r *row) original(l *domain.Line, amount, currency string) {
	if r.text(amount) == "" {
		return
	}
	l.OriginalCurrency = r.currency(currency)
	if l.Original = r.amount(amount, l.OriginalCurrency); (l.Original < 0) != (l.Gross < 0) {
		l.Original = -l.Original
	}
}
