package api

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"daybook/domain"
)

const (
	maxBodyBytes = 64 << 10
	// maxFieldBytes keeps an error from sending a whole body back as a field's name. What encloses a longer one is named instead.
	maxFieldBytes = 2 * domain.MaxNameBytes
)

func readBytes(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	if r.ContentLength > limit {
		return nil, tooLarge(limit)
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge(limit)
	} else if errors.Is(err, errNoRoom) {
		return nil, errNoRoom
	} else if err != nil {
		return nil, domain.Invalid("body", "did not arrive whole")
	}
	return body, nil
}

func tooLarge(limit int64) error {
	return newProblem(http.StatusRequestEntityTooLarge, codeBodyTooLarge, fmt.Sprintf("the body must be at most %d bytes", limit))
}

// decodeBody reads a JSON object. No body at all counts as an empty one.
func decodeBody[C any](body []byte, command *C, options ...json.Options) error {
	switch body = bytes.TrimSpace(body); {
	case len(body) == 0:
		return nil
	case body[0] != '{':
		return domain.Invalid("body", "must be a JSON object")
	}
	err := blame(json.Unmarshal(body, command, append(options, json.RejectUnknownMembers(true))...))
	if invalid, ok := errors.AsType[*domain.InvalidError](err); ok && len(invalid.Field) > maxFieldBytes {
		invalid.Field = cmp.Or(invalid.Field[:max(0, strings.LastIndexByte(invalid.Field[:maxFieldBytes], '.'))], "body")
	}
	return err
}

// blame names the field at fault. The decoder's own messages quote values, which may be card data.
func blame(err error) error {
	if invalid, ok := errors.AsType[*domain.InvalidError](err); ok {
		return invalid
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return domain.Invalid(fieldAt(syntax.JSONPointer), "is given more than once")
		}
		return domain.Invalid(fieldAt(syntax.JSONPointer), "is not valid JSON in valid Unicode, at byte %d", syntax.ByteOffset)
	}
	if meaning, ok := errors.AsType[*json.SemanticError](err); ok {
		if errors.Is(err, json.ErrUnknownName) {
			return domain.Invalid(fieldAt(meaning.JSONPointer), "is not a field of this request")
		}
		return domain.Invalid(fieldAt(meaning.JSONPointer), "must be %s", describeType(meaning.GoType))
	}
	return err
}

func fieldAt(pointer jsontext.Pointer) string {
	return cmp.Or(strings.Join(slices.Collect(pointer.Tokens()), "."), "body")
}

const timeExample = "an RFC 3339 time, such as 2027-01-31T12:00:00Z"

func describeType(t reflect.Type) string {
	switch {
	case t == reflect.TypeFor[domain.Amount]():
		return fmt.Sprintf("a whole number of minor units from 1 to %d, without quotes", domain.MaxAmount)
	case t == reflect.TypeFor[time.Time]():
		return timeExample
	case t == reflect.TypeFor[domain.OperationID]():
		return "an operation's ID"
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() == reflect.Int64:
		return "a whole number"
	case t.Kind() == reflect.String:
		return "a string"
	case t.Kind() == reflect.Slice:
		return "an array"
	default:
		return "an object"
	}
}
