package sandbox

import (
	"cmp"
	"fmt"
	"slices"

	"daybook/commands/processor/gateway"
	"daybook/domain"
)

const maxMovements = 100

// DisputeTerms are how a dispute begins.
type DisputeTerms struct {
	// Status is open unless stated. An inquiry withdraws nothing.
	Status domain.DisputeStatus `json:"status"`
	// Amount is, unless stated, what is not refunded, or else all that was captured. It may exceed either.
	Amount domain.Amount `json:"amount"`
	Fee    domain.Amount `json:"fee"`
}

type dispute struct {
	ID string `json:"id"`
	gateway.Dispute
	Amount  domain.Amount `json:"amount"`
	Version int           `json:"version"`
	// Settled counts the movements that are in a settlement file.
	Settled int `json:"settled,omitzero"`
}

// OpenDispute disputes a payment, sends a webhook, and returns the dispute's ID.
func (s *Sandbox) OpenDispute(paymentID string, terms DisputeTerms) (id string, err error) {
	err = s.updatePayment(paymentID, func(p *payment) (err error) {
		id, err = s.openDispute(p, terms)
		return err
	})
	return id, err
}

// MoveDispute gives a dispute any status, charges the fee (or returns a negative one), and sends
// a webhook. The disputed amount is out of the merchant's balance while the status is open or lost.
func (s *Sandbox) MoveDispute(id string, status domain.DisputeStatus, fee domain.Amount) error {
	return s.update(func() error {
		d, err := find(s.state.disputes, id)
		if err != nil {
			return err
		}
		return s.moveDispute(d, status, fee)
	})
}

func (s *Sandbox) openDispute(p *payment, terms DisputeTerms) (string, error) {
	if p.Captured == 0 {
		return "", fmt.Errorf("%w: nothing is captured", ErrState)
	}
	d := &dispute{ID: newID("dp_"), Amount: cmp.Or(terms.Amount, p.refundable(), p.Captured)}
	d.PaymentID, d.Currency = p.ID, p.Currency
	if err := checkAmount(d.Amount); err != nil {
		return "", err
	}
	if err := s.moveDispute(d, cmp.Or(terms.Status, domain.DisputeOpen), terms.Fee); err != nil {
		return "", err
	}
	return d.ID, nil
}

func (s *Sandbox) moveDispute(d *dispute, status domain.DisputeStatus, fee domain.Amount) error {
	if err := cmp.Or(d.check(status, fee), s.state.room()); err != nil {
		return err
	}
	p, before := s.state.payments[d.PaymentID], d.turnover()
	p.Disputed -= d.move(status, fee)
	p.Fees += fee
	s.state.turnover += d.turnover() - before
	s.state.disputes[d.ID] = d
	s.state.changed.Payment, s.state.changed.Dispute = p, d
	s.courier.post(p.Script.copies(d.message()))
	return nil
}

func (d *dispute) check(status domain.DisputeStatus, fee domain.Amount) error {
	switch {
	case !slices.Contains(domain.DisputeStatuses, status):
		return fmt.Errorf("%w: status must be one of %v", ErrInvalid, domain.DisputeStatuses)
	case fee < -domain.MaxAmount || fee > domain.MaxAmount:
		return fmt.Errorf("%w: fee is out of range", ErrInvalid)
	case len(d.Movements) == maxMovements:
		return fmt.Errorf("%w: the dispute has %d movements", ErrState, maxMovements)
	}
	return nil
}

// move returns what the merchant gets back, which is negative for a withdrawal.
func (d *dispute) move(status domain.DisputeStatus, fee domain.Amount) domain.Amount {
	before := d.withdrawn()
	d.Status = status
	d.Version++
	returned := before - d.withdrawn()
	if returned != 0 || fee != 0 {
		d.Movements = append(d.Movements, gateway.Movement{ID: newID("mv_"), Amount: returned, Fee: fee})
	}
	return returned
}

func (d *dispute) withdrawn() domain.Amount {
	if d.Status == domain.DisputeOpen || d.Status == domain.DisputeLost {
		return d.Amount
	}
	return 0
}

func (d *dispute) turnover() (sum domain.Amount) {
	for _, m := range d.Movements {
		sum += max(m.Amount, -m.Amount) + max(m.Fee, -m.Fee)
	}
	return sum
}

func (s *Sandbox) getDispute(id string) (answer gateway.Dispute, err error) {
	err = s.update(func() error {
		d, err := find(s.state.disputes, id)
		if err == nil {
			answer = d.Dispute // its movements are only ever appended to
		}
		return err
	})
	return answer, err
}
