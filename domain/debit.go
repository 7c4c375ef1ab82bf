package domain

import (
	"cmp"
	"time"
)

// DebitStatus is that of a transfer's or a payout's operation, or for a hold that of a payment.
type DebitStatus string

// DebitStatuses lists every DebitStatus.
var DebitStatuses = []DebitStatus{
	"pending", "requires_action", "unknown", "succeeded", "failed", "reversed",
	"authorized", "partially_captured", "captured", "voided", "expired",
}

// Debit is a transfer, a hold or a payout: money that leaves an account only if the account can bear it.
// Its first event is in the account's stream, and whatever follows is in a stream of its own.
type Debit struct {
	ID       Subject     `json:"id"`
	Status   DebitStatus `json:"status"`
	Amount   Amount      `json:"amount"`
	Currency Currency    `json:"currency"`
	// From, To and Splits are a transfer's or a hold's.
	From   Account `json:"from,omitzero"`
	To     Account `json:"to,omitzero"`
	Splits Splits  `json:"splits,omitempty"`
	// HoldTotals is shared, so never changed in place.
	*HoldTotals
	// Account, Processor, Remote and Destination are a payout's.
	Account     Account   `json:"account,omitzero"`
	Processor   Processor `json:"processor,omitzero"`
	Remote      bool      `json:"remote,omitzero"`
	Destination string    `json:"destination,omitzero"`

	Reference string    `json:"reference,omitzero"`
	Metadata  Metadata  `json:"metadata,omitempty"`
	CreatedAt time.Time `json:"created_at"`
}

// HoldTotals is what only a hold has.
type HoldTotals struct {
	Captured   Amount    `json:"captured"`
	Capturable Amount    `json:"capturable"`
	ExpiresAt  time.Time `json:"expires_at"`
}

// Exists reports whether the debit has been accepted.
func (d Debit) Exists() bool { return d.Status != "" }

// Source is the account that was debited.
func (d Debit) Source() Account { return cmp.Or(d.From, d.Account) }

// Evolve takes over what an event says of the debit. Only the first has its splits and metadata.
func (d Debit) Evolve(stated Debit) Debit {
	if !d.Exists() {
		return stated
	}
	d.Status, d.HoldTotals = stated.Status, stated.HoldTotals
	return d
}

// DebitRef holds a debit, if there is one, under the name of its kind.
type DebitRef struct {
	Transfer *Debit `json:"transfer,omitzero"`
	Hold     *Debit `json:"hold,omitzero"`
	Payout   *Debit `json:"payout,omitzero"`
}

// Ref returns the debit under the name of its kind, and nothing for one that does not exist.
func (d Debit) Ref() DebitRef {
	switch d.ID.prefix {
	case transferKind{}.prefix():
		return DebitRef{Transfer: new(d)}
	case holdKind{}.prefix():
		return DebitRef{Hold: new(d)}
	case payoutKind{}.prefix():
		return DebitRef{Payout: new(d)}
	default:
		return DebitRef{}
	}
}

// Debit returns whichever is set, or nil.
func (r DebitRef) Debit() *Debit { return cmp.Or(r.Transfer, r.Hold, r.Payout) }

// Companion turns the ID of a debit's operation into the debit's, and back. They differ,
// in the UUID's version, because only a stream's first event may share the stream's ID.
func Companion(id [16]byte) [16]byte {
	id[6] ^= 0x10
	return id
}

// restated is the debit as a later event states it.
func (d Debit) restated() DebitRef {
	d.Splits, d.Metadata = nil, nil
	return d.Ref()
}

type (
	// TransferPosted moves money between a tenant's accounts.
	TransferPosted struct{ Step }
	// HoldPlaced sets money aside.
	HoldPlaced struct{ Step }
	// HoldCaptured moves some of it on. A final capture also releases the rest.
	HoldCaptured struct{ Step }
	// HoldVoided releases what was not captured.
	HoldVoided struct{ Step }
	// HoldExpired releases what was not captured in time.
	HoldExpired struct{ Step }
	// PayoutAccepted reserves a payout's amount before its processor is asked.
	PayoutAccepted struct{ Step }
	// PayoutPaid moves money out through a processor.
	PayoutPaid struct{ Step }
	// PayoutFailed gives back what an accepted payout had reserved.
	PayoutFailed struct{ Step }
	// PayoutReversed takes back in the money of a payout that was returned.
	PayoutReversed struct{ Step }
)

// Type implements Fact.
func (*TransferPosted) Type() EventType { return "transfer.posted" }

// Type implements Fact.
func (*HoldPlaced) Type() EventType { return "hold.placed" }

// Type implements Fact.
func (*HoldCaptured) Type() EventType { return "hold.captured" }

// Type implements Fact.
func (*HoldVoided) Type() EventType { return "hold.voided" }

// Type implements Fact.
func (*HoldExpired) Type() EventType { return "hold.expired" }

// Type implements Fact.
func (*PayoutAccepted) Type() EventType { return "payout.accepted" }

// Type implements Fact.
func (*PayoutPaid) Type() EventType { return "payout.paid" }

// Type implements Fact.
func (*PayoutFailed) Type() EventType { return "payout.failed" }

// Type implements Fact.
func (*PayoutReversed) Type() EventType { return "payout.reversed" }
