package settlement

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"daybook/domain"
)

// row reads the cells of one movement, and keeps the first fault.
type row struct {
	*layout
	options *Options
	cells   []string
	number  int
	// places has the place of each column that was asked for, under the name by which it was. A file's rows share it.
	places map[string]int

	fault error
	// doubt is a value that can be read in two ways, unless the rest of the file shows which.
	doubt error
}

// ignorable reports an empty row, a repeat of the header, or one of the format's own notes.
func (r *row) ignorable() bool {
	cells := trimBlank(r.cells)
	return len(cells) == 0 || slices.Equal(cells, r.header) || (r.format.ignores != nil && r.format.ignores(r))
}

// line leaves the ID empty if the file gives none, and returns the content instead.
func (r *row) line() (line domain.Line, c content) {
	line = r.format.read(r)
	if line.Kind != domain.LineOther {
		line.Label = ""
	}
	if line.OriginalCurrency == line.Currency {
		line.Original, line.OriginalCurrency = 0, ""
	}
	checked := line
	if line.ID == "" {
		c, checked.ID = contentOf(line), "to come"
	}
	if err := checked.Validate(); err != nil && r.fault == nil && r.doubt == nil {
		r.fault = &Error{r.number, err.Error()}
	}
	return line.Storable(), c
}

func (r *row) refuse(column string, problem error) {
	value := domain.StorableReason(r.text(column))
	if i, ok := r.columns[bare(column)]; ok {
		column = domain.StorableReason(r.header[max(i, 0)])
	}
	err := &Error{r.number, fmt.Sprintf("%s is %.60q, which %v", column, value, problem)}
	if _, ambiguous := errors.AsType[ambiguity](problem); ambiguous && r.doubt == nil {
		r.doubt = err
	} else if !ambiguous && r.fault == nil {
		r.fault = err
	}
}

// ambiguity is a problem that an option would settle.
type ambiguity string

func (a ambiguity) Error() string { return string(a) }

// text is empty for a column that the file does not have.
func (r *row) text(column string) string {
	i := r.place(column)
	if i == twice && r.fault == nil {
		r.fault = &Error{Cause: "the header has the column " + column + " twice; remove one"}
	}
	if i < 0 || i >= len(r.cells) {
		return ""
	}
	return r.cells[i]
}

func (r *row) place(column string) int {
	i, known := r.places[column]
	if !known {
		if i, known = r.columns[bare(column)]; !known {
			i = absent
		}
		r.places[column] = i
	}
	return i
}

// first returns the first of the columns that has a value, or else the last.
func (r *row) first(columns ...string) string {
	for _, column := range columns {
		if r.text(column) != "" {
			return column
		}
	}
	return columns[len(columns)-1]
}

// scientific is how a spreadsheet writes a number that is too long for its cell.
var scientific = regexp.MustCompile(`^-?\d(?:[.,]\d+)?[Ee][+-]\d+$`)

// inThousands is a long reference that a spreadsheet has taken for a quantity.
var inThousands = regexp.MustCompile(`^[1-9]\d{0,2}(?:[.,' \x{a0}\x{202f}]\d{3}){2,}$`)

func (r *row) reference(column string) string {
	text := r.text(column)
	switch {
	case strings.Contains(text, "+") && scientific.MatchString(text):
		r.refuse(column, errors.New("a spreadsheet has rounded; use the file as it was downloaded, or import the column as text"))
	case strings.ContainsAny(text, ".,' \u00a0\u202f") && inThousands.MatchString(text):
		r.refuse(column, errors.New("a spreadsheet has written as a number; use the file as it was downloaded, or import the column as text"))
	case strings.ContainsRune(text, utf8.RuneError):
		r.refuse(column, errors.New("is not UTF-8; save the file as CSV UTF-8"))
	}
	if digits, cut := strings.CutSuffix(text, ".0"); cut && strings.Trim(digits, "0123456789") == "" {
		return digits // a data frame has taken the column for numbers
	}
	return text
}

// operation returns the first of the columns' values that is one of Daybook's IDs. A payment's or a payout's stands for its first operation.
func (r *row) operation(columns ...string) domain.OperationID {
	for _, column := range columns {
		var named domain.Subject
		if text := r.text(column); text == "" || named.UnmarshalText([]byte(strings.ToLower(text))) != nil {
			continue
		}
		if named.IsDebit() {
			return domain.Companion(named.Stream)
		} else if id := domain.OperationID(named.Stream); named.IsPayment() || named == id.Subject() {
			return id
		}
	}
	return domain.OperationID{}
}

func (r *row) currency(column string) domain.Currency {
	currency := domain.Currency(r.text(column)).Canonical()
	if currency == "" {
		r.refuse(column, errors.New("is not a currency; if the row holds totals or units, remove it"))
	} else if !currency.InUse() {
		r.refuse(column, errors.New("is not the ISO 4217 code of a currency in use"))
	}
	return currency
}

// amount reads major units. An empty cell is zero.
func (r *row) amount(column string, currency domain.Currency) domain.Amount {
	amount, err := r.options.amount(r.text(column), currency)
	if err != nil && scientific.MatchString(r.text(column)) {
		r.refuse(column, errors.New("a spreadsheet may have rounded; use the file as it was downloaded, or format the column as a number"))
	} else if err != nil {
		r.refuse(column, err)
	}
	return amount
}

// stated is amount for a cell that must not be empty.
func (r *row) stated(column string, currency domain.Currency) domain.Amount {
	if r.text(column) == "" {
		r.refuse(column, errNotAmount)
	}
	return r.amount(column, currency)
}

// time reads a time that is in the zone unless it names its own.
func (r *row) time(column string, zone *time.Location) time.Time {
	t, err := r.options.time(r.text(column), zone)
	if err != nil {
		r.refuse(column, err)
	}
	return t
}

// kind looks a type up by its bare name.
func (r *row) kind(column string, kinds map[string]domain.LineKind) (kind domain.LineKind, label string) {
	label = r.text(column)
	if kind, known := kinds[bare(label)]; known {
		return kind, label
	}
	return domain.LineOther, label
}
