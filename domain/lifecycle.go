package domain

import "cmp"

// This file says what each turn in an operation's life does to the books. Whether
// the turn is taken is decided elsewhere.

func (h *History) operation(at Occasion, kind OperationType, amount Amount, processorReference string) Progress {
	return Progress{ID: at.ID, Type: kind, Status: Pending, Amount: amount, Currency: h.Route().Currency, ProcessorReference: processorReference}
}

// begin carries an operation out at once, or accepts it for its processor.
func (h *History) begin(operation Progress, at Occasion) []MoneyFact {
	if !h.Route().Remote {
		return []MoneyFact{h.succeed(operation, nil)}
	}
	operation = h.pending(operation, at)
	return append([]MoneyFact{h.accept(operation)}, attempt(operation, at)...)
}

// pending makes an operation due at once, so that recovery takes it up if no attempt follows.
func (h *History) pending(operation Progress, at Occasion) Progress {
	operation.Recovery = &Recovery{Processor: h.Route().Processor, TriesLeft: at.Policy.Budget, NextAttemptAt: at.Now}
	return operation
}

func (h *History) accept(operation Progress) MoneyFact {
	step := Step{Operation: operation}
	if operation.Type.paysOut() {
		step.Postings = h.reservation(operation, 1)
	}
	if operation.Type == OperationPayout {
		return &PayoutAccepted{step}
	}
	return &OperationAccepted{Step: step}
}

// reserve is where the money of an accepted refund or payout waits.
func (p Progress) reserve() Account {
	if p.Type == OperationPayout {
		return PendingPayouts
	}
	return PendingRefunds
}

// reservation moves money into the reserve, or with a sign of -1 back.
func (h *History) reservation(operation Progress, sign Amount) []Posting {
	return operation.Splits.postings(operation.reserve(), h.Route().Account, operation.Amount, -sign, operation.Currency)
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
	if route := h.Route(); route.Remote && operation.Type.paysOut() {
		step.Postings = move(operation.reserve(), route.Processor.Account(), operation.Amount, operation.Currency)
	}
	switch operation.Type {
	case OperationAuthorize:
		return h.authorized(step)
	case OperationVoid:
		return &PaymentVoided{step}
	case OperationExpire:
		return &PaymentExpired{step}
	case OperationRefund:
		return &PaymentRefunded{step}
	case OperationPayout:
		return &PayoutPaid{step}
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
		step.Postings = h.reservation(operation, -1)
		return &RefundFailed{step}
	case operation.Type == OperationPayout:
		step.Postings = h.reservation(operation, -1)
		return &PayoutFailed{step}
	default:
		return &OperationFailed{step}
	}
}

// reverse undoes a refund or a payout that had succeeded.
func (h *History) reverse(operation Progress, evidence *Evidence) MoneyFact {
	step := ended(operation, Reversed, evidence)
	step.Postings = h.effect(operation, -operation.Amount)
	if operation.Type == OperationPayout {
		return &PayoutReversed{step}
	}
	return &RefundReversed{step}
}

// effect is what the success of such an operation for this amount does to the books, all told.
// A negative amount undoes it. The operation's splits apply only to its own amount.
func (h *History) effect(operation Progress, amount Amount) []Posting {
	sign := Amount(1)
	switch {
	case operation.Type.paysOut():
		sign = -1
	case operation.Type != OperationSale && operation.Type != OperationCapture:
		return nil
	}
	if amount < 0 {
		amount, sign = -amount, -sign
	}
	if amount != operation.Amount {
		operation.Splits = nil
	}
	route := h.Route()
	return operation.Splits.postings(route.Processor.Account(), route.Account, amount, sign, operation.Currency)
}
