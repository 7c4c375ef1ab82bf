package domain

import (
	"cmp"
	"strings"
	"time"
)

// LineKind is what a line of a settlement file says happened.
type LineKind string

// The kinds of line. A payout is one that the tenant asked for, and a bank payout is the processor paying the tenant.
const (
	LinePayment            LineKind = "payment"
	LineRefund             LineKind = "refund"
	LineRefundReversal     LineKind = "refund_reversal"
	LineDispute            LineKind = "dispute"
	LinePayout             LineKind = "payout"
	LinePayoutReversal     LineKind = "payout_reversal"
	LineFee                LineKind = "fee"
	LineBankPayout         LineKind = "bank_payout"
	LineBankPayoutReversal LineKind = "bank_payout_reversal"
	LineConversion         LineKind = "conversion"
	LineOther              LineKind = "other"
)

// LineKinds lists every LineKind.
var LineKinds = []LineKind{
	LinePayment, LineRefund, LineRefundReversal, LineDispute, LinePayout, LinePayoutReversal,
	LineFee, LineBankPayout, LineBankPayoutReversal, LineConversion, LineOther,
}

// sign is the way in which such a line moves the tenant's money at the processor, or 0 for either.
func (k LineKind) sign() Amount {
	switch k {
	case LinePayment, LineRefundReversal, LinePayoutReversal, LineBankPayoutReversal:
		return 1
	case LineRefund, LinePayout, LineBankPayout:
		return -1
	default:
		return 0
	}
}

func (k LineKind) reverses() bool { return k != LinePayment && k.sign() > 0 }

// Banks reports money that goes between the processor and the tenant's bank.
func (k LineKind) Banks() bool { return k == LineBankPayout || k == LineBankPayoutReversal }

// settles reports whether such a line can be about such an operation. Some files
// do not tell the payouts that the tenant asked for from the processor's own.
func (k LineKind) settles(operation OperationType) bool {
	switch k {
	case LinePayment:
		return operation == OperationSale || operation == OperationCapture
	case LineRefund, LineRefundReversal:
		return operation == OperationRefund
	default:
		return operation == OperationPayout && (k == LinePayout || k == LinePayoutReversal || k.Banks())
	}
}

// Line is one movement in a settlement file. Amounts are positive when they are in the tenant's favour, except the fee.
type Line struct {
	// ID is the same in every file that has the movement.
	ID   string   `json:"id"`
	Kind LineKind `json:"kind"`
	// Label is the file's word for a kind that Daybook does not know.
	Label string `json:"label,omitzero"`
	// Operation is ours, if the file has it.
	Operation OperationID `json:"operation_id,omitzero"`
	// Reference is the processor's for the movement, and Parent for the payment that it belongs to.
	Reference string   `json:"reference,omitzero"`
	Parent    string   `json:"payment_reference,omitzero"`
	Gross     Amount   `json:"gross"`
	Fee       Amount   `json:"fee"`
	Net       Amount   `json:"net"`
	Currency  Currency `json:"currency"`
	// Original is the gross amount before the processor converted it, if it did.
	Original         Amount   `json:"original_amount,omitzero"`
	OriginalCurrency Currency `json:"original_currency,omitzero"`
	// Batch names the bank payout that carries the line's money.
	Batch       string    `json:"batch,omitzero"`
	EffectiveAt time.Time `json:"effective_at"`
}

// Storable returns the line with text that the log and the read models can take.
// A reference may be any digits, as processors' often are, but not words around a card's number.
func (l Line) Storable() Line {
	l.Label, l.Batch = StorableReason(l.Label), storableReference(l.Batch)
	l.Reference, l.Parent = storableReference(l.Reference), storableReference(l.Parent)
	l.EffectiveAt = Instant(l.EffectiveAt)
	return l
}

