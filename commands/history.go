package commands

import (
	"context"
	"slices"

	"daybook/domain"
)

// history is a payment's stream, folded.
type history struct {
	target
	payment    domain.Payment
	operations []keyedOperation
	// length is the number of events folded, and so the next one's revision.
	length domain.Revision
}

type keyedOperation struct {
	domain.Operation
	fingerprint domain.Fingerprint
}

// catchUp folds in what has been stored since. Another tenant's payment, or a
// stream that is not a payment's, reads as one that does not exist.
func (h *history) catchUp(ctx context.Context, from journal) error {
	for event, err := range from.read(ctx, h.target.payment.Subject(), h.length) {
		if err != nil {
			return err
		}
		fact, ok := event.Fact.(domain.PaymentFact)
		if !ok || event.Tenant != h.tenant {
			return nil
		}
		h.fold(event.Header, fact)
	}
	return nil
}

// fold returns the operation to which the event belongs.
func (h *history) fold(header domain.Header, fact domain.PaymentFact) *keyedOperation {
	h.payment, h.length = h.payment.Evolve(header, fact), header.Revision+1
	id := fact.Common().Operation.ID
	if domain.EventID(id) == header.ID {
		h.operations = append(h.operations, keyedOperation{fingerprint: header.Fingerprint})
		h.operations[len(h.operations)-1].ID = id
	}
	operation := h.find(id)
	operation.Operation = operation.Evolve(header, fact)
	return operation
}

func (h *history) find(id domain.OperationID) *keyedOperation {
	for i := range slices.Backward(h.operations) {
		if h.operations[i].ID == id {
			return &h.operations[i]
		}
	}
	return nil
}

// replay settles a job whose key is in this history, and reports whether it is.
func (h *history) replay(j *job) bool {
	known := h.find(j.id)
	if known == nil {
		return false
	}
	if operation := known.Operation; known.fingerprint == j.fingerprint {
		j.settle(Result{Operation: operation, Payment: h.payment, Replayed: true}, nil)
	} else {
		j.settle(Result{}, &KeyReusedError{ID: j.id, First: &operation})
	}
	return true
}

// accept folds in a round's stored events and answers its jobs. Each writer
// sees the payment as its own command left it.
func (h *history) accept(events []domain.Event, writers, round []*job) {
	for _, event := range events {
		operation := h.fold(event.Header, event.Fact.(domain.PaymentFact))
		if event.Last {
			writers[0].settle(Result{Operation: operation.Operation, Payment: h.payment}, nil)
			writers = writers[1:]
		}
	}
	for _, j := range round {
		if !j.settled {
			h.replay(j)
		}
	}
}
