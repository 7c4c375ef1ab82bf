package domain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Limits on what a client may send.
const (
	MaxNameBytes          = 255
	MaxProseCharacters    = 1000
	MaxMetadataKeys       = 50
	MaxMetadataCharacters = 500
)

// InvalidError is a request that must be corrected. Nothing is stored for it.
// It never quotes the value, which might be card data.
type InvalidError struct {
	Field   string
	Problem string
	// CardData is set when the field holds something that must never enter the log.
	CardData bool
}

func (e *InvalidError) Error() string { return e.Field + " " + e.Problem }

// Invalid returns an *InvalidError. The problem reads on from the field's name,
// which is withheld if the client put card data in it.
func Invalid(field, problem string, args ...any) error {
	if holdsCardData(field) {
		return cardData("a field's name")
	}
	return &InvalidError{Field: field, Problem: fmt.Sprintf(problem, args...)}
}

func cardData(field string) error {
	return &InvalidError{Field: field, Problem: "looks like card data, which must never enter the log", CardData: true}
}

// ValidateText refuses what PostgreSQL cannot hold as text.
func ValidateText(field, text string) error {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return Invalid(field, "must be valid Unicode without NUL")
	}
	return nil
}

// validateReference allows any digits: order numbers often look like card numbers.
func validateReference(field, text string) error {
	switch {
	case holdsTrackData(text):
		return cardData(field)
	case len(text) > MaxNameBytes:
		return Invalid(field, "must be at most %d bytes", MaxNameBytes)
	}
	return ValidateText(field, text)
}

func validateName(field, text string) error {
	if holdsCardNumber(text) {
		return cardData(field)
	}
	return validateReference(field, text)
}

func validateProse(field, text string, maxCharacters int) error {
	switch {
	case holdsCardData(text):
		return cardData(field)
	case utf8.RuneCountInString(text) > maxCharacters:
		return Invalid(field, "must be at most %d characters", maxCharacters)
	}
	return ValidateText(field, text)
}

func required(field, text string) error {
	if text == "" {
		return Invalid(field, "is required")
	}
	return nil
}

// validateReason checks the reason that a manual action must give.
func validateReason(reason string) error {
	return cmp.Or(required("reason", strings.TrimSpace(reason)), validateProse("reason", reason, MaxProseCharacters))
}

// Metadata is a client's own notes on an object.
type Metadata map[string]string

// UnmarshalJSONFrom refuses null values, which would otherwise read as empty strings.
func (m *Metadata) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	var values map[string]*string
	if err := json.UnmarshalDecode(decoder, &values); err != nil || len(values) == 0 {
		return err
	}
	*m = make(Metadata, len(values))
	for key, value := range values {
		if value == nil {
			return Invalid("metadata."+key, "must be a string")
		}
		(*m)[key] = *value
	}
	return nil
}

func (m Metadata) validate() error {
	if len(m) > MaxMetadataKeys {
		return Invalid("metadata", "must have at most %d keys", MaxMetadataKeys)
	}
	for _, key := range m.keys() {
		switch {
		case namesCardData(key) || holdsCardData(key):
			return cardData("metadata")
		case key == "" || validateReference("metadata", key) != nil:
			return Invalid("metadata", "keys must be 1 to %d bytes of valid Unicode without NUL", MaxNameBytes)
		}
		if err := validateProse("metadata."+key, m[key], MaxMetadataCharacters); err != nil {
			return err
		}
	}
	return nil
}

func (m Metadata) fields(f fields) fields {
	for _, key := range m.keys() {
		f = append(f, "metadata."+key, m[key])
	}
	return f
}

func (m Metadata) keys() []string { return slices.Sorted(maps.Keys(m)) }
