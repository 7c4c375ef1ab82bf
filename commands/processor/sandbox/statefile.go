package sandbox

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"github.com/go-json-experiment/json"
)

const (
	stateHeader  = `{"daybook_sandbox":1}` + "\n"
	maxLineBytes = 1 << 20
)

// stateFile is a header and then a line for each change. It is written but not
// flushed, which is enough to outlive the process though not the machine.
type stateFile struct{ *os.File }

func openStateFile(path string, restore func(change)) (*stateFile, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	f := &stateFile{file}
	if err := f.load(restore); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *stateFile) load(restore func(change)) error {
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return fmt.Errorf("another sandbox may be using it: %w", err)
	}
	lines := bufio.NewReaderSize(f, maxLineBytes)
	header, err := lines.ReadSlice('\n')
	switch {
	case len(header) == 0 && errors.Is(err, io.EOF):
		_, err = f.WriteString(stateHeader)
		return err
	case !bytes.Equal(header, []byte(stateHeader)):
		return errors.New("it was not written by a sandbox")
	}
	return f.replay(lines, restore)
}

// replay cuts off a last line that a kill left unfinished. Nobody was told of that change.
func (f *stateFile) replay(lines *bufio.Reader, restore func(change)) error {
	for number, end := 2, len(stateHeader); ; number++ {
		line, err := lines.ReadSlice('\n')
		if errors.Is(err, io.EOF) {
			return f.Truncate(int64(end))
		}
		var c change
		if err = cmp.Or(err, json.Unmarshal(line, &c)); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		restore(c)
		end += len(line)
	}
}

func (f *stateFile) append(c change) error {
	line, err := json.Marshal(&c)
	if err == nil {
		_, err = f.Write(append(line, '\n'))
	}
	return err
}
