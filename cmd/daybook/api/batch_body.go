package api

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"daybook/domain"
)

// batchItems is a batch's commands, still as text.
type batchItems []jsontext.Value

// UnmarshalJSONFrom stops at the limit, and refuses a second list, which the lenient options would let replace the first.
func (items *batchItems) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if *items != nil {
		return domain.Invalid("commands", "is given more than once")
	}
	if token, err := decoder.ReadToken(); err != nil {
		return err
	} else if token.Kind() != '[' {
		return domain.Invalid("commands", "must be an array")
	}
	for *items = (batchItems{}); decoder.PeekKind() != ']'; {
		item, err := decoder.ReadValue()
		if err != nil {
			return err
		} else if len(*items) == maxBatchCommands {
			return errBatchSize
		}
		*items = append(*items, item.Clone())
	}
	_, err := decoder.ReadToken()
	return err
}

var errBatchSize = domain.Invalid("commands", "must be from 1 to %d", maxBatchCommands)

func readBatch(w http.ResponseWriter, r *http.Request) (batchItems, error) {
	if err := readParameters(r).finish(); err != nil {
		return nil, err
	}
	body, err := readBytes(w, r, maxBatchBytes)
	if err != nil {
		return nil, err
	}
	return decodeBatch(body)
}

// decodeBatch is lenient about what is inside a command, so that a fault there fails that command alone.
func decodeBatch(body []byte) (batchItems, error) {
	var batch struct {
		Commands batchItems `json:"commands"`
	}
	lenient := json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if err := decodeBody(body, &batch, lenient); err != nil {
		return nil, err
	}
	if len(batch.Commands) == 0 {
		return nil, errBatchSize
	}
	return batch.Commands, nil
}

// batchItem is one of a batch's commands.
type batchItem struct {
	Key  domain.IdempotencyKey `json:"idempotency_key"`
	Path string                `json:"path"`
	Body jsontext.Value        `json:"body"`
}

// decodeBatchItem names a field of the body as it would be named had the command come alone.
func decodeBatchItem(text jsontext.Value) (item batchItem, err error) {
	err = decodeBody(text, &item)
	if invalid, ok := errors.AsType[*domain.InvalidError](err); ok {
		invalid.Field = cmp.Or(strings.TrimPrefix(invalid.Field, "body."), "body")
	}
	return item, err
}
