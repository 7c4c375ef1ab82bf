package domain

import (
	"cmp"
	"errors"
)

// maxLines bounds the lines in one stream. It allows for each operation to settle and to come back.
const maxLines = 2 * MaxOperations

// The reasons for which a line is not stored as it was asked to be.
var (
	// ErrOutsideRefund asks for AdoptRefund first, since a refund's first event must have the refund's own ID.
	ErrOutsideRefund = errors.New("the line is a refund that was made at the processor")
	// ErrStandsAlone means that the line cannot join this history, and needs a stream of its own.
	ErrStandsAlone = errors.New("the line does not belong to this payment or payout")
)

// ErrImporting refuses a file while another of its processor's is being imported.
var ErrImporting = errors.New("another file of this processor is being imported")

// LineResult is what became of a line.
type LineResult string

// The results of a line.
const (
	// LineMatched agrees with an operation or a dispute.
	LineMatched LineResult = "matched"
	// LineBooked needs neither: a fee, a bank payout or a conversion.
	LineBooked LineResult = "booked"
	// LineDiscrepant is for a person to judge.
	LineDiscrepant LineResult = "discrepant"
)

// LineResults lists every LineResult.
var LineResults = []LineResult{LineMatched, LineBooked, LineDiscrepant}

// ImportedLine is a line as the ledger keeps it.
type ImportedLine struct {
	Line
	Processor Processor  `json:"processor"`
	Result    LineResult `json:"result"`
	// Movement is the dispute's movement that the line settles.
	Movement string `json:"movement_id,omitzero"`
}

type (
	// LineImported keeps a line, once. Its operation's target is the operation that it settles.
	LineImported struct {
		Step
		Line ImportedLine `json:"line"`
	}
	// LineAssigned gives a line what did not exist when it was imported: its bank payout, or what it is about.
	LineAssigned struct {
		Step
		Of   OperationID  `json:"line_operation_id"`
		Line ImportedLine `json:"line"`
		// Found is set if the line has found its operation or dispute, in the event's subject.
		Found   bool        `json:"found,omitzero"`
		Settles OperationID `json:"settles,omitzero"`
	}
)

// Type implements Fact.
func (*LineImported) Type() EventType { return "settlement.line_imported" }

// Type implements Fact.
func (*LineAssigned) Type() EventType { return "settlement.line_assigned" }

// AboutLine reports a fact that leaves its payment as it is, revision and all. What follows from a line has facts of its own.
func AboutLine(fact Fact) bool {
	switch fact.(type) {
	case *LineImported, *LineAssigned:
		return true
	default:
		return false
	}
}

// Settle brings one line of a processor's file. Its key is the line's ID.
type Settle struct {
	Processor Processor
	Line      Line

	// Alone is set if the line is about no payment or payout, and so starts a stream.
	Alone bool
	// Adopted is set once ErrOutsideRefund has been acted on.
	Adopted bool
	// Earlier is the line that was imported under this one's ID with other figures or references.
	Earlier *ImportedLine
	// Like is a line of an earlier file that this one MayRepeat. Such a line stands alone.
	Like *Line
}

// Key is the line's identity. A line that restates an earlier one has a key for what it says.
func (c Settle) Key() IdempotencyKey {
	if c.Earlier == nil {
		return IdempotencyKey(c.Line.ID)
	}
	said := c.fields(fields{c.Line.ID})
	if l := c.Line; l.NamesAnother(c.Earlier.Line) {
		said = said.text("reference", l.Reference).text("payment_reference", l.Parent).text("operation", l.Operation.String())
	}
	return IdempotencyKey(EventID(deriveID(said...)).String())
}

// Scope implements Keyed.
func (c Settle) Scope() Scope { return "settlement.line:" + Scope(c.Processor) }

// Validate implements Keyed.
func (c Settle) Validate() error { return c.Line.Validate() }

// fields leaves out whatever depends on the report or the columns that were downloaded.
func (c Settle) fields(f fields) fields {
	l := c.Line
	return f.text("kind", string(l.Kind)).text("currency", string(l.Currency)).
		number("gross", int64(l.Gross)).number("fee", int64(l.Fee)).number("net", int64(l.Net))
}

