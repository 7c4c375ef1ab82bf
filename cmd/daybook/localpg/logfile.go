package localpg

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
)

const (
	maxLogBytes = 4 << 20
	quotedBytes = 2 << 10
)

// logFile is the path of the file that takes PostgreSQL's output.
type logFile string

// open is for appending, which lets trim shorten the file under its writers.
func (l logFile) open() (*os.File, error) {
	return os.OpenFile(string(l), os.O_WRONLY|os.O_CREATE|os.O_APPEND|syscall.O_NOFOLLOW, 0o600)
}

// trim cuts a log that has outgrown maxLogBytes to the newest half of that.
// PostgreSQL's own rotation can bound a log's age, but not its size.
func (l logFile) trim() error {
	info, err := os.Stat(string(l))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil || info.Size() <= maxLogBytes {
		return err
	}
	kept, err := l.tail(maxLogBytes / 2)
	if err != nil {
		return err
	}
	return l.replace(kept)
}

func (l logFile) replace(text string) error {
	file, err := l.open()
	if err != nil {
		return err
	}
	if err = file.Truncate(0); err == nil {
		_, err = file.WriteString(text)
	}
	return errors.Join(err, file.Close())
}

// tail returns the whole lines among the last n bytes.
func (l logFile) tail(n int64) (string, error) {
	file, err := os.OpenFile(string(l), os.O_RDONLY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return "", err
	}
	data, err := io.ReadAll(io.NewSectionReader(file, max(size-n, 0), n))
	text := string(data)
	if size > n {
		_, text, _ = strings.Cut(text, "\n")
	}
	return text, err
}

// explain adds the end of the log to err.
func (l logFile) explain(err error) error {
	text, _ := l.tail(quotedBytes)
	if text == "" {
		return err
	}
	return fmt.Errorf("%w; %s ends:\n%s", err, l, strings.TrimSpace(text))
}