func storableReference(text string) string {
	if !strings.ContainsFunc(text, breaksWord) {
		return text[:min(len(text), MaxNameBytes)] // as nearly all are, so the search is spared
	} else if holdsCardData(strings.ReplaceAll(text, "\x00", "")) {
		return ""
	}
	return storable(text)
}

func breaksWord(r rune) bool {
	return r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
}

// Validate refuses a line that cannot be kept. One that merely makes no sense becomes a discrepancy.
func (l Line) Validate() error {
	if max(l.Gross, l.Fee, l.Net, l.Original) > MaxAmount || min(l.Gross, l.Fee, l.Net, l.Original) < -MaxAmount {
		return Invalid("an amount", "must be within ±%d minor units", MaxAmount)
	}
	if year := l.EffectiveAt.UTC().Year(); year < 1970 || year > 9999 {
		return Invalid("the date", "must be in the years 1970 to 9999")
	}
	if IdempotencyKey(l.ID).Validate() != nil {
		return Invalid("the ID", "%v", ErrMalformedKey)
	}
	if storableReference(l.ID) != l.ID {
		return cardData("the ID")
	}
	return nil
}

// moved is the line's amount in the currency in which it was asked for.
func (l Line) moved() (Amount, Currency) {
	if l.OriginalCurrency != "" {
		return l.Original, l.OriginalCurrency
	}
	return l.Gross, l.Currency
}

// NamesAnother reports whether two lines are about different things. A file may leave out a reference that another gives.
func (l Line) NamesAnother(earlier Line) bool {
	return conflict(l.Reference, earlier.Reference) || conflict(l.Parent, earlier.Parent) || conflict(l.Operation, earlier.Operation)
}

func conflict[T comparable](a, b T) bool {
	var unstated T
	return a != b && a != unstated && b != unstated
}

// outcome is what the line says of its operation.
func (l Line) outcome() Outcome {
	amount, currency := l.moved()
	outcome := Outcome{Verdict: Done, Amount: amount * l.Kind.sign(), Currency: currency}
	if l.Kind.reverses() {
		outcome.Verdict, outcome.Reason = Undone, "the settlement file shows that the money came back"
	}
	return outcome
}

func (l Line) side() Side {
	amount, currency := l.moved()
	return Side{string(l.Kind), amount * cmp.Or(l.Kind.sign(), 1), currency, cmp.Or(l.Reference, l.Parent, l.ID)}
}

// flaw says why the line cannot be taken at its word, or nothing.
func (l Line) flaw() string {
	switch amount, _ := l.moved(); {
	case l.Kind == LineOther:
		return "Daybook does not know lines of the type " + cmp.Or(l.Label, "that this one has")
	case l.Gross-l.Fee != l.Net:
		return "the line's gross amount less its fee is not its net amount"
	case l.Kind.sign() != 0 && (amount*l.Kind.sign() <= 0 || l.Gross*l.Kind.sign() < 0):
		return "the amount is zero, or has the wrong sign for a " + string(l.Kind)
	}
	return ""
}

// Bank holds what the processor has paid to the tenant's bank.
func (p Processor) Bank() Account { return "bank:" + Account(p) }

// Exchange is where the processor's conversions go through, one posting in each currency.
func (p Processor) Exchange() Account { return "fx:" + Account(p) }

func (p Processor) charge(fee Amount, currency Currency) []Posting {
	return move(p.Fees(), p.Account(), fee, currency)
}

// convert swaps a line's original amount for what the processor made of it.
func (p Processor) convert(l Line) []Posting {
	if l.OriginalCurrency == "" {
		return nil
	}
	return append(move(p.Exchange(), p.Account(), l.Original, l.OriginalCurrency), move(p.Account(), p.Exchange(), l.Gross, l.Currency)...)
}

// Lead is an operation that a line may name, and where to find it.
type Lead struct {
	Operation OperationID
	Reference string
	Subject   Subject
	Processor Processor
}

// Attaches reports whether the line may be about a payment or a payout.
func (l Line) Attaches() bool { return l.Kind != LineConversion && l.flaw() == "" }
