package domain

import (
	"cmp"
	"time"
)

// Transfer asks to move money from one account to others.
type Transfer struct {
	From      Account  `json:"from"`
	To        Account  `json:"to"`
	Amount    Amount   `json:"amount"`
	Currency  Currency `json:"currency"`
	Splits    Splits   `json:"splits,omitempty"`
	Reference string   `json:"reference,omitzero"`
	Metadata  Metadata `json:"metadata,omitempty"`
}

// Scope implements Keyed.
func (Transfer) Scope() Scope { return ScopeTransfer }

// Source implements AccountRequest.
func (c Transfer) Source() Account { return c.From }

// Accounts implements Naming.
func (c Transfer) Accounts() []NamedAccount {
	return append([]NamedAccount{{"from", c.From}, {"to", c.To}}, c.Splits.named()...)
}

// Validate implements Keyed.
func (c Transfer) Validate() error {
	err := cmp.Or(
		c.From.validate("from"), c.To.validate("to"), c.Amount.validate("amount"), required("currency", string(c.Currency)),
		c.Splits.validate(c.Amount), validateReference("reference", c.Reference), c.Metadata.validate(),
	)
	if err == nil && c.To == c.From {
		return Invalid("to", "must not be the same account as from")
	}
	return cmp.Or(err, c.Splits.avoid(c.From))
}

func (s Splits) avoid(source Account) error {
	if s.index(source) >= 0 {
		return Invalid("splits", "must not name the account that the money comes from")
	}
	return nil
}

func (c Transfer) fields(f fields) fields {
	f = f.text("from", string(c.From)).text("to", string(c.To)).number("amount", int64(c.Amount)).
		text("currency", string(c.Currency.Canonical())).text("reference", c.Reference)
	return c.Metadata.fields(c.Splits.fields(f))
}

func (c Transfer) debit(at Occasion) Debit {
	return Debit{
		Amount: c.Amount, Currency: c.Currency.Canonical(), From: c.From, To: c.To, Splits: c.Splits,
		Reference: c.Reference, Metadata: c.Metadata, CreatedAt: at.Now,
	}
}

// opening is the first step of a debit that succeeds at once.
func (d Debit) opening(kind OperationType, at Occasion) Step {
	return Step{Operation: Progress{ID: at.ID, Type: kind, Status: Succeeded, Amount: d.Amount, Currency: d.Currency}, DebitRef: d.Ref()}
}

func (c Transfer) decideOn(s *Standing, at Occasion) (MoneyFact, error) {
	if err := c.Currency.checkInUse(); err != nil {
		return nil, err
	}
	transfer := c.debit(at)
	transfer.ID, transfer.Status = TransferID(Companion(at.ID)).Subject(), DebitStatus(Succeeded)
	fact := &TransferPosted{transfer.opening(OperationTransfer, at)}
	fact.Postings = c.Splits.postings(c.From, c.To, c.Amount, 1, transfer.Currency)
	return cmp.Or[MoneyFact](s.guard(&fact.Step), fact), nil
}

// Hold asks to set a transfer's money aside until it is captured or released.
type Hold struct {
	Transfer
	ExpiresAt *time.Time `json:"expires_at,omitzero"`
}

// Scope implements Keyed.
func (Hold) Scope() Scope { return ScopeHold }

// Validate implements Keyed.
func (c Hold) Validate() error { return cmp.Or(c.Transfer.Validate(), validateExpiry(c.ExpiresAt)) }

func (c Hold) fields(f fields) fields { return c.Transfer.fields(f).time("expires_at", c.ExpiresAt) }

func (c Hold) decideOn(s *Standing, at Occasion) (MoneyFact, error) {
	expiresAt, err := expiry(c.ExpiresAt, at.Now)
	if err := cmp.Or(err, c.Currency.checkInUse()); err != nil {
		return nil, err
	}
	hold := c.debit(at)
	hold.ID, hold.Status = HoldID(Companion(at.ID)).Subject(), DebitStatus(StatusAuthorized)
	hold.HoldTotals = &HoldTotals{Capturable: c.Amount, ExpiresAt: expiresAt}
	fact := &HoldPlaced{hold.opening(OperationHold, at)}
	fact.Postings = move(c.From, c.From.Held(), c.Amount, hold.Currency)
	return cmp.Or[MoneyFact](s.guard(&fact.Step), fact), nil
}

// Payout asks to send an account's money out through a processor.
type Payout struct {
	Account            Account   `json:"account"`
	Amount             Amount    `json:"amount"`
	Currency           Currency  `json:"currency"`
	Processor          Processor `json:"processor"`
	Destination        string    `json:"destination,omitzero"`
	Reference          string    `json:"reference,omitzero"`
	ProcessorReference string    `json:"processor_reference,omitzero"`
	Metadata           Metadata  `json:"metadata,omitempty"`
}

// Scope implements Keyed.
func (Payout) Scope() Scope { return ScopePayout }

// Source implements AccountRequest.
func (c Payout) Source() Account { return c.Account }

// Accounts implements Naming.
func (c Payout) Accounts() []NamedAccount { return []NamedAccount{{"account", c.Account}} }

// Validate implements Keyed.
func (c Payout) Validate() error {
	return cmp.Or(
		c.Account.validate("account"), c.Amount.validate("amount"), required("currency", string(c.Currency)),
		required("processor", string(c.Processor)), validateName("processor", string(c.Processor)),
		validateName("destination", c.Destination), validateReference("reference", c.Reference),
		validateReference("processor_reference", c.ProcessorReference), c.Metadata.validate(),
	)
}

func (c Payout) fields(f fields) fields {
	return c.Metadata.fields(f.text("account", string(c.Account)).number("amount", int64(c.Amount)).
		text("currency", string(c.Currency.Canonical())).text("processor", string(c.Processor)).text("destination", c.Destination).
		text("reference", c.Reference).text("processor_reference", c.ProcessorReference))
}

func (c Payout) decideOn(s *Standing, at Occasion) (MoneyFact, error) {
	h := History{Debit: Debit{
		ID: PayoutID(Companion(at.ID)).Subject(), Status: DebitStatus(Pending), Amount: c.Amount, Currency: c.Currency.Canonical(),
		Account: c.Account, Processor: c.Processor, Remote: at.Processor.Remote(), Destination: c.Destination,
		Reference: c.Reference, Metadata: c.Metadata, CreatedAt: at.Now,
	}}
	if err := cmp.Or(c.Currency.checkInUse(), at.Processor.checkUsable(), h.Route().checkReference(c.ProcessorReference)); err != nil {
		return nil, err
	}
	if h.Debit.Remote && c.Destination == "" {
		return nil, required("destination", c.Destination)
	}
	asked := Step{Operation: h.operation(at, OperationPayout, c.Amount, c.ProcessorReference)}
	if refused := s.guard(&asked); refused != nil {
		return refused, nil
	}
	at.Attempt = AttemptID{} // an attempt belongs in the payout's own stream
	fact := h.begin(asked.Operation, at)[0]
	step := fact.Common()
	h.Debit.Status = DebitStatus(step.Operation.Status)
	step.DebitRef, step.FundsSeen = h.Debit.Ref(), asked.FundsSeen
	return fact, nil
}
