package domain

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// expect works a fact out again from its operation, with the code that decides. It returns
// nil if no such fact can be decided here, and false for a kind of fact that has no rule.
func (h *History) expect(header Header, fact MoneyFact) (want MoneyFact, ruled bool) {
	step := fact.Common()
	operation, at := step.Operation, Occasion{ID: step.Operation.ID, Now: header.Time}
	if misplaced(header, fact) {
		return nil, true
	}
	switch fact := fact.(type) {
	case *OperationAccepted, *PayoutAccepted:
		operation.Status = Pending
		return h.accept(operation), true
	case *PaymentAuthorized, *PaymentCaptured, *PaymentVoided, *PaymentExpired, *PaymentRefunded, *PayoutPaid:
		return h.succeed(operation, nil), true
	case *PaymentDeclined, *RefundFailed, *PayoutFailed:
		return h.fail(operation, nil), true
	case *RefundReversed, *PayoutReversed:
		return h.reverse(operation, nil), true
	case *OperationFailed:
		return &OperationFailed{ended(operation, Failed, nil)}, true
	case *OperationRefused:
		return refusal(operation, operation.Refusal.Code, ""), true
	case *PaymentCreated, *OperationAttempted, *OperationUnknown, *OperationNeedsOperator:
		if !operation.Status.Open() {
			return nil, true
		}
		return restate(fact, nil), true
	case *OperationObserved, *OperationRecorded, *DiscrepancyRaised, *AccountOpened, *AccountChanged:
		return restate(fact, nil), true
	case *TransferPosted:
		return restate(fact, h.Debit.Splits.postings(h.Debit.From, h.Debit.To, operation.Amount, 1, operation.Currency)), true
	case *HoldPlaced:
		return h.expectHold(fact), true
	case *HoldCaptured:
		return h.redecideHold(CaptureHold{Amount: operation.Amount, Final: operation.Final, Splits: operation.Splits}, at), true
	case *HoldVoided:
		return h.redecideHold(VoidHold{}, at), true
	case *HoldExpired:
		return h.redecideHold(Expire{}, at), true
	case DisputeFact:
		change := fact.Change()
		return restate(fact, h.disputeChange(Dispute{}, DisputeReport{}, change.Dispute.Currency, change.Movements).Postings), true
	default:
		return nil, false
	}
}

// confine limits the postings of a fact that has no rule. Only a person's own command, which is listed
// among the manual actions, may name any account. A line stays within its processor's, and the rest post nothing.
func confine(header Header, fact MoneyFact) error {
	step := fact.Common()
	var allowed []Account
	switch fact := fact.(type) {
	case *AdjustmentPosted, *DiscrepancyResolved:
		if kind := step.Operation.Type; EventID(step.Operation.ID) == header.ID && (kind == OperationAdjustment || kind == OperationDiscrepancy) {
			return nil
		}
	case *LineImported:
		p := fact.Line.Processor
		allowed = []Account{p.Account(), p.Fees(), p.Bank(), p.Exchange()}
	case *LineAssigned:
		if p := fact.Line.Processor; fact.Found && slices.Equal(step.Postings, p.charge(-fact.Line.Fee, fact.Line.Currency)) {
			return nil // it takes back its own fee, which a dispute has booked again
		}
	}
	for _, posting := range step.Postings {
		if !slices.Contains(allowed, posting.Debit) || !slices.Contains(allowed, posting.Credit) {
			return fmt.Errorf("the posting %v is not for such an event to make", posting)
		}
	}
	return nil
}

// misplaced reports a debit that begins outside its account's stream, where nothing guards it, or a hold that goes on inside it.
func misplaced(header Header, fact MoneyFact) bool {
	switch fact.(type) {
	case *TransferPosted, *HoldPlaced, *PayoutAccepted, *PayoutPaid:
		return EventID(fact.Common().Operation.ID) == header.ID && !header.Subject.IsAccount()
	case *HoldCaptured, *HoldVoided, *HoldExpired:
		return header.Subject.IsAccount()
	default:
		return false
	}
}

// restate returns a fact of the same type and operation, with these postings.
func restate(fact MoneyFact, postings []Posting) MoneyFact {
	want := blankFacts[fact.Type()]().(MoneyFact)
	*want.Common() = Step{Operation: fact.Common().Operation, Postings: postings}
	return want
}

