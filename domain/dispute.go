package domain

// DisputeStatus is how far a dispute has got. Money follows its movements, never its status.
type DisputeStatus string

// The statuses of a dispute. A lost one can still be won.
const (
	DisputeInquiry DisputeStatus = "inquiry"
	DisputeOpen    DisputeStatus = "open"
	DisputeWon     DisputeStatus = "won"
	DisputeLost    DisputeStatus = "lost"
	// DisputeClosed is an inquiry that came to nothing.
	DisputeClosed DisputeStatus = "closed"
)

// DisputeStatuses lists every DisputeStatus.
var DisputeStatuses = []DisputeStatus{DisputeInquiry, DisputeOpen, DisputeWon, DisputeLost, DisputeClosed}

// Movement is money that a dispute took or gave back. It is booked once for its ID.
type Movement struct {
	ID string `json:"id"`
	// Amount is negative for a withdrawal.
	Amount Amount `json:"amount"`
	// Fee is what the processor charged, or, if negative, returned.
	Fee Amount `json:"fee,omitzero"`
}

// DisputeReport is a dispute as its processor has it.
type DisputeReport struct {
	// Reference is the processor's ID for the dispute.
	Reference string        `json:"reference"`
	Status    DisputeStatus `json:"status"`
	// Currency is that of the movements.
	Currency  Currency   `json:"currency,omitzero"`
	Movements []Movement `json:"movements,omitzero"`
}

// Dispute is a dispute as the ledger has booked it.
type Dispute struct {
	ID        DisputeID     `json:"id"`
	Reference string        `json:"reference"`
	Status    DisputeStatus `json:"status"`
	Currency  Currency      `json:"currency"`
	// Withdrawn and Fees are net of what has been given back.
	Withdrawn Amount `json:"withdrawn"`
	Fees      Amount `json:"fees"`
}

// DisputeChange is what every fact about a dispute says.
type DisputeChange struct {
	Step
	Dispute Dispute `json:"dispute"`
	// Movements are the ones that this fact books.
	Movements []Movement `json:"movements,omitzero"`
	// Matches are the ones that it does not, because settlement lines have.
	Matches []MovementMatch `json:"matches,omitzero"`
}

// DisputeFact is a fact about a dispute.
type DisputeFact interface {
	MoneyFact
	Change() *DisputeChange
}

// Change implements DisputeFact.
func (c *DisputeChange) Change() *DisputeChange { return c }

type (
	// DisputeOpened is the first news of a dispute or an inquiry that has not ended.
	DisputeOpened struct{ DisputeChange }
	// DisputeUpdated is any news that is none of the other three.
	DisputeUpdated struct{ DisputeChange }
	// DisputeEndedWon gives a dispute the status won.
	DisputeEndedWon struct{ DisputeChange }
	// DisputeEndedLost gives a dispute the status lost.
	DisputeEndedLost struct{ DisputeChange }
)

// Type implements Fact.
func (*DisputeOpened) Type() EventType { return "dispute.opened" }

// Type implements Fact.
func (*DisputeUpdated) Type() EventType { return "dispute.updated" }

// Type implements Fact.
func (*DisputeEndedWon) Type() EventType { return "dispute.won" }

// Type implements Fact.
func (*DisputeEndedLost) Type() EventType { return "dispute.lost" }

func withdrawn(movements []Movement) (total Amount) {
	for _, movement := range movements {
		total -= movement.Amount
	}
	return total
}
