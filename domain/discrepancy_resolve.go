package domain

import "slices"

// DiscrepancyStatus says whether a discrepancy still needs a person.
type DiscrepancyStatus string

// The statuses of a discrepancy.
const (
	DiscrepancyOpen   DiscrepancyStatus = "open"
	DiscrepancyClosed DiscrepancyStatus = "resolved"
)

// Resolution is how a discrepancy was closed.
type Resolution struct {
	Discrepancy DiscrepancyID `json:"discrepancy_id"`
	Reason      string        `json:"reason"`
	// Operation is a person's resolution, or the import of the line that explains it.
	Operation OperationID `json:"operation_id"`
}

// DiscrepancyResolved closes a discrepancy, once.
type DiscrepancyResolved struct {
	Step
	Resolution Resolution `json:"resolution"`
}

// Type implements Fact.
func (*DiscrepancyResolved) Type() EventType { return "discrepancy.resolved" }

// ResolveDiscrepancy closes a discrepancy on a named person's word.
type ResolveDiscrepancy struct {
	Reason   string    `json:"reason"`
	Postings []Posting `json:"postings,omitzero"`

	Discrepancy DiscrepancyID `json:"-"`
}

func (c ResolveDiscrepancy) adjustment() Adjust {
	return Adjust{Postings: c.Postings, Reason: c.Reason}
}

// Scope implements Keyed.
func (ResolveDiscrepancy) Scope() Scope { return ScopeDiscrepancy }

// Accounts implements Naming.
func (c ResolveDiscrepancy) Accounts() []NamedAccount { return c.adjustment().Accounts() }

// Validate implements Keyed.
func (c ResolveDiscrepancy) Validate() error {
	if len(c.Postings) == 0 {
		return validateReason(c.Reason)
	}
	return c.adjustment().Validate()
}

func (c ResolveDiscrepancy) fields(f fields) fields {
	return c.adjustment().fields(f.text("discrepancy", string(c.Discrepancy[:])))
}

func (c ResolveDiscrepancy) decide(h *History, at Occasion) ([]MoneyFact, error) {
	adjusted, err := c.adjustment().decide(h, at)
	if err != nil {
		return nil, err
	}
	step := *adjusted[0].Common()
	step.Operation.Type = OperationDiscrepancy
	if !slices.ContainsFunc(h.open, func(d Discrepancy) bool { return d.ID == c.Discrepancy }) {
		return refuse(step.Operation, InvalidState, "the discrepancy is already resolved")
	}
	return []MoneyFact{&DiscrepancyResolved{step, Resolution{c.Discrepancy, c.Reason, at.ID}}}, nil
}

// explain closes what a line clears up about its operation. Any line ends the wait for one. One that
// agrees with the ledger outranks the processor's answers, but not what another line has said.
func (h *History) explain(fact *LineImported, agrees bool) (facts []MoneyFact) {
	id, back := fact.Operation.Target, fact.Line.Kind.reverses()
	unopposed := agrees && !h.settled(id, !back)
	for _, d := range h.open {
		var explained bool
		switch d.Kind {
		case OverdueAtProcessor:
			explained = true
		case AmountDiffers, CurrencyDiffers:
			explained = unopposed
		case StatusDiffers:
			explained = agrees
		default:
		}
		if explained && d.Operation == id {
			facts = append(facts, &DiscrepancyResolved{Resolution: Resolution{d.ID, "explained by the settlement line " + fact.Line.ID, fact.Operation.ID}})
		}
	}
	return facts[:min(len(facts), maxExplained)]
}

// maxExplained keeps a line's facts within one append.
const maxExplained = 50
