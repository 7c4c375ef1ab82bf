// Package settlement reads processors' settlement files into lines. It knows nothing of the
// ledger, holds no more of a file in memory than one row, and never guesses what a value means.
package settlement

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"daybook/domain"
)

// Limits on a file.
const (
	MaxBytes = 512 << 20
	MaxLines = 5_000_000
)

// Options settle what a file leaves open. The zero value leaves it to the file to show.
type Options struct {
	Decimal DecimalMark
	Dates   DateOrder
	// Zone is that of times that name none. Nil means UTC.
	Zone *time.Location
}

// Error is a reason to refuse a file.
type Error struct {
	// Line counts from 1, and is 0 if no one line is at fault.
	Line  int
	Cause string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Cause
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Cause)
}

// File is a file of which every line can be read.
type File struct {
	Format Format
	Lines  int
	// Completeness is empty for a format that has no way to show it.
	Completeness Completeness

	source  *io.SectionReader
	layout  layout
	options Options
	// repeated has, sorted, the contents that several lines without an ID share.
	repeated []uint64
	// keys has, sorted, the content of each line without an ID, and the ID of each other that is domain.Line.Unguarded.
	keys []uint64
	// likenesses are those of the earlier lines that the file's may repeat.
	likenesses set[domain.Likeness]
	extent     extent
}

// Completeness says whether a file has shown that it is whole.
type Completeness string

// A file is Confirmed by a last row that counts the others. One that is Unconfirmed may have been cut between two rows.
const (
	Confirmed   Completeness = "confirmed"
	Unconfirmed Completeness = "unconfirmed"
)

// Open reads and checks a whole file. It fails with an *Error if the file is at fault.
func Open(source io.ReaderAt, size int64, options Options) (*File, error) {
	f := &File{source: io.NewSectionReader(source, 0, size), options: options}
	var err error
	if f.layout, err = findLayout(f.source); err != nil {
		return nil, err
	}
	f.Format = f.layout.format.name
	// A value that can be read in two ways may be settled by a later one, and is then read again.
	doubt, err := f.check()
	if err == nil && doubt != nil {
		doubt, err = f.check()
	}
	if err = errors.Join(err, doubt); err != nil {
		return nil, err
	}
	return f, nil
}

// check returns the first value that was ambiguous when it was read, or else the first fault.
func (f *File) check() (doubt, fault error) {
	var contents []uint64
	counted, converted := newTally(), conversions{}
	f.Lines, f.keys, f.likenesses, f.extent = 0, nil, nil, extent{}
	for r, err := range f.layout.rows(f.source, &f.options, counted) {
		if err != nil {
			return nil, err
		}
		if f.Lines++; f.Lines > MaxLines {
			return nil, &Error{r.number, fmt.Sprintf("a file may have %d lines; split it", MaxLines)}
		}
		line, content := r.line()
		if r.fault != nil {
			return nil, r.fault
		} else if doubt = cmp.Or(doubt, r.doubt); doubt != nil {
			continue
		} else if err := converted.add(line, r.number); err != nil {
			return nil, err
		}
		if line.ID == "" {
			contents = append(contents, content.short())
		}
		f.index(line, content)
	}
	f.likenesses.sort()
	slices.Sort(f.keys)
	f.extent.batches.sort()
	f.repeated, f.Completeness = repeats(contents), counted.completeness(f.Format)
	return doubt, nil
}

// index keeps what it takes to hold the file against earlier ones.
func (f *File) index(line domain.Line, c content) {
	f.extent.add(line)
	if line.ID == "" || line.Unguarded() {
		f.keys = append(f.keys, keyOf(line.ID, c))
	}
	if line.ID = cmp.Or(line.ID, domain.ContentIDPrefix); line.NeedsComparing() {
		for _, likeness := range line.Likenesses() {
			f.likenesses.add(likeness)
		}
	}
}

func keyOf(id string, c content) uint64 {
	if id != "" {
		c = sha256.Sum256([]byte(id))
	}
	return c.short()
}

// Has reports whether the file has a line under this ID. It knows only those without one of their own, and the domain.Line.Unguarded.
func (f *File) Has(id string) bool {
	if _, found := slices.BinarySearch(f.keys, keyOf(id, content{})); found {
		return true
	}
	var (
		c          []byte
		occurrence int
	)
	if _, err := fmt.Sscanf(id, domain.ContentIDPrefix+"%32x_%d", &c, &occurrence); err != nil || len(c) != idBytes || occurrence < 1 {
		return false
	}
	key := binary.BigEndian.Uint64(c)
	first, _ := slices.BinarySearch(f.keys, key)
	return occurrence <= len(f.keys)-first && f.keys[first+occurrence-1] == key
}

func repeats(values []uint64) (repeated []uint64) {
	slices.Sort(values)
	for i := 1; i < len(values); i++ {
		if values[i] == values[i-1] && (i == 1 || values[i] != values[i-2]) {
			repeated = append(repeated, values[i])
		}
	}
	return repeated
}

// All yields the lines in order, and an error last. A line to which the file gives no ID
// is known by its content and by how many like it came before, so twins stay two movements.
func (f *File) All() iter.Seq2[domain.Line, error] {
	return func(yield func(domain.Line, error) bool) {
		seen := make([]uint32, len(f.repeated))
		for r, err := range f.layout.rows(f.source, new(f.options), newTally()) {
			if err != nil {
				yield(domain.Line{}, err)
				return
			}
			line, content := r.line()
			if line.ID == "" {
				occurrence := uint32(1)
				if i, repeated := slices.BinarySearch(f.repeated, content.short()); repeated {
					seen[i]++
					occurrence = seen[i]
				}
				line.ID = content.id(occurrence)
			}
			if !yield(line, r.fault) || r.fault != nil {
				return
			}
		}
	}
}

// content stands for what a line says. Imported lines are known by it for ever, so it may never change.
type content [sha256.Size]byte

// contentOf takes the time as it was written and to the minute, since spreadsheets drop seconds.
func contentOf(l domain.Line) content {
	return sha256.Sum256(fmt.Appendf(nil, "%s %s %q %q %d %d %d %s %q %s",
		l.Kind, l.Operation, spelling(l.Reference), spelling(l.Parent), l.Gross, l.Fee, l.Net, l.Currency,
		strings.ToLower(spelling(l.Batch)), l.EffectiveAt.Format("200601021504")))
}

// spelling is the same for text whose accents are composed or not, and that is padded with NULs or not.
func spelling(text string) string { return norm.NFC.String(strings.ReplaceAll(text, "\x00", "")) }

func (c content) short() uint64 { return binary.BigEndian.Uint64(c[:]) }

// idBytes is how much of the content is in an ID.
const idBytes = 16

func (c content) id(occurrence uint32) string {
	return fmt.Sprintf("%s%x_%d", domain.ContentIDPrefix, c[:idBytes], occurrence)
}
