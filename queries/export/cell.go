package export

import (
	"encoding"
	"fmt"
	"math/big"
	"reflect"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"daybook/domain"
	"daybook/queries"
)

// cell writes a value by its type, which is how a negative amount stays a number while the text "-1" does not become one.
func cell(field reflect.Value, currency domain.Currency) (string, error) {
	switch value := field.Interface().(type) {
	case domain.Amount:
		return decimal(value, currency), nil
	case queries.Total:
		return currency.Decimal(&value.Int), nil
	case encoding.TextMarshaler:
		if field.IsZero() {
			return "", nil
		}
		text, err := value.MarshalText()
		return inert(string(text)), err
	}
	switch kind := field.Kind(); {
	case kind == reflect.String:
		return inert(field.String()), nil
	case kind == reflect.Bool || field.CanInt() || field.CanUint():
		return fmt.Sprint(field.Interface()), nil
	case field.IsZero():
		return "", nil
	default:
		return document(field.Interface(), currency)
	}
}

func decimal(amount domain.Amount, currency domain.Currency) string {
	return currency.Decimal(big.NewInt(int64(amount)))
}

// formulaStarts make a spreadsheet compute a cell. The apostrophe is among them so that inert can be undone.
const formulaStarts = "=+-@＝＋－＠'"

// inert puts an apostrophe before text that a spreadsheet would take for a formula.
func inert(text string) string {
	first, _ := utf8.DecodeRuneInString(text)
	visible, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }))
	if unicode.IsControl(first) || strings.ContainsRune(formulaStarts, visible) {
		return "'" + text
	}
	return text
}

// document writes a list or a map as JSON, with its amounts as decimals too.
func document(value any, currency domain.Currency) (string, error) {
	if overdraft, ok := value.(domain.Overdraft); ok {
		if overdraft.Unlimited {
			return "unlimited", nil
		}
		limits := make(map[domain.Currency]jsontext.Value)
		for currency, limit := range overdraft.Limits {
			limits[currency] = jsontext.Value(decimal(limit, currency))
		}
		value = limits
	}
	text, err := json.Marshal(value, json.Deterministic(true), json.WithMarshalers(json.JoinMarshalers(
		json.MarshalFunc(func(amount domain.Amount) ([]byte, error) { return []byte(decimal(amount, currency)), nil }),
		json.MarshalFunc(func(p domain.Posting) ([]byte, error) {
			return json.Marshal(map[string]any{
				"debit": p.Debit, "credit": p.Credit, "amount": jsontext.Value(decimal(p.Amount, p.Currency)), "currency": p.Currency,
			}, json.Deterministic(true))
		}),
	)))
	return inert(string(text)), err
}
