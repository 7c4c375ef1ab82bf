package settlement

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode"

	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxPreamble is how many rows may come before the header.
	maxPreamble = 50
	// maxRowBytes keeps a quote that is never closed from drawing the whole file into memory.
	maxRowBytes = 1 << 20
)

var errLongRow = errors.New("the row is over 1 MiB long; is a closing quote missing?")

// records reads a file's rows as text, each within a budget of bytes.
type records struct {
	csv     *csv.Reader
	text    io.Reader
	budget  int
	afterCR bool
	// inLine is set while the last byte read is no line break.
	inLine bool
	// number is the line on which the latest row began.
	number int
}

func newRecords(source *io.SectionReader, separator rune) *records {
	bytes := io.NewSectionReader(source, 0, source.Size())
	r := &records{text: transform.NewReader(bytes, utf.BOMOverride(utf.UTF8.NewDecoder()))}
	r.csv = csv.NewReader(r)
	r.csv.Comma, r.csv.FieldsPerRecord, r.csv.ReuseRecord, r.csv.TrimLeadingSpace = separator, -1, true, separator != '\t'
	return r
}

// Read ends every line in LF. Package csv would take a file whose lines end in CR for one row.
func (r *records) Read(into []byte) (int, error) {
	if r.budget <= 0 {
		return 0, errLongRow
	}
	n, err := r.text.Read(into)
	r.budget -= n
	kept := into[:0]
	for _, b := range into[:n] {
		if b == '\r' {
			kept = append(kept, '\n')
		} else if b != '\n' || !r.afterCR {
			kept = append(kept, b)
		}
		r.afterCR = b == '\r'
	}
	if len(kept) > 0 {
		r.inLine = kept[len(kept)-1] != '\n'
	}
	return len(kept), err
}

// next returns the cells of a row, trimmed. They are good until the next call.
func (r *records) next() ([]string, error) {
	r.budget = maxRowBytes
	cells, err := r.csv.Read()
	if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
		return nil, &Error{malformed.StartLine, "the row is cut off or badly quoted: " + malformed.Err.Error()}
	} else if errors.Is(err, errLongRow) {
		return nil, &Error{r.number + 1, err.Error()}
	} else if err != nil {
		return nil, err
	}
	r.number, _ = r.csv.FieldPos(0)
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells, nil
}

// layout is how a file is written.
type layout struct {
	format    *format
	separator rune
	// preamble counts the rows up to and with the header.
	preamble int
	header   []string
	columns  map[string]int
}

// These stand for the place of a column whose name another has too, and of one that the file lacks.
const (
	twice  = -1
	absent = -2
)

// bare is a name without its letter case, and without what stands between its words.
func bare(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

func newLayout(header []string, separator rune, preamble int) layout {
	l := layout{separator: separator, preamble: preamble, header: slices.Clone(trimBlank(header)), columns: map[string]int{}}
	for i, cell := range l.header {
		name := bare(cell)
		if _, taken := l.columns[name]; taken {
			i = twice
		}
		l.columns[name] = i
	}
	if i := slices.IndexFunc(formats, func(f *format) bool { return f.recognizes(l.has) }); i >= 0 {
		l.format = formats[i]
	}
	return l
}

func (l *layout) has(name string) bool { _, ok := l.columns[bare(name)]; return ok }

func trimBlank(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// findLayout takes for the header the first row that, under some separator, has a format's telling columns.
func findLayout(source *io.SectionReader) (layout, error) {
	for _, separator := range ",;\t|" {
		records := newRecords(source, separator)
		for count := 1; count <= maxPreamble; count++ {
			cells, err := records.next()
			if _, title := errors.AsType[*Error](err); err != nil && !title && !errors.Is(err, io.EOF) {
				return layout{}, err
			}
			if l := newLayout(cells, separator, count); l.format != nil {
				return l, cmp.Or(l.format.checkColumns(l.has, records.number), l.checkSpelling(records.number))
			}
		}
	}
	return layout{}, &Error{Cause: "the file has no header of a known format: Stripe's itemized reports, Adyen's settlement details, " +
		"PayPal's STL, or a CSV with the columns type, gross, currency and date"}
}

// rows yields the rows that hold a movement, and an error last. A row is good until the next one.
func (l *layout) rows(source *io.SectionReader, options *Options, counted *tally) iter.Seq2[*row, error] {
	return func(yield func(*row, error) bool) {
		records, r, places := newRecords(source, l.separator), new(row), map[string]int{}
		for range l.preamble {
			cells, _ := records.next() // findLayout has read these
			_ = counted.note(&row{layout: l, cells: cells, places: places})
		}
		for {
			cells, err := records.next()
			*r = row{layout: l, options: options, cells: cells, number: records.number, places: places}
			switch {
			case errors.Is(err, io.EOF):
				if err = cmp.Or(counted.end(), counted.checkLastRow(r, records)); err == nil {
					return
				}
			case err == nil && r.ignorable():
				if err = counted.note(r); err == nil {
					continue
				}
			case err == nil && (len(cells) < len(l.header) || len(trimBlank(cells)) > len(l.header)):
				err = &Error{r.number, fmt.Sprintf("the row has %d cells and the header has %d; is it cut off, or is a quote missing?", len(cells), len(l.header))}
			}
			if counted.movements, counted.lastIsMovement = counted.movements+1, true; !yield(r, err) || err != nil {
				return
			}
		}
	}
}
