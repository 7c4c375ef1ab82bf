package export

import (
	"encoding"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"daybook/domain"
)

// column is a field of a row. A nested object's fields are columns too, named like refusal.code.
type column struct {
	name string
	// path leads to the field, and currency to the nearest one that says what its amounts are in.
	path, currency []int
}

func columnsOf(object reflect.Type, parent column) (columns []column) {
	if field, ok := object.FieldByName("Currency"); ok {
		parent.currency = slices.Concat(parent.path, field.Index)
	}
	for field := range object.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if !field.IsExported() || name == "-" || field.Tag.Get("csv") == "-" {
			continue
		}
		c := column{strings.Trim(parent.name+"."+name, "."), slices.Concat(parent.path, field.Index), parent.currency}
		if own, ok := object.FieldByName(field.Name + "Currency"); ok {
			c.currency = slices.Concat(parent.path, own.Index)
		}
		if inner, ok := nested(field.Type); ok {
			columns = append(columns, columnsOf(inner, c)...)
		} else {
			columns = append(columns, c)
		}
	}
	return columns
}

// nested returns the struct behind a type that JSON writes field by field.
func nested(t reflect.Type) (reflect.Type, bool) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	methods := reflect.PointerTo(t)
	return t, t.Kind() == reflect.Struct &&
		!methods.Implements(reflect.TypeFor[encoding.TextMarshaler]()) && !methods.Implements(reflect.TypeFor[json.Marshaler]())
}

func (c column) cell(row reflect.Value) (string, error) {
	field, present := fieldAt(row, c.path)
	if !present {
		return "", nil
	}
	var currency domain.Currency
	if code, present := fieldAt(row, c.currency); present && c.currency != nil {
		currency = domain.Currency(code.String())
	}
	return cell(field, currency)
}

// fieldAt reports false if a nil pointer is on the path or at its end.
func fieldAt(row reflect.Value, path []int) (reflect.Value, bool) {
	field, err := row.FieldByIndexErr(path)
	field = reflect.Indirect(field)
	return field, err == nil && field.IsValid()
}
