package settlement

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"daybook/domain"
)

var payPal = format{
	name:    PayPal,
	telling: []string{"transaction_event_code", "gross_transaction_amount", "transaction_debit_or_credit"},
	required: []string{
		"transaction_id", "transaction_event_code", "transaction_completion_date or transaction_initiation_date",
		"transaction_debit_or_credit", "gross_transaction_amount", "gross_transaction_currency", "fee_debit_or_credit", "fee_amount",
	},
	ignores: isPayPalNote,
	read:    readPayPal,
}

// payPalNotes are the types of row that hold headers, totals and counts.
var payPalNotes = []string{"RH", "FH", "SH", "SF", "SC", "RF", "RC", "FF"}

func isPayPalNote(r *row) bool { return payPalNote(r) != "" }

// payPalNote returns the type of a row that is a note, or else nothing.
func payPalNote(r *row) string {
	for _, cell := range []string{r.text("ch"), r.cells[0]} {
		if note := strings.ToUpper(cell); slices.Contains(payPalNotes, note) {
			return note
		}
	}
	return ""
}

// payPalCounts gives, for each row that counts movements, the header from which it counts.
var payPalCounts = map[string]string{"SC": "SH", "RC": "RH", "FF": "FH"}

// tally holds a PayPal file to its record counts. A count whose header is in an earlier file of the report is passed over.
type tally struct {
	movements int
	// open has the number of movements before each header that awaits its count.
	open map[string]int
	// footed is set once the file has shown that it is one with footers.
	footed bool
	// whole is set if the last row so far is FF, and agrees with the file.
	whole          bool
	lastIsMovement bool
}

func newTally() *tally { return &tally{open: map[string]int{}} }

func (t *tally) completeness(format Format) Completeness {
	if format != PayPal {
		return ""
	} else if t.whole && !t.lastIsMovement {
		return Confirmed
	}
	return Unconfirmed
}

// note takes a row that holds no movement.
func (t *tally) note(r *row) error {
	if r.format.name != PayPal || len(r.cells) == 0 {
		return nil
	}
	note := payPalNote(r)
	if note != "" {
		t.whole, t.lastIsMovement = false, false
	}
	if strings.HasSuffix(note, "H") {
		t.open[note] = t.movements
	} else if note != "" {
		t.footed = true
	}
	before, counts := t.open[payPalCounts[note]]
	if !counts {
		return nil
	}
	delete(t.open, payPalCounts[note])
	for _, cell := range r.cells {
		if stated, err := strconv.Atoi(cell); err == nil && stated != t.movements-before {
			return &Error{r.number, fmt.Sprintf("%s counts %d rows and the file has %d; download it again", note, stated, t.movements-before)}
		} else if err == nil {
			t.whole = note == "FF"
		}
	}
	return nil
}

func (t *tally) end() error {
	if _, unended := t.open["FH"]; unended && t.footed {
		return &Error{Cause: "the file is cut off before its footer FF; download it again"}
	}
	return nil
}

// checkLastRow refuses a file that ends inside a cell that was read, which may have lost digits.
// A cut in any earlier cell leaves the row too short, and is refused for that.
func (t *tally) checkLastRow(r *row, file *records) error {
	last := len(r.header) - 1
	wasRead := last != r.place("ch") && slices.Contains(slices.Collect(maps.Values(r.places)), last)
	if r.format.name != PayPal || !t.lastIsMovement || !file.inLine || !wasRead {
		return nil
	}
	return &Error{r.number, fmt.Sprintf("the file ends in the column %.60q, with no line break or footer, and may be cut off there; download it again",
		domain.StorableReason(r.header[last]))}
}

func readPayPal(r *row) domain.Line {
	l := domain.Line{
		Label: strings.ToUpper(r.text("transaction_event_code")), Currency: r.currency("gross_transaction_currency"),
		Reference: r.reference("transaction_id"), Operation: r.operation("invoice_id", "custom_field"),
		EffectiveAt: r.time(r.first("transaction_completion_date", "transaction_initiation_date"), nil),
	}
	// Other types of parent, such as a subscription, are shared by many payments.
	if parentType := r.text("paypal_reference_id_type"); parentType == "" || strings.EqualFold(parentType, "TXN") {
		l.Parent = r.reference("paypal_reference_id")
	}
	l.Gross = hundredths(r, "gross_transaction_amount", "transaction_debit_or_credit", l.Currency)
	if r.text("gross_transaction_amount") == "" {
		r.refuse("gross_transaction_amount", errNotAmount)
	}
	l.Fee = -hundredths(r, "fee_amount", "fee_debit_or_credit", l.Currency)
	if l.Fee != 0 && r.text("fee_currency") != "" && r.currency("fee_currency") != l.Currency {
		r.refuse("fee_currency", errors.New("is not the currency of the gross amount"))
	}
	l.Net, l.Kind = l.Gross-l.Fee, payPalKind(l.Label, l.Gross > 0)
	return l
}

// hundredths reads an amount that is in hundredths whatever its currency, and is positive for a credit.
func hundredths(r *row, column, direction string, currency domain.Currency) domain.Amount {
	digits := "00" + r.text(column)
	amount, err := minorUnits(digits[:len(digits)-2], digits[len(digits)-2:], currency)
	if err != nil {
		r.refuse(column, errors.New("is not a whole number of hundredths that "+string(currency)+" can have"))
	}
	switch way := strings.ToUpper(r.text(direction)); {
	case way == "DR":
		return -amount
	case way != "CR" && amount != 0:
		r.refuse(direction, errors.New("is neither CR nor DR"))
	}
	return amount
}

func payPalKind(code string, credit bool) domain.LineKind {
	switch group := code[:min(len(code), 3)]; {
	case group == "T00" && credit:
		return domain.LinePayment
	case group == "T00":
		return domain.LinePayout
	case group == "T01":
		return domain.LineFee
	case group == "T02":
		return domain.LineConversion
	case group == "T04" && credit:
		return domain.LineBankPayoutReversal
	case group == "T04":
		return domain.LineBankPayout
	case code == "T1107":
		return domain.LineRefund
	case code == "T1106" || code == "T1201" || code == "T1202":
		return domain.LineDispute
	}
	return domain.LineOther
}
