package accounts_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"

	"daybook/domain"
	"daybook/test/rig"
)

// mistakes holds bad JSON values by the field that must be blamed. Each replaces the member with which that field starts.
type mistakes map[string][]string

func (ms mistakes) and(more mistakes) mistakes {
	all := maps.Clone(ms)
	maps.Copy(all, more)
	return all
}

var (
	badAmounts = mistakes{"amount": {`87.957`, `"100"`, `0`, `-1`, `null`, `9223372036854775808`, `1000000000000000`}}
	badMoney   = badAmounts.and(mistakes{"currency": {`"XYZ"`, `""`, `null`}, "metadata.a": {`{"a":1}`}})
	badSplits  = mistakes{
		"splits":           {`{}`, `[{"account":"bo","amount":101}]`, `[` + strings.Repeat(`{},`, domain.MaxSplits) + `{}]`},
		"splits.0.amount":  {`[{"account":"bo","amount":-1}]`, `[{"account":"bo","amount":0.5}]`, `[{"account":"bo"}]`},
		"splits.0.account": {`[{"account":"nobody","amount":1}]`, `[{"account":"fees:external","amount":1}]`, `[null]`},
		"splits.1.account": {`[{"account":"bo","amount":1},{"account":"bo","amount":1}]`},
	}
	badAccounts  = []string{`"nobody"`, `"held:main"`, `"processor:external"`, `"a b"`, `""`, `7`}
	badTransfers = badMoney.and(badSplits).and(mistakes{"from": badAccounts, "to": append([]string{`"main"`}, badAccounts...)})
	badOverdraft = mistakes{"overdraft": {`"none"`, `5000`, `{"USD":-1}`, `{"USD":null}`, `{"XYZ":1}`, `{"USD":1,"usd":2}`}}

	badAdjustments = mistakes{
		"reason": {`""`}, "corrects": {`"nonsense"`, `"` + domain.OperationID{1}.String() + `"`}, "effective_at": {`"yesterday"`},
		"postings":            {`[]`, `null`},
		"postings.0.debit":    {`[{"debit":"nobody","credit":"main","amount":1,"currency":"USD"}]`},
		"postings.0.credit":   {`[{"debit":"main","credit":"main","amount":1,"currency":"USD"}]`},
		"postings.0.amount":   {`[{"debit":"ann","credit":"main","amount":-1,"currency":"USD"}]`},
		"postings.0.currency": {`[{"debit":"ann","credit":"main","amount":1,"currency":"XYZ"}]`},
	}
)

func badInputNamesItsField(t *testing.T, m *market) {
	m.open("ann", "bo")
	payment := m.expect(created, rig.Authorize("order", 2000)).Payment.ID
	m.expect(created, rig.Post("ship", rig.PaymentPath(payment)+"/captures", domain.Capture{Amount: 1000}))
	hold := m.expect(created, rig.Hold("booking", "main", "ann", 100)).Hold.ID
	transfer := object{"from": "main", "to": "ann", "amount": 100, "currency": "USD"}

	for path, route := range map[string]struct {
		good object
		bad  mistakes
	}{
		"/v1/transfers":                        {transfer, badTransfers},
		"/v1/holds":                            {transfer, badTransfers.and(mistakes{"expires_at": {`"2001-01-01T00:00:00Z"`, `"soon"`}})},
		rig.HoldPath(hold) + "/captures":       {object{"amount": 100}, badAmounts.and(badSplits)},
		rig.HoldPath(hold) + "/voids":          {nil, mistakes{"amount": {`1`}}},
		rig.PaymentPath(payment) + "/captures": {object{"amount": 100}, badSplits},
		rig.PaymentPath(payment) + "/refunds":  {object{"amount": 100}, badSplits},
		"/v1/accounts/ann/changes":             {object{"frozen": false}, badOverdraft.and(mistakes{"frozen": {`"yes"`}, "type": {`"asset"`}})},
		"/v1/accounts": {object{"name": "cy"}, badOverdraft.and(mistakes{
			"name": {`"a/b"`, `".."`, `"bank:ours"`, `"pending:x"`, `null`, `"` + strings.Repeat("x", 256) + `"`}, "type": {`"wallet"`},
		})},
		"/v1/payments": {
			object{"amount": 100, "currency": "USD", "processor": "external"},
			badSplits.and(mistakes{"account": {`"nobody"`, `"held:main"`}}),
		},
		"/v1/payouts": {
			object{"account": "main", "amount": 100, "currency": "USD", "processor": "external"},
			badMoney.and(mistakes{"account": badAccounts, "processor": {`"nobody"`, `null`}, "destination": {`"\u0000"`}, "splits": {`[]`}}),
		},
		"/v1/adjustments": {
			object{"reason": "a mistake", "postings": []domain.Posting{{Debit: "ann", Credit: "bo", Amount: 1, Currency: "USD"}}},
			badAdjustments,
		},
	} {
		before := len(m.Events(""))
		for field, values := range route.bad {
			member, _, _ := strings.Cut(field, ".")
			for _, value := range values {
				answer := m.Send(rig.Post("spare", path, route.good.with(member, jsontext.Value(value))))
				assert.Equal(t, "400 invalid_request "+field, outcome(answer), "%s with %s: %.100s", path, member, value)
			}
		}
		assert.Len(t, m.Events(""), before, path)
		stored := m.Send(rig.Post("spare", path, route.good))
		assert.True(t, stored.Operation.Status != "" && !stored.Replayed, "%s kept the key: %s", path, stored.Body)
	}
}

// object is a request's body.
type object map[string]any

func (o object) with(member string, value any) object {
	changed := object{}
	maps.Copy(changed, o)
	changed[member] = value
	return changed
}
