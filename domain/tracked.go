package domain

import "time"

// Tracked is an operation with what its events say about calls to its processor.
type Tracked struct {
	Operation
	Fingerprint Fingerprint
	// Origin is the processor's ID for a refund that was made there.
	Origin string
	// HasToken is set if the request had a payment method, which is then in the vault.
	HasToken bool
	// CapturedBefore is what the payment had captured when the operation was accepted.
	CapturedBefore Amount
	// Attempt is the latest one.
	Attempt Attempt
	// Endpoint is the webhook endpoint that the operation created or changed.
	Endpoint EndpointID

	firstAttemptAt time.Time
	// answered is set once the latest attempt's call has ended.
	answered bool
	// inDoubt counts the attempts that may have reached the processor.
	inDoubt int
	// acknowledged is set once the processor has shown that it has the operation.
	acknowledged bool
	// undone is set once the processor has said that the money came back. Any success that it reports is older news.
	undone bool
	// tries counts the inconclusive calls that use up the budget.
	tries      int
	byOperator bool
}

func (t *Tracked) evolve(header Header, fact MoneyFact) {
	t.Operation = t.Evolve(header, fact)
	switch fact := fact.(type) {
	case *PaymentCreated:
		t.HasToken = fact.HasToken
	case *OperationAccepted:
		t.Origin, t.acknowledged = fact.Origin, fact.Origin != ""
	case *OperationAttempted:
		t.Attempt, t.answered, t.inDoubt = fact.Attempt, false, t.inDoubt+1
		if t.firstAttemptAt.IsZero() {
			t.firstAttemptAt = header.Time
		}
	}
	if endpoint := fact.Common().Endpoint; endpoint != nil {
		t.Endpoint = endpoint.ID
	}
	if evidence := fact.Common().Evidence; evidence != nil {
		t.weigh(*evidence, header.Time)
	}
}

// weigh updates what is known about the calls, and leaves the operation's status to the caller.
func (t *Tracked) weigh(evidence Evidence, now time.Time) {
	// An answer may be reported twice, and must not then speak for another attempt.
	answers := evidence.Source == FromAttempt && evidence.Attempt == t.Attempt.ID && !t.answered
	t.answered = t.answered || answers
	if evidence.Source == FromAttempt || (evidence.Source == FromRecovery && !t.sending(now)) {
		t.tries++
	}
	switch {
	case evidence.Source == FromOperator:
		t.byOperator = true
	case evidence.Verdict == NotExecuted:
		if answers {
			t.inDoubt--
		}
	case evidence.Verdict != NotFound && evidence.Verdict != Unsure:
		t.acknowledged, t.undone = true, t.undone || evidence.Verdict == Undone
	}
}

// sending reports whether some node may be about to make, or be making, the latest attempt's call.
func (t *Tracked) sending(now time.Time) bool { return !t.answered && now.Before(t.Attempt.SendBy) }

// Unsent reports an open operation that its processor has certainly never seen, so there is nothing to ask about.
func (t *Tracked) Unsent() bool { return t.Status.Open() && t.inDoubt == 0 && !t.acknowledged }

// Due reports whether it is time to ask the processor again.
func (t *Tracked) Due(now time.Time) bool {
	return t.Recovery != nil && !t.NextAttemptAt.IsZero() && !now.Before(t.NextAttemptAt)
}