func (h *History) expectHold(fact *HoldPlaced) MoneyFact {
	hold := h.Debit
	if hold.HoldTotals == nil || hold.Captured != 0 || hold.Capturable != hold.Amount {
		return nil
	}
	return restate(fact, move(hold.From, hold.From.Held(), hold.Amount, hold.Currency))
}

func (h *History) redecideHold(command Command, at Occasion) MoneyFact {
	if h.Debit.HoldTotals == nil {
		return nil
	}
	if facts, err := command.decide(h, at); err == nil && len(facts) == 1 {
		return facts[0]
	}
	return nil
}

// agree holds a stored fact against the one that the rules give.
func agree(fact, want MoneyFact) error {
	if want == nil {
		return errors.New("nothing before it allows such an event")
	}
	got, due := fact.Common(), want.Common()
	switch {
	case fact.Type() != want.Type() || got.Operation.Status != due.Operation.Status:
		return fmt.Errorf("the rules give %s with the status %s %s", want.Type(), due.Operation.Status, due.Operation.Refusal.Message)
	case !slices.Equal(got.Postings, due.Postings):
		return fmt.Errorf("its postings are %v and should be %v", got.Postings, due.Postings)
	case due.Hold != nil && !sameTotals(got.Hold, due.Hold):
		return errors.New("it misstates the hold's totals")
	}
	return nil
}

func sameTotals(got, due *Debit) bool {
	return got != nil && got.HoldTotals != nil && got.Status == due.Status &&
		got.Captured == due.Captured && got.Capturable == due.Capturable && got.ExpiresAt.Equal(due.ExpiresAt)
}

// admit checks that a payment had room for an operation that was not refused.
func (h *History) admit(header Header, fact MoneyFact) error {
	p, operation := &h.Payment, &fact.Common().Operation
	if !header.Subject.IsPayment() || operation.ID == (OperationID{}) || operation.Status == Refused {
		return nil
	}
	switch kind := operation.Type; {
	case operation.Currency != p.Currency:
		return fmt.Errorf("the operation is in %q and its payment in %q", operation.Currency, p.Currency)
	case EventID(operation.ID) != header.ID:
		return nil // it was admitted when it began
	case kind.Opens() != (header.Revision == 0):
		return errors.New("a payment is opened by its first operation, and by no other")
	case (kind.Opens() || kind == OperationCapture || kind == OperationRefund) &&
		(operation.Amount.validate("") != nil || operation.Splits.validate(operation.Amount) != nil):
		return errors.New("the operation's amount or splits are out of range")
	case (kind == OperationCapture || kind.releases()) && p.Busy:
		return errors.New("another capture or void was still open")
	case kind == OperationCapture && operation.Amount > p.Capturable:
		return fmt.Errorf("it captures %d when %d is capturable", operation.Amount, p.Capturable)
	case kind == OperationCapture && p.lapsed(header.Time):
		return fmt.Errorf("it captures an authorization that expired at %s", p.ExpiresAt.Format(time.RFC3339))
	case kind == OperationExpire && !p.lapsed(header.Time):
		return errors.New("it expires an authorization before its time")
	case kind == OperationRefund && operation.Amount > p.Refundable:
		return fmt.Errorf("it refunds %d when %d is refundable", operation.Amount, p.Refundable)
	}
	return nil
}

// checkBounds holds a payment against its invariants, and against the status that its latest event states, if any.
func (p Payment) checkBounds(stated PaymentStatus) error {
	switch {
	case min(p.Captured, p.Capturable) < 0 || p.Captured+p.Capturable > p.Amount:
		return fmt.Errorf("it leaves %d captured and %d capturable of %d", p.Captured, p.Capturable, p.Amount)
	case min(p.Refunded, p.Refunding) < 0 || p.Refunded+p.Refunding > p.Captured:
		return fmt.Errorf("it leaves %d refunded and %d being refunded of %d captured", p.Refunded, p.Refunding, p.Captured)
	case stated != "" && stated != p.Status:
		return fmt.Errorf("it calls the payment %s when it is %s", stated, p.Status)
	}
	return nil
}
