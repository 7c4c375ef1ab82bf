package sandbox

import (
	"slices"

	"daybook/commands/processor/gateway"
	"daybook/domain"
)

// Books are a copy of the sandbox's books at one moment.
type Books struct {
	// Net is what the processor owes the merchant, and so the balance of its account in the ledger.
	Net      map[domain.Currency]domain.Amount `json:"net"`
	Payments map[string]Totals                 `json:"payments"`
	Disputes map[string]gateway.Dispute        `json:"disputes"`
}

// Tally is what has become of one operation.
type Tally struct {
	Type      gateway.Type `json:"type"`
	PaymentID string       `json:"payment_id"`
	// Status is not_found while no PUT has got through.
	Status    gateway.Status `json:"status"`
	Reference string         `json:"reference"`
	// Puts includes those that a behaviour lost, but not those made while the sandbox was down.
	Puts int `json:"puts"`
	// Effects is how many times the operation was carried out.
	Effects int `json:"effects"`
}

// Books returns the books. Calls wait while they are copied.
func (s *Sandbox) Books() Books {
	s.mu.Lock()
	defer s.mu.Unlock()
	books := Books{map[domain.Currency]domain.Amount{}, make(map[string]Totals, len(s.state.payments)), map[string]gateway.Dispute{}}
	for id, p := range s.state.payments {
		books.Payments[id] = p.Totals
		books.Net[p.Currency] += p.Net()
	}
	for id, d := range s.state.disputes {
		snapshot := d.Dispute
		snapshot.Movements = slices.Clone(d.Movements)
		books.Disputes[id] = snapshot
	}
	return books
}

// Payment returns one payment's totals, which are zero if the sandbox has not heard of it.
func (s *Sandbox) Payment(id string) Totals {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p, ok := s.state.payments[id]; ok {
		return p.Totals
	}
	return Totals{}
}

// Operation returns one operation's tally, which is zero if the sandbox has not heard of it.
func (s *Sandbox) Operation(id string) Tally {
	s.mu.Lock()
	defer s.mu.Unlock()
	if o, ok := s.state.operations[id]; ok {
		return o.tally()
	}
	return Tally{}
}

// Operations returns the tally of every operation.
func (s *Sandbox) Operations() map[string]Tally {
	s.mu.Lock()
	defer s.mu.Unlock()
	tallies := make(map[string]Tally, len(s.state.operations))
	for id, o := range s.state.operations {
		tallies[id] = o.tally()
	}
	return tallies
}

func (o *operation) tally() Tally {
	return Tally{Type: o.Type, PaymentID: o.Payment, Status: o.Status, Reference: o.Reference, Puts: o.Puts, Effects: o.Effects}
}
