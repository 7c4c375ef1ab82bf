package checker

import (
	"bufio"
	"bytes"
	"io"
	"slices"
)

// Effect is what a consumer did about one event.
type Effect struct {
	Times int
	// Body is the digest of the event as the consumer got it.
	Body Digest
}

// JudgeConsumer requires one effect for each event of the types, or of any type if none is given, and no other.
func (l *Ledger) JudgeConsumer(name string, effects map[ID]Effect, types ...string) {
	for id, e := range l.events {
		var want Effect
		if len(types) == 0 || slices.Contains(types, e.kind) {
			want = Effect{1, e.digest}
		}
		if got := effects[id]; got.Times != want.Times {
			l.verdict.Violate(Consumed, "%s had %d effects for %s %s", name, got.Times, e.kind, id)
		} else if got != want {
			l.verdict.Violate(Consumed, "%s got other bytes for %s %s than the log has", name, e.kind, id)
		}
	}
	for id := range effects {
		if _, logged := l.events[id]; !logged {
			l.verdict.Violate(Consumed, "%s acted on %s, which is not in the log", name, id)
		}
	}
}

// Count returns the number of events of the types, or of any type if none is given.
func (l *Ledger) Count(types ...string) (n int) {
	for _, e := range l.events {
		if len(types) == 0 || slices.Contains(types, e.kind) {
			n++
		}
	}
	return n
}

const maxExportLine = 1 << 20

// JudgeExport requires an audit export to hold the log's events, in order and byte for byte.
func (l *Ledger) JudgeExport(export io.Reader) {
	var exported sequence
	lines := bufio.NewScanner(export)
	lines.Buffer(make([]byte, maxExportLine), maxExportLine)
	for lines.Scan() {
		if _, event, found := bytes.Cut(lines.Bytes(), []byte(`,"event":`)); found {
			extend(&exported, DigestOf(bytes.TrimSuffix(event, []byte("}"))))
		}
	}
	if err := lines.Err(); err != nil {
		l.verdict.Violate(Provable, "the export broke off: %v", err)
	} else if exported != l.bytes {
		l.verdict.Violate(Provable, "the export's %d events are not the log's %d", exported.Length, l.bytes.Length)
	}
}
