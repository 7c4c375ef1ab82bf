// Package audit writes a tenant's history as an export, and checks one with no server and no database.
//
// An export is JSON Lines: a line for each event, with the stored bytes as they are, and then the checkpoint of those events.
package audit

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"iter"
	"strconv"

	"github.com/go-json-experiment/json"
	"golang.org/x/mod/sumdb/tlog"

	"daybook/domain/merkle"
)

const (
	indexField = `{"index":`
	hashField  = `,"hash":"`
	eventField = `","event":`
	sealField  = `{"checkpoint":`
)

var errNotALine = errors.New("it is cut short, or is no line of an export; a tool that reformats JSON destroys the signed bytes")

// seal is an export's last line.
type seal struct {
	Checkpoint  string `json:"checkpoint"`
	VerifierKey string `json:"verifier_key"`
}

// Write exports the events that a checkpoint covers. After an error the checkpoint is missing, so what was written never verifies.
func Write(to io.Writer, events iter.Seq2[[]byte, error], checkpoint merkle.Checkpoint) error {
	out, index := bufio.NewWriterSize(to, 64<<10), int64(0)
	for stored, err := range events {
		if err == nil {
			_, err = out.Write(appendLine(out.AvailableBuffer(), index, stored))
		}
		if index++; err != nil {
			return err
		}
	}
	last, err := json.Marshal(seal{checkpoint.Note, checkpoint.VerifierKey})
	if err != nil {
		return err
	}
	_, _ = out.Write(append(last, '\n')) // Flush reports any error
	return out.Flush()
}

// appendLine gives each event its index and hash. They prove nothing, but let a reader say where a file was damaged.
func appendLine(line []byte, index int64, stored []byte) []byte {
	hash := tlog.RecordHash(stored)
	line = strconv.AppendInt(append(line, indexField...), index, 10)
	line = base64.StdEncoding.AppendEncode(append(line, hashField...), hash[:])
	return append(append(append(line, eventField...), stored...), "}\n"...)
}

// eventLine is a line taken apart.
type eventLine struct {
	index        int64
	hash, stored []byte
}

func splitLine(line []byte) (l eventLine, err error) {
	if bytes.IndexByte(line, '\r') >= 0 {
		return l, errors.New("it holds a carriage return; lines must end in LF or CRLF")
	}
	rest, opens := bytes.CutPrefix(line, []byte(indexField))
	index, rest, _ := bytes.Cut(rest, []byte(hashField))
	l.hash, rest, _ = bytes.Cut(rest, []byte(eventField))
	stored, closes := bytes.CutSuffix(rest, []byte("}"))
	if l.index, err = strconv.ParseInt(string(index), 10, 64); err != nil || !opens || !closes {
		return l, errNotALine
	}
	l.stored = stored
	return l, nil
}

func (l eventLine) states(hash tlog.Hash) bool {
	var text [44]byte
	base64.StdEncoding.Encode(text[:], hash[:])
	return bytes.Equal(text[:], l.hash)
}
