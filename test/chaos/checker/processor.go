package checker

// Line is a line of a settlement file.
type Line struct {
	ID       string `json:"id"`
	Kind     string `json:"kind"`
	Gross    int64  `json:"gross"`
	Fee      int64  `json:"fee"`
	Currency string `json:"currency"`
}

type discrepancy struct {
	ID     ID     `json:"id"`
	Kind   string `json:"kind"`
	Status string `json:"status"`
}

func (l *Ledger) importLine(line Line) {
	if _, seen := l.lines[line.ID]; seen {
		l.verdict.Violate(Once, "the settlement line %s is imported twice", line.ID)
	}
	l.lines[line.ID] = line
}

func (l *Ledger) raise(e *event) {
	d := *e.Data.Discrepancy
	if _, seen := l.discrepancies[d.ID]; seen {
		l.verdict.Violate(Once, "%s raises %s again", e, d.ID)
	}
	d.Status = "open"
	l.discrepancies[d.ID] = d
}

func (l *Ledger) resolve(e *event) {
	d := l.discrepancies[e.Data.Resolution.Discrepancy]
	if d.Status != "open" {
		l.verdict.Violate(Once, "%s closes no open discrepancy", e)
	}
	d.Status = "resolved"
	l.discrepancies[d.ID] = d
}

// Discrepancies counts those raised, by kind.
func (l *Ledger) Discrepancies() map[string]int {
	kinds := map[string]int{}
	for _, d := range l.discrepancies {
		kinds[d.Kind]++
	}
	return kinds
}

// Processor is a processor's own account of what happened.
type Processor struct {
	Name string
	// Net is what it owed in each currency before settlement fees and bank payouts.
	Net      map[string]int64
	Payments map[ID]Totals
	// Operations are those that Daybook asked for.
	Operations map[ID]Outcome
	// Lines are those of all its settlement files.
	Lines []Line
}

// Outcome is what a processor made of an operation.
type Outcome struct {
	// Status is Failed for whatever moved no money.
	Status  Status
	Effects int
}

// allows lets the ledger have an operation as failed that was carried out and undone before it heard of either: a refund
// or payout that came back, or an authorization that a void overtook. The payment's totals show that nothing is left of it.
func (o Outcome) allows(ours Operation) bool {
	undone := o.Status == Reversed || (o.Status == Succeeded && ours.Type == "authorize")
	return ours.Status == o.Status || (undone && ours.Status == Failed)
}

// JudgeProcessor compares the two sets of books: by operation, by payment, by line and in total.
func (l *Ledger) JudgeProcessor(p Processor) {
	for id, theirs := range p.Operations {
		if theirs.Effects > 1 {
			l.verdict.Violate(Once, "the processor carried out operation %s %d times", id, theirs.Effects)
		}
		if ours := l.operations[id]; ours == nil || !theirs.allows(ours.Operation) {
			l.verdict.Violate(Agreed, "operation %s is %s at the processor, and in the ledger %v", id, theirs.Status, ours)
		}
	}
	for id, ours := range l.payments {
		if theirs := p.Payments[id]; ours.processor == p.Name && ours.Totals != theirs {
			l.verdict.Violate(Agreed, "payment %s is %+v at the processor, and %+v in the ledger", id, theirs, ours.Totals)
		}
	}
	settled := l.judgeLines(p.Lines)
	for currency, net := range p.Net {
		if ours := -l.balances[holding{"processor:" + p.Name, currency}].funds(); ours != net-settled[currency] {
			l.verdict.Violate(Agreed, "the processor owes %d %s, and by the ledger %d", net-settled[currency], currency, ours)
		}
	}
}

// judgeLines returns what the files took off the processor's balance in each currency.
func (l *Ledger) judgeLines(lines []Line) map[string]int64 {
	settled := map[string]int64{}
	for _, theirs := range lines {
		if ours := l.lines[theirs.ID]; ours != theirs {
			l.verdict.Violate(Kept, "the settlement line %+v is in the log as %+v", theirs, ours)
		}
		switch theirs.Kind {
		case "payment":
			settled[theirs.Currency] += theirs.Fee
		case "bank_payout", "bank_payout_reversal":
			settled[theirs.Currency] -= theirs.Gross
		}
	}
	if len(l.lines) > len(lines) {
		l.verdict.Violate(Once, "the log has %d settlement lines, and the files had %d", len(l.lines), len(lines))
	}
	return settled
}