func (c Settle) decide(h *History, at Occasion) ([]MoneyFact, error) {
	fact := &LineImported{Line: ImportedLine{Line: c.Line, Processor: c.Processor, Result: LineMatched}}
	fact.Operation = Progress{ID: at.ID, Type: OperationSettlement, Status: Succeeded, Amount: max(c.Line.Gross, -c.Line.Gross), Currency: c.Line.Currency}
	fact.EffectiveAt = c.Line.EffectiveAt

	var (
		following []MoneyFact
		err       error
	)
	switch {
	case c.Alone:
		following = c.alone(fact)
	case h.Route().Processor != c.Processor || len(h.lines) >= maxLines || c.Line.flaw() != "":
		err = ErrStandsAlone
	case c.Line.Kind == LineFee:
		following, err = h.settleFee(fact)
	case c.Line.Kind == LineDispute && h.Payment.Exists():
		following, err = h.settleDispute(fact, c.Line.Fee, at)
	default:
		following, err = h.settleOperation(fact, c.Adopted, at)
	}
	if err != nil {
		return nil, err
	}
	for _, consequence := range following {
		consequence.Common().EffectiveAt = c.Line.EffectiveAt
	}
	return append([]MoneyFact{fact}, following...), nil
}

// alone books a line that needs no operation, and flags any other.
func (c Settle) alone(fact *LineImported) []MoneyFact {
	l, p := c.Line, c.Processor
	d := Discrepancy{ID: deriveID(string(fact.Operation.ID[:]), "discrepancy"), Processor: p, AtProcessor: l.side()}
	net := Side{string(l.Kind), l.Net, l.Currency, l.ID}
	switch {
	case c.Earlier != nil:
		d.Kind, d.Detail = AmountDiffers, "an earlier file has this line with another type, amount, fee or currency"
		d.InLedger, d.AtProcessor = Side{string(c.Earlier.Kind), c.Earlier.Net, c.Earlier.Currency, l.ID}, net
		if l.NamesAnother(c.Earlier.Line) {
			d.Detail = "an earlier line has the ID " + l.ID + " and another reference; an ID must never be used again"
			d.InLedger.Reference, d.AtProcessor.Reference = c.Earlier.side().Reference, l.side().Reference
		}
		fact.Line.Batch = "" // its payout has counted the line already
	case l.flaw() != "":
		d.Kind, d.Detail, d.AtProcessor = UnexplainedLine, l.flaw(), net
		d.Proposed = move(p.Account(), MainAccount, l.Net, l.Currency)
	case c.Like != nil:
		d.Kind, d.Detail = SettledTwice, "an earlier file has such a line with another time, batch or ID; if this is a second "+string(l.Kind)+", post it"
		d.InLedger, d.AtProcessor, d.Proposed = Side{string(l.Kind), l.Net, l.Currency, c.Like.ID}, net, p.book(l)
	case p.counterpart(l.Kind) != "":
		fact.Line.Result, fact.Postings = LineBooked, p.book(l)
		return nil
	default:
		amount, currency := l.moved()
		fact.Postings = append(p.convert(l), p.charge(l.Fee, l.Currency)...)
		d.Kind, d.Detail = MissingInLedger, "the ledger has nothing that this "+string(l.Kind)+" could belong to"
		d.Proposed = move(p.Account(), MainAccount, amount, currency)
	}
	fact.Line.Result = LineDiscrepant
	return []MoneyFact{&DiscrepancyRaised{Discrepancy: d}}
}

// book posts the whole of a line that has no operation.
func (p Processor) book(l Line) []Posting {
	gross := move(p.Account(), cmp.Or(p.counterpart(l.Kind), MainAccount), l.Gross, l.Currency)
	if l.Kind == LineConversion && l.OriginalCurrency != "" {
		gross = p.convert(l)
	}
	return append(gross, p.charge(l.Fee, l.Currency)...)
}

// counterpart is the account against which such a line is booked with no operation, if there is one.
func (p Processor) counterpart(kind LineKind) Account {
	switch {
	case kind == LineFee:
		return p.Fees()
	case kind == LineConversion:
		return p.Exchange()
	case kind.Banks():
		return p.Bank()
	}
	return ""
}
