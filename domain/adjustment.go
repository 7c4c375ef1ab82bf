package domain

import (
	"cmp"
	"strconv"
	"time"
)

// MaxAdjustmentPostings bounds one adjustment.
const MaxAdjustmentPostings = 100

// Adjust books postings on an admin's word. No limit guards it, and it may name the ledger's own accounts.
type Adjust struct {
	Postings    []Posting  `json:"postings"`
	Reason      string     `json:"reason"`
	EffectiveAt *time.Time `json:"effective_at,omitzero"`
	// Corrects is the operation that was wrong.
	Corrects OperationID `json:"corrects,omitzero"`
}

// AdjustmentPosted starts a stream of its own.
type AdjustmentPosted struct{ Step }

// Type implements Fact.
func (*AdjustmentPosted) Type() EventType { return "adjustment.posted" }

// Scope implements Keyed.
func (Adjust) Scope() Scope { return ScopeAdjustment }

func postingField(i int, name string) string { return "postings." + strconv.Itoa(i) + "." + name }

// Accounts implements Naming.
func (c Adjust) Accounts() []NamedAccount {
	var named []NamedAccount
	for i, posting := range c.Postings {
		named = append(named, NamedAccount{postingField(i, "debit"), posting.Debit}, NamedAccount{postingField(i, "credit"), posting.Credit})
	}
	return named
}

// Validate implements Keyed.
func (c Adjust) Validate() error {
	if len(c.Postings) == 0 || len(c.Postings) > MaxAdjustmentPostings {
		return Invalid("postings", "must be from 1 to %d", MaxAdjustmentPostings)
	}
	for i, posting := range c.Postings {
		err := cmp.Or(
			posting.Debit.validateSpelling(postingField(i, "debit")), posting.Credit.validateSpelling(postingField(i, "credit")),
			posting.Amount.validate(postingField(i, "amount")), required(postingField(i, "currency"), string(posting.Currency)),
		)
		if err != nil {
			return err
		} else if posting.Debit == posting.Credit {
			return Invalid(postingField(i, "credit"), "must not be the same account as debit")
		}
	}
	if c.EffectiveAt != nil && (c.EffectiveAt.UTC().Year() < 1970 || c.EffectiveAt.UTC().Year() > 9999) {
		return Invalid("effective_at", "must be in the years 1970 to 9999")
	}
	return validateReason(c.Reason)
}

func (c Adjust) fields(f fields) fields {
	for _, posting := range c.Postings {
		f = f.text("debit", string(posting.Debit)).text("credit", string(posting.Credit)).
			number("amount", int64(posting.Amount)).text("currency", string(posting.Currency.Canonical()))
	}
	return f.text("reason", c.Reason).time("effective_at", c.EffectiveAt).unless(string(make([]byte, 16)), "corrects", string(c.Corrects[:]))
}

func (c Adjust) decide(_ *History, at Occasion) ([]MoneyFact, error) {
	step := Step{Operation: Progress{ID: at.ID, Type: OperationAdjustment, Status: Succeeded, Reason: c.Reason, Target: c.Corrects}}
	for i, posting := range c.Postings {
		if !posting.Currency.InUse() {
			return nil, Invalid(postingField(i, "currency"), notInUse)
		}
		posting.Currency = posting.Currency.Canonical()
		step.Postings = append(step.Postings, posting)
	}
	if c.EffectiveAt != nil {
		step.EffectiveAt = Instant(*c.EffectiveAt)
	}
	return []MoneyFact{&AdjustmentPosted{step}}, nil
}
