package sandbox

import (
	"time"

	"daybook/commands/processor/gateway"
	"daybook/domain"
)

// Totals is the money of one payment. A payout is a payment with only PaidOut.
type Totals struct {
	Currency   domain.Currency `json:"currency"`
	Authorized domain.Amount   `json:"authorized"`
	Captured   domain.Amount   `json:"captured"`
	Released   domain.Amount   `json:"released"`
	Refunded   domain.Amount   `json:"refunded"`
	// Disputed is what disputes have withdrawn and not returned.
	Disputed domain.Amount `json:"disputed"`
	Fees     domain.Amount `json:"fees"`
	PaidOut  domain.Amount `json:"paid_out,omitzero"`
}

// Net is what the processor owes the merchant for the payment.
func (t Totals) Net() domain.Amount { return t.Captured - t.Refunded - t.Disputed - t.Fees - t.PaidOut }

func (t Totals) capturable() domain.Amount { return t.Authorized - t.Captured - t.Released }

func (t Totals) refundable() domain.Amount { return t.Captured - t.Refunded }

type payment struct {
	ID string `json:"id"`
	Totals
	// Opener is the ID of the sale, authorization or payout.
	Opener    string    `json:"opener"`
	Script    script    `json:"script,omitzero"`
	Misspelt  bool      `json:"misspelt,omitzero"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	// Unclaimed is what the processor captured by itself. The next capture is answered with it.
	Unclaimed domain.Amount `json:"unclaimed,omitzero"`

	// operations are in the order of their arrival.
	operations []*operation
}

// objection is the reason why the payment cannot take the operation now, or "".
func (p *payment) objection(o *operation) string {
	switch {
	case p.Misspelt:
		return "the sandbox has no such behaviour"
	case o.Currency != p.Currency:
		return "currency_mismatch"
	case opens(o.Type) && o.ID != p.Opener:
		return "duplicate"
	case o.Type == gateway.Capture && p.Unclaimed == 0:
		return p.objectionToCapture(o.Amount)
	case o.Type == gateway.Refund && o.Amount > p.refundable():
		return "amount_too_large"
	case o.Type == gateway.Void && p.Captured > 0 && p.Captured == p.Authorized:
		return "already_captured"
	}
	return ""
}

func (p *payment) objectionToCapture(amount domain.Amount) string {
	switch {
	case !p.ExpiresAt.IsZero() && time.Now().After(p.ExpiresAt):
		return "authorization_expired"
	case p.capturable() == 0:
		return "invalid_state"
	case amount > p.capturable():
		return "amount_too_large"
	}
	return ""
}

// apply moves the money of an operation to which there is no objection.
func (p *payment) apply(o *operation) {
	o.Effects++
	switch o.Type {
	case gateway.Sale:
		p.Authorized += o.Amount
		p.Captured += o.Amount
	case gateway.Authorize:
		p.authorize(o)
	case gateway.Capture:
		p.capture(o)
	case gateway.Void:
		o.Stated = p.capturable()
		p.Released += p.capturable()
	case gateway.Refund:
		p.Refunded += o.Amount
	case gateway.Payout:
		p.PaidOut += o.Amount
	}
}

func (p *payment) authorize(o *operation) {
	p.Authorized += o.Amount
	if life := o.Script.wait(expires); life > 0 {
		p.ExpiresAt = time.Now().Add(life).UTC()
	}
}

func (p *payment) capture(o *operation) {
	if p.Unclaimed > 0 {
		o.Stated, o.Reason, p.Unclaimed = p.Unclaimed, "already_captured", 0
	} else {
		p.Captured += o.Amount
	}
	if o.Final || p.Script.has(singleCapture) {
		p.Released += p.capturable()
	}
}

// undo brings back the money of a refund or payout that had succeeded.
func (p *payment) undo(o *operation) {
	if o.Type == gateway.Refund {
		p.Refunded -= o.Amount
	} else {
		p.PaidOut -= o.Amount
	}
}
