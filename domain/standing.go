package domain

import (
	"cmp"
	"maps"
	"math/big"
	"slices"
)

// Standing is an account as a guarded debit must see it. Credits, refunds and disputes
// do not pass through its stream, so its funds come from all of the tenant's postings.
type Standing struct {
	Setup AccountSetup
	// Length is the number of events in the account's stream.
	Length Revision
	// Funds are the credits less the debits.
	Funds Sums
}

// Clone returns a standing that can evolve without changing this one.
func (s *Standing) Clone() Standing { return Standing{s.Setup, s.Length, maps.Clone(s.Funds)} }

// Advance applies an event of the account's stream, but not its postings.
func (s *Standing) Advance(header Header, fact MoneyFact) {
	s.Length = header.Revision + 1
	if setup := fact.Common().Account; setup != nil {
		s.Setup = *setup
	}
}

// Evolve applies an event of the account's stream, with its postings. Those only ever debit the account.
func (s *Standing) Evolve(header Header, fact MoneyFact) {
	s.Advance(header, fact)
	for _, posting := range fact.Common().Postings {
		s.Funds.Add(-posting.Amount, posting.Currency)
	}
}

// AccountRequest is decided in one account's stream, where each yields exactly one fact.
type AccountRequest interface {
	Keyed
	// Source is that account.
	Source() Account

	decideOn(s *Standing, at Occasion) (MoneyFact, error)
}

// Decide returns the fact that follows from a valid request, which may be an OperationRefused.
func (s *Standing) Decide(request AccountRequest, at Occasion) (MoneyFact, error) {
	if _, opens := request.(OpenAccount); !opens && s.Setup.Name == "" {
		return nil, ErrNotFound
	}
	return request.decideOn(s, at)
}

// OpenAccount asks for a new account.
type OpenAccount struct {
	Name      Account     `json:"name"`
	Type      AccountType `json:"type,omitzero"`
	Overdraft Overdraft   `json:"overdraft,omitzero"`
	Metadata  Metadata    `json:"metadata,omitempty"`
}

// Scope implements Keyed.
func (OpenAccount) Scope() Scope { return ScopeAccount }

// Source implements AccountRequest.
func (c OpenAccount) Source() Account { return c.Name }

// Validate implements Keyed.
func (c OpenAccount) Validate() error {
	if c.Type != "" && !slices.Contains(AccountTypes, c.Type) {
		return Invalid("type", "must be one of %v", AccountTypes)
	}
	return cmp.Or(c.Name.validate("name"), c.Metadata.validate())
}

func (c OpenAccount) fields(f fields) fields {
	f = f.text("name", string(c.Name)).unless(string(Liability), "type", string(c.Type))
	return c.Metadata.fields(c.Overdraft.fields(f))
}

func (c OpenAccount) decideOn(s *Standing, at Occasion) (MoneyFact, error) {
	operation := Progress{ID: at.ID, Type: OperationOpenAccount, Status: Succeeded}
	if err := c.Overdraft.checkCurrencies(); err != nil {
		return nil, err
	}
	if s.Setup.Name != "" {
		return refusal(operation, AccountExists, "the account %s is already open", c.Name), nil
	}
	setup := &AccountSetup{Name: c.Name, Type: cmp.Or(c.Type, Liability), Overdraft: c.Overdraft, Metadata: c.Metadata, CreatedAt: at.Now}
	return &AccountOpened{Step{Operation: operation, Account: setup}}, nil
}

// ChangeAccount sets what it gives and leaves the rest.
type ChangeAccount struct {
	Overdraft *Overdraft `json:"overdraft,omitzero"`
	Frozen    *bool      `json:"frozen,omitzero"`
	Reason    string     `json:"reason,omitzero"`

	Name Account `json:"-"`
}

// Scope implements Keyed.
func (ChangeAccount) Scope() Scope { return ScopeAccountChange }

// Source implements AccountRequest.
func (c ChangeAccount) Source() Account { return c.Name }

// Validate implements Keyed.
func (c ChangeAccount) Validate() error {
	if c.Overdraft == nil && c.Frozen == nil {
		return Invalid("body", "must give overdraft or frozen")
	}
	if c.Name.validate("name") != nil {
		return ErrNotFound
	}
	return validateProse("reason", c.Reason, MaxProseCharacters)
}

func (c ChangeAccount) fields(f fields) fields {
	f = f.text("name", string(c.Name)).text("reason", c.Reason)
	if c.Overdraft != nil {
		f = c.Overdraft.fields(f.flag("overdraft", true))
	}
	if c.Frozen != nil {
		f = f.flag("frozen", *c.Frozen).flag("thawed", !*c.Frozen)
	}
	return f
}

func (c ChangeAccount) decideOn(s *Standing, at Occasion) (MoneyFact, error) {
	setup := s.Setup
	if c.Overdraft != nil {
		if err := c.Overdraft.checkCurrencies(); err != nil {
			return nil, err
		}
		setup.Overdraft = *c.Overdraft
	}
	if c.Frozen != nil {
		setup.Frozen = *c.Frozen
	}
	operation := Progress{ID: at.ID, Type: OperationChangeAccount, Status: Succeeded, Reason: c.Reason}
	return &AccountChanged{Step{Operation: operation, Account: &setup}}, nil
}

// guard returns the refusal of a debit that the account cannot bear, or nil. Either way the step records the funds seen.
func (s *Standing) guard(step *Step) MoneyFact {
	operation, overdraft := step.Operation, s.Setup.Overdraft
	step.FundsSeen = s.Funds.In(operation.Currency)
	available := new(big.Int).Add(step.FundsSeen, big.NewInt(int64(overdraft.Limits[operation.Currency])))

	var refused *OperationRefused
	switch {
	case s.Setup.Frozen:
		refused = refusal(operation, AccountFrozen, "the account %s is frozen", s.Setup.Name)
	case !overdraft.Unlimited && available.Cmp(big.NewInt(int64(operation.Amount))) < 0:
		refused = refusal(operation, InsufficientFunds, "cannot take %d from %s when %d is available", operation.Amount, s.Setup.Name, available)
	default:
		return nil
	}
	refused.FundsSeen = step.FundsSeen
	return refused
}
