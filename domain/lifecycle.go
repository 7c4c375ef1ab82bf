package domain

import "cmp"

// This file says what each turn in an operation's life does to the books. Whether
// the turn is taken is decided elsewhere.

func (h *History) operation(at Occasion, kind OperationType, amount Amount, processorReference string) Progress {
	return Progress{ID: at.ID, Type: kind, Status: Pending, Amount: amount, Currency: h.Payment.Currency, ProcessorReference: processorReference}
}

// begin carries an operation out at once, or accepts it for its processor.
func (h *History) begin(operation Progress, at Occasion) []MoneyFact {
	if !h.Payment.Remote {
		return []MoneyFact{h.succeed(operation, nil)}
	}
	operation = h.pending(operation, at)
	return append([]MoneyFact{h.accept(operation)}, attempt(operation, at)...)
}

// pending makes an operation due at once, so that recovery takes it up if no attempt follows.
func (h *History) pending(operation Progress, at Occasion) Progress {
	operation.Recovery = &Recovery{Processor: h.Payment.Processor, TriesLeft: at.Policy.Budget, NextAttemptAt: at.Now}
	return operation
}

func (h *History) accept(operation Progress) *OperationAccepted {
	accepted := &OperationAccepted{Step: Step{Operation: operation}}
	if operation.Type == OperationRefund {
		accepted.Postings = move(h.Payment.Account, PendingRefunds, operation.Amount, operation.Currency)
	}
	return accepted
}

// attempt returns nothing unless the node has offered to make the call.
func attempt(operation Progress, at Occasion) []MoneyFact {
	if at.Attempt == (AttemptID{}) {
		return nil
	}
	operation = operation.with(func(r *Recovery) {
		r.Attempts, r.NextAttemptAt = r.Attempts+1, Instant(at.Now.Add(min(firstLook, at.Policy.CallTimeout)))
	})
	return []MoneyFact{&OperationAttempted{Step{Operation: operation}, Attempt{at.Attempt, Instant(at.Now.Add(at.Policy.CallTimeout))}}}
}

// ended gives an operation a final status, and takes it off recovery's hands.
func ended(operation Progress, status OperationStatus, evidence *Evidence) Step {
	operation = operation.with(func(r *Recovery) { *r = Recovery{Processor: r.Processor, Attempts: r.Attempts} })
	operation.Status = status
	if evidence != nil {
		operation.ProcessorReference = cmp.Or(evidence.Reference, operation.ProcessorReference)
		if status != Succeeded {
			operation.Failure = evidence.Reason
		}
	}
	return Step{Operation: operation, Evidence: evidence}
}

func (h *History) succeed(operation Progress, evidence *Evidence) MoneyFact {
	step := ended(operation, Succeeded, evidence)
	step.Postings = h.effect(operation, operation.Amount)
	switch operation.Type {
	case OperationAuthorize:
		return h.authorized(step)
	case OperationVoid:
		return &PaymentVoided{step}
	case OperationExpire:
		return &PaymentExpired{step}
	case OperationRefund:
		if h.Payment.Remote {
			step.Postings = move(PendingRefunds, h.Payment.Processor.Account(), operation.Amount, operation.Currency)
		}
		return &PaymentRefunded{step}
	default:
		return &PaymentCaptured{step}
	}
}

func (h *History) authorized(step Step) *PaymentAuthorized {
	fact := &PaymentAuthorized{Step: step, ExpiresAt: h.Payment.ExpiresAt}
	if evidence := step.Evidence; evidence != nil {
		fact.CapturesOnce = evidence.CapturesOnce
		if evidence.ExpiresAt.After(h.Payment.CreatedAt) && evidence.ExpiresAt.Before(fact.ExpiresAt) {
			fact.ExpiresAt = Instant(evidence.ExpiresAt)
		}
	}
	return fact
}

func (h *History) fail(operation Progress, evidence *Evidence) MoneyFact {
	step := ended(operation, Failed, evidence)
	switch {
	case operation.Type.Opens():
		return &PaymentDeclined{step}
	case operation.Type == OperationRefund:
		step.Postings = move(PendingRefunds, h.Payment.Account, operation.Amount, operation.Currency)
		return &RefundFailed{step}
	default:
		return &OperationFailed{step}
	}
}

// reverse undoes a refund that had succeeded.
func (h *History) reverse(operation Progress, evidence *Evidence) MoneyFact {
	step := ended(operation, Reversed, evidence)
	step.Postings = h.effect(operation, -operation.Amount)
	return &RefundReversed{step}
}

// effect is what the success of such an operation for this amount does to the books, all told.
func (h *History) effect(operation Progress, amount Amount) []Posting {
	processor, account := h.Payment.Processor.Account(), h.Payment.Account
	switch operation.Type {
	case OperationSale, OperationCapture:
		return move(processor, account, amount, operation.Currency)
	case OperationRefund:
		return move(account, processor, amount, operation.Currency)
	default:
		return nil
	}
}
