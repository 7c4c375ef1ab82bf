package sandbox

import (
	"fmt"
	"slices"

	"daybook/domain"
)

const (
	// maxRecords bounds memory. The sandbox forgets nothing, since an operation's ID holds for ever.
	maxRecords = 2_000_000
	// maxTurnover bounds the sum of all amounts, so that no total can overflow.
	maxTurnover = 1 << 62
)

// state is the books, and the changes to them that are not yet in the state file.
type state struct {
	payments   map[string]*payment
	operations map[string]*operation
	disputes   map[string]*dispute
	turnover   domain.Amount

	file    *stateFile
	changed change
	// broken is set once memory may be ahead of the file. Nothing is answered from then on.
	broken error
}

// change is one line of the state file: everything that one step altered, as it then stood.
type change struct {
	Payment    *payment     `json:"payment,omitzero"`
	Operations []*operation `json:"operations,omitzero"`
	Dispute    *dispute     `json:"dispute,omitzero"`
}

func openState(path string) (*state, error) {
	s := &state{payments: map[string]*payment{}, operations: map[string]*operation{}, disputes: map[string]*dispute{}}
	if path == "" {
		return s, nil
	}
	var err error
	if s.file, err = openStateFile(path, s.restore); err != nil {
		return nil, fmt.Errorf("sandbox state file %s: %w", path, err)
	}
	for _, d := range s.disputes {
		s.turnover += d.turnover()
	}
	return s, nil
}

func (s *state) restore(c change) {
	if p := c.Payment; p != nil {
		if earlier, ok := s.payments[p.ID]; ok {
			p.operations = earlier.operations
		}
		s.payments[p.ID] = p
	}
	for _, o := range c.Operations {
		if earlier, ok := s.operations[o.ID]; ok {
			*earlier = *o
		} else {
			s.add(o)
		}
	}
	if c.Dispute != nil {
		s.disputes[c.Dispute.ID] = c.Dispute
	}
}

// room fails if the books can take nothing new.
func (s *state) room() error {
	if len(s.operations)+len(s.disputes) >= maxRecords || s.turnover >= maxTurnover {
		return ErrFull
	}
	return nil
}

func (s *state) add(o *operation) {
	s.operations[o.ID] = o
	s.turnover += o.Amount
	if p, ok := s.payments[o.Payment]; ok {
		p.operations = append(p.operations, o)
	}
}

// touch has the operation and its payment written by the next commit.
func (s *state) touch(o *operation) {
	s.changed.Payment = s.payments[o.Payment]
	if !slices.Contains(s.changed.Operations, o) {
		s.changed.Operations = append(s.changed.Operations, o)
	}
}

func (s *state) commit() error {
	c := s.changed
	s.changed = change{}
	if s.file != nil && (c.Payment != nil || c.Operations != nil) {
		s.broken = s.file.append(c)
	}
	return s.broken
}

func (s *state) close() error {
	file := s.file
	s.file, s.broken = nil, errClosed
	if file == nil {
		return nil
	}
	return file.Close()
}

// find looks up a payment, operation or dispute.
func find[T any](records map[string]*T, id string) (*T, error) {
	if record, ok := records[id]; ok {
		return record, nil
	}
	return nil, fmt.Errorf("%w: %q", ErrNotFound, id)
}
