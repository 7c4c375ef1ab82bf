package audit

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"

	"golang.org/x/mod/sumdb/tlog"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"daybook/domain"
)

const (
	// maxLineBytes is above the largest append.
	maxLineBytes = 1 << 20
	chunkBytes   = 256 << 10
	chunkLines   = 512
)

// Entry is one event of an export. It is good only during the call that it is passed to.
type Entry struct {
	// Event has no Fact unless the reading asks for facts.
	domain.Event
	Stored []byte

	line, index int64
	text        []byte
	hash        tlog.Hash
	err         error
}

func (e *Entry) isSeal() bool { return bytes.HasPrefix(e.text, []byte(sealField)) }

// parse does all the work on a line that needs no other line.
func (e *Entry) parse(decode decoder) {
	if e.err != nil || e.isSeal() {
		return
	}
	line, err := splitLine(e.text)
	if e.err = err; err != nil {
		return
	}
	e.index, e.Stored, e.hash = line.index, line.stored, tlog.RecordHash(line.stored)
	if e.Event, e.err = decode(e.Stored); !line.states(e.hash) {
		e.err = errors.New("the event has been changed: it does not have the hash on its line")
	}
}

type decoder func(stored []byte) (domain.Event, error)

// chunk is a run of lines that one goroutine parses.
type chunk struct {
	text    []byte
	entries []Entry
	parsed  chan struct{}
}

// eachLine parses on every core and hands the lines over in order, with a few chunks in memory at a time. Blank lines are left out.
func eachLine(ctx context.Context, from io.Reader, decode decoder, take func(*Entry) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ahead := 2 * runtime.GOMAXPROCS(0)
	s := splitter{lines: bufio.NewScanner(asText(from)), decode: decode, full: make(chan *chunk, ahead), spent: make(chan *chunk, ahead+2)}
	s.lines.Buffer(make([]byte, chunkBytes), maxLineBytes)
	go s.run(ctx)
	for c := range s.full {
		<-c.parsed
		for i := range c.entries {
			if err := take(&c.entries[i]); err != nil {
				return err
			}
		}
		s.spent <- c
	}
	return ctx.Err()
}

// asText drops a byte-order mark, and reads UTF-16 if the mark says so. Other bytes pass unchanged.
func asText(from io.Reader) io.Reader {
	return transform.NewReader(bufio.NewReaderSize(from, chunkBytes), unicode.BOMOverride(transform.Nop))
}

type splitter struct {
	lines  *bufio.Scanner
	number int64
	decode decoder
	// spent has room for every chunk there can be: those in full, one being filled and one being taken.
	full, spent chan *chunk
}

func (s *splitter) run(ctx context.Context) {
	defer close(s.full)
	for more := true; more && ctx.Err() == nil; {
		c := s.blank()
		more = s.fill(c)
		go func() {
			defer close(c.parsed)
			for i := range c.entries {
				c.entries[i].parse(s.decode)
			}
		}()
		select {
		case s.full <- c:
		case <-ctx.Done():
		}
	}
}

func (s *splitter) blank() *chunk {
	select {
	case c := <-s.spent:
		return &chunk{c.text[:0], c.entries[:0], make(chan struct{})}
	default:
		return &chunk{parsed: make(chan struct{})}
	}
}

// fill ends with an entry for the error if the input cannot be read on.
func (s *splitter) fill(c *chunk) (more bool) {
	for len(c.text) < chunkBytes && len(c.entries) < chunkLines {
		if s.number++; !s.lines.Scan() {
			break
		}
		if line := bytes.TrimSpace(s.lines.Bytes()); len(line) > 0 {
			c.text = append(c.text, line...)
			c.entries = append(c.entries, Entry{line: s.number, text: c.text[len(c.text)-len(line):]})
		}
	}
	err := s.lines.Err()
	if errors.Is(err, bufio.ErrTooLong) {
		err = fmt.Errorf("it is longer than %d bytes, which no event is", maxLineBytes)
	}
	if err != nil {
		c.entries = append(c.entries, Entry{line: s.number, err: err})
	}
	return err == nil && (len(c.text) >= chunkBytes || len(c.entries) >= chunkLines)
}
