package sandbox

import (
	"errors"
	"slices"
	"time"

	"daybook/domain"
)

// disputeFee goes with the dispute that the behaviour opens.
const disputeFee domain.Amount = 1500

// appointment is a behaviour that comes some time after the answer. It is kept with the books.
type appointment struct {
	Does behaviour `json:"does"`
	At   time.Time `json:"at"`
}

// plan makes an appointment for each of the behaviours that the operation's script times.
func (s *Sandbox) plan(o *operation, behaviours ...behaviour) {
	for _, does := range behaviours {
		if wait := o.Script.wait(does); wait > 0 {
			due := appointment{does, time.Now().Add(wait)}
			o.Due = append(o.Due, due)
			s.await(o, due)
		}
	}
}

// resume takes up the appointments that an earlier run left.
func (s *Sandbox) resume() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, o := range s.state.operations {
		for _, due := range o.Due {
			s.await(o, due)
		}
	}
}

func (s *Sandbox) await(o *operation, due appointment) {
	time.AfterFunc(time.Until(due.At), func() {
		err := s.update(func() error {
			s.keep(o, due.Does)
			return nil
		})
		if err != nil && !errors.Is(err, errClosed) {
			s.log.Error("sandbox cannot keep its books", "error", err)
		}
	})
}

// keep ends an appointment, even if a control has got there first.
func (s *Sandbox) keep(o *operation, does behaviour) {
	o.Due = slices.DeleteFunc(o.Due, func(due appointment) bool { return due.Does == does })
	s.state.touch(o)
	if err := s.perform(o, does); err != nil {
		s.log.Info("sandbox left out a late behaviour", "operation", o.ID, "error", err)
	}
}

func (s *Sandbox) perform(o *operation, does behaviour) error {
	switch does {
	case pending:
		return s.decide(o, s.conclude)
	case failsLate:
		return s.reverse(o)
	case amountChangesLate:
		return s.restate(o, anotherAmount(o.Amount), "")
	case disputed:
		_, err := s.openDispute(s.state.payments[o.Payment], DisputeTerms{Amount: o.Amount, Fee: disputeFee})
		return err
	default:
		return nil
	}
}
