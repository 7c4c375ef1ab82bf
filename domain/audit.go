package domain

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Auditor holds one tenant's events, in order, against the rules by which they were decided. It keeps no
// History: only each payment's totals, and the operations and debits on which a further event is possible.
// A fact that it cannot work out again is confined in what it may post, and must leave its payment within bounds.
type Auditor struct {
	payments   packedPayments
	operations map[OperationID]followed
	debits     map[Subject]Debit
	// accounts have as their funds the most that a guarded debit can have seen: all credits, less the guarded debits.
	accounts map[Account]*Standing
}

// followed is an operation that is open, is still being asked about, or can be reversed.
type followed struct {
	about  [16]byte
	kind   OperationType
	status OperationStatus
	amount Amount
	splits Splits
}

// NewAuditor returns an auditor that has seen no event.
func NewAuditor() *Auditor {
	return &Auditor{
		payments: newPackedPayments(), operations: make(map[OperationID]followed), debits: make(map[Subject]Debit),
		accounts: map[Account]*Standing{MainAccount: {Setup: AccountSetup{Name: MainAccount, Type: Liability}}},
	}
}

// Check takes the next event, and returns the rule that it breaks. After an error the auditor is of no further use.
func (a *Auditor) Check(event Event) error {
	fact, ok := event.Fact.(MoneyFact)
	if !ok {
		return nil
	}
	step := fact.Common()
	before, err := a.recall(event.Header, step)
	if err != nil {
		return err
	}
	if want, ruled := before.expect(event.Header, fact); ruled {
		err = cmp.Or(a.follow(event.Header, fact), before.admit(event.Header, fact), agree(fact, want))
	} else {
		err = confine(event.Header, fact)
	}
	return cmp.Or(err, a.guard(event.Header, step), a.setUp(fact), a.book(step), a.advance(event.Header, fact, &before))
}

// DebitNormal reports whether an account's balance is its debits less its credits.
func (a *Auditor) DebitNormal(account Account) bool {
	standing := a.accounts[account]
	return account.DebitNormal() || (standing != nil && standing.Setup.Type.DebitNormal())
}

// recall returns the payment or the debit on which an event was decided. For a first event, that is its terms.
func (a *Auditor) recall(header Header, step *Step) (h History, err error) {
	switch stated := step.Debit(); {
	case header.Subject.IsPayment() && (step.Terms != nil) != (header.Revision == 0):
		return h, errors.New("a payment's first event, and no other, states its terms")
	case step.Terms != nil:
		h.Payment = Payment{Currency: step.Operation.Currency, Terms: *step.Terms}
	case header.Subject.IsPayment():
		h.Payment = a.payments.get(header.Subject.Stream)
	case stated != nil && header.Subject.IsAccount():
		h.Debit = *stated
	case stated != nil:
		h.Debit = a.debits[header.Subject]
	}
	return h, nil
}

// follow checks an operation's step from one status to the next.
func (a *Auditor) follow(header Header, fact MoneyFact) error {
	now := fact.Common().Operation
	if now.ID == (OperationID{}) {
		return nil
	}
	about := fact.Common().About(header).Stream
	was, known := a.operations[now.ID]
	switch starts := EventID(now.ID) == header.ID; {
	case starts && now.Status != Pending && now.Status != Succeeded && now.Status != Refused:
		return fmt.Errorf("an operation cannot start as %s", now.Status)
	case starts:
	case !known || was.about != about:
		return fmt.Errorf("the operation %s has ended, or never began here", now.ID)
	case was.kind != now.Type || was.amount != now.Amount || !slices.Equal(was.splits, now.Splits):
		return fmt.Errorf("the operation %s is no longer what was accepted", now.ID)
	case !was.mayBecome(now.Status, fact):
		return fmt.Errorf("the %s cannot go from %s to %s", now.Type, was.status, now.Status)
	}
	watched := now.Recovery != nil && !now.NextAttemptAt.IsZero()
	if now.Status.Open() || watched || (now.Type.paysOut() && now.Status == Succeeded) {
		a.operations[now.ID] = followed{about, now.Type, now.Status, now.Amount, now.Splits}
	} else if known {
		delete(a.operations, now.ID)
	}
	return nil
}

