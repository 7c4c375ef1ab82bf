package domain_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
)

func TestOverdraftsAreReadStrictly(t *testing.T) {
	t.Parallel()
	for given, want := range map[string]string{
		`"unlimited"`:             `"unlimited"`,
		`{}`:                      `{}`,
		`{"usd":5,"EUR":1}`:       `{"EUR":1,"USD":5}`,
		`{"USD":0}`:               `{}`,
		`{"USD":999999999999999}`: `{"USD":999999999999999}`,
	} {
		var overdraft domain.Overdraft
		require.NoError(t, json.Unmarshal([]byte(given), &overdraft), given)
		written, err := json.Marshal(overdraft)
		require.NoError(t, err)
		assert.Equal(t, want, string(written))
	}
	for _, given := range []string{
		`"Unlimited"`, `""`, `5`, `true`, `[]`, `{"USD":-1}`, `{"USD":1.5}`, `{"USD":"5"}`, `{"USD":null}`, `{"USD":0,"usd":1}`, `{"USD":1000000000000000}`,
	} {
		assert.Equal(t, "overdraft", faultyField(t, new(domain.Overdraft).UnmarshalJSON([]byte(given))), given)
	}
}

func TestAnAccountIsOpenedOnceAndChangedInPart(t *testing.T) {
	t.Parallel()
	shop := &wallet{t: t}
	_, err := shop.try(fullChange)
	require.ErrorIs(t, err, domain.ErrNotFound)
	_, err = shop.try(domain.OpenAccount{Name: "shop", Overdraft: domain.Overdraft{Limits: map[domain.Currency]domain.Amount{"ZZZ": 1}}})
	assert.Equal(t, "overdraft", faultyField(t, err))

	shop.do(fullOpen)
	want := shop.Setup
	shop.do(domain.OpenAccount{Name: "shop"})
	assert.Equal(t, domain.AccountExists, lastStep(shop.events).Operation.Refusal.Code)
	shop.do(domain.ChangeAccount{Name: "shop", Frozen: new(true)})
	want.Frozen = true
	assert.Equal(t, want, shop.Setup)
	shop.do(domain.ChangeAccount{Name: "shop", Overdraft: &domain.Overdraft{}})
	want.Overdraft = domain.Overdraft{}
	assert.Equal(t, want, shop.Setup)
}

func TestAccountNames(t *testing.T) {
	t.Parallel()
	for name, valid := range map[domain.Account]bool{
		"seller:A-1_b.c": true, "held": true, "": false, "..": false, "a b": false, "a/b": false, "é": false,
		"processor:x": false, "bank:x": false, "fees:x": false, "fx:x": false, "pending:x": false, "held:x": false,
	} {
		assert.Equal(t, valid, domain.OpenAccount{Name: name}.Validate() == nil, name)
	}
}

func adjusting(postings ...domain.Posting) domain.Adjust {
	return domain.Adjust{Postings: postings, Reason: "a typo"}
}

func TestAnAdjustmentMayNameAnAccountOnTwoLegs(t *testing.T) {
	t.Parallel()
	adjust := adjusting(
		domain.Posting{Debit: "fees:bank", Credit: "shop", Amount: 5, Currency: "usd"},
		domain.Posting{Debit: "shop", Credit: "main", Amount: 7, Currency: "USD"},
	)
	require.NoError(t, adjust.Validate())
	assert.Equal(t, balances{"fees:bank": -5, "shop": -2, "main": 7}, after(t, adjust).balances())
}

func TestMalformedAdjustments(t *testing.T) {
	t.Parallel()
	sound := domain.Posting{Debit: "shop", Credit: "main", Amount: 1, Currency: "USD"}
	for field, adjust := range map[string]domain.Adjust{
		"postings":            adjusting(slices.Repeat([]domain.Posting{sound}, domain.MaxAdjustmentPostings+1)...),
		"postings.1.debit":    adjusting(sound, domain.Posting{Debit: "a b", Credit: "main", Amount: 1, Currency: "USD"}),
		"postings.1.credit":   adjusting(sound, domain.Posting{Debit: "main", Credit: "main", Amount: 1, Currency: "USD"}),
		"postings.1.amount":   adjusting(sound, domain.Posting{Debit: "shop", Credit: "main", Amount: -1, Currency: "USD"}),
		"postings.1.currency": adjusting(sound, domain.Posting{Debit: "shop", Credit: "main", Amount: 1, Currency: "ZZZ"}),
		"reason":              {Postings: []domain.Posting{sound}, Reason: " "},
		"effective_at":        {Postings: []domain.Posting{sound}, Reason: "a typo", EffectiveAt: new(noon.AddDate(-100, 0, 0))},
	} {
		_, err := (&story{t: t, now: noon}).try(adjust) // not audited, since only valid commands are ever decided
		assert.Equal(t, field, faultyField(t, cmp.Or(adjust.Validate(), err)))
	}
}
