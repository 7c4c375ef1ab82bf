// Package settlement reads processors' settlement files into lines. It knows nothing of the
// ledger, holds no more of a file in memory than one row, and never guesses what a value means.
package settlement

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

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

	source  *io.SectionReader
	layout  layout
	options Options
	// repeated has, sorted, the contents that several lines without an ID share.
	repeated []uint64
}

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
	f.Lines = 0
	for r, err := range f.layout.rows(f.source, &f.options) {
		if err != nil {
			return nil, err
		}
		if f.Lines++; f.Lines > MaxLines {
			return nil, &Error{r.number, fmt.Sprintf("a file may have %d lines; split it", MaxLines)}
		}
		line, content := r.line()
		switch {
		case r.fault != nil:
			return nil, r.fault
		case r.doubt != nil && doubt == nil:
			doubt = r.doubt
		case line.ID == "":
			contents = append(contents, content.short())
		}
	}
	f.repeated = repeats(contents)
	return doubt, nil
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
		for r, err := range f.layout.rows(f.source, new(f.options)) {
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
		l.Kind, l.Operation, l.Reference, l.Parent, l.Gross, l.Fee, l.Net, l.Currency, strings.ToLower(l.Batch), l.EffectiveAt.Format("200601021504")))
}

func (c content) short() uint64 { return binary.BigEndian.Uint64(c[:]) }

func (c content) id(occurrence uint32) string {
	return fmt.Sprintf("row_%s_%d", hex.EncodeToString(c[:16]), occurrence)
}