func (f followed) mayBecome(status OperationStatus, by MoneyFact) bool {
	switch by.(type) {
	case *PaymentCreated, *OperationAccepted, *PayoutAccepted:
		return false
	case *OperationObserved:
		return status == f.status || (f.status.Open() && status.Open())
	case *RefundReversed, *PayoutReversed:
		return f.status == Succeeded && f.kind.paysOut()
	default:
		return f.status.Open() && status != Refused
	}
}

// guard decides a debit again, on the funds that it says it saw.
func (a *Auditor) guard(header Header, step *Step) error {
	debit := step.Debit()
	if debit == nil || !header.Subject.IsAccount() {
		return nil
	}
	source := a.accounts[debit.Source()]
	switch {
	case source == nil || source.Setup.Name == "" || debit.Source().Subject(header.Tenant) != header.Subject:
		return fmt.Errorf("the debit is not in the stream of an open account %q", debit.Source())
	case debit.Amount != step.Operation.Amount || debit.Currency != step.Operation.Currency:
		return errors.New("the debit and its operation are for different amounts")
	case step.FundsSeen == nil || step.FundsSeen.Cmp(source.Funds.In(debit.Currency)) > 0:
		return fmt.Errorf("the debit saw funds of %d, and %q cannot have had more than %d", step.FundsSeen, debit.Source(), source.Funds.In(debit.Currency))
	}
	seen := Standing{Setup: source.Setup, Funds: Sums{debit.Currency: step.FundsSeen}}
	if refused := seen.guard(&Step{Operation: step.Operation}); refused != nil {
		return errors.New(refused.Common().Operation.Refusal.Message)
	}
	source.Funds.Add(-debit.Amount, debit.Currency)
	return nil
}

// setUp notes an account's settings. Only the events that are listed among the manual actions for it may state them.
func (a *Auditor) setUp(fact MoneyFact) error {
	step := fact.Common()
	if step.Account == nil {
		return nil
	}
	switch fact.(type) {
	case *AccountOpened, *AccountChanged:
		a.account(step.Account.Name).Setup = *step.Account
		return nil
	default:
		return fmt.Errorf("the settings of the account %q are not for such an event to state", step.Account.Name)
	}
}

// book checks what is true of any posting, and notes what the step credits to accounts.
func (a *Auditor) book(step *Step) error {
	for _, p := range step.Postings {
		if p.Amount < 1 || p.Debit == "" || p.Credit == "" || p.Debit == p.Credit || p.Currency == "" {
			return fmt.Errorf("the posting %v does not move an amount between two accounts", p)
		}
		if !p.Credit.Reserved() {
			a.account(p.Credit).Funds.Add(p.Amount, p.Currency)
		}
	}
	return nil
}

func (a *Auditor) account(name Account) *Standing {
	if a.accounts[name] == nil {
		a.accounts[name] = new(Standing)
	}
	return a.accounts[name]
}

// advance keeps the payment or the debit as the fact leaves it.
func (a *Auditor) advance(header Header, fact MoneyFact, before *History) error {
	step := fact.Common()
	if header.Subject.IsPayment() {
		payment := before.Payment.after(fact)
		a.payments.put(header.Subject.Stream, payment)
		return payment.checkBounds(step.PaymentStatus)
	}
	stated := step.Debit()
	if stated == nil || !before.Debit.Exists() || step.Operation.Status == Refused {
		return nil
	}
	debit := before.Debit.Evolve(*stated)
	debit.Splits, debit.Metadata = nil, nil
	if step.Payout != nil || (debit.HoldTotals != nil && debit.Capturable > 0) {
		a.debits[debit.ID] = debit
	} else {
		delete(a.debits, debit.ID)
	}
	return nil
}
