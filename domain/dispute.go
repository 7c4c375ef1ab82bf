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
