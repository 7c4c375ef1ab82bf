package esdbtest

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
)

const (
	// recordOverhead is the room that a record takes in the log besides its contents.
	recordOverhead = 97
	// softDeleted is the value of $tb that marks a stream as deleted.
	softDeleted = math.MaxInt64
	metaPrefix  = "$$"
)

// position is a byte offset in the log.
type position uint64

type event struct {
	id                uuid.UUID
	kind, contentType string
	metadata, data    []byte
}

func systemEvent(kind string, data []byte) event {
	return event{id: uuid.New(), kind: kind, contentType: "application/json", data: data}
}

// record is a stored event. It never changes.
type record struct {
	event
	stream   string
	revision int64
	position position
	created  time.Time
}

// retention is the part of a stream's metadata that hides events.
type retention struct {
	TruncateBefore int64 `json:"$tb,omitempty"`
	MaxCount       int64 `json:"$maxCount,omitempty"`
}

type stream struct {
	records    []*record
	retention  retention
	tombstoned bool
}

func (s *stream) last() int64   { return int64(len(s.records)) - 1 }
func (s *stream) deleted() bool { return s.retention.TruncateBefore == softDeleted }

// firstKept is the lowest revision that retention lets a reader see.
func (s *stream) firstKept() int64 {
	if s.retention.MaxCount > 0 {
		return max(s.retention.TruncateBefore, s.last()+1-s.retention.MaxCount)
	}
	return s.retention.TruncateBefore
}

// log is a cluster's data. A write counts in later checks as soon as it has its place,
// but is neither readable nor acknowledged while it, or one before it, is stalled.
type log struct {
	mu      sync.Mutex
	all     []*record
	end     position
	streams map[string]*stream
	recent  recentIDs
	// stalls holds, in order, the positions at which slow writes begin.
	stalls []position
	// resumed is closed and replaced whenever a stall ends.
	resumed chan struct{}
}

func newLog(recent int) *log {
	l := &log{streams: make(map[string]*stream), recent: recentIDs{limit: recent}, resumed: make(chan struct{})}
	l.add("$user-admin", systemEvent("$UserCreated", []byte(`{"loginName":"admin"}`)))
	l.add("$users", systemEvent("$User", []byte(`"admin"`)))
	return l
}

// stream returns an empty stream for a name that was never written.
func (l *log) stream(name string) *stream {
	if s, ok := l.streams[name]; ok {
		return s
	}
	return new(stream)
}

func (l *log) keep(name string) *stream {
	l.streams[name] = l.stream(name)
	return l.streams[name]
}

func (l *log) add(name string, e event) *record {
	s := l.keep(name)
	r := &record{event: e, stream: name, revision: s.last() + 1, position: l.end, created: time.Now()}
	s.records, l.all = append(s.records, r), append(l.all, r)
	l.end += position(recordOverhead + len(name) + len(e.kind) + len(e.metadata) + len(e.data))
	l.recent.remember(r)
	if subject, ok := strings.CutPrefix(name, metaPrefix); ok {
		var kept retention
		_ = json.Unmarshal(e.data, &kept) // Unreadable metadata counts as none.
		l.keep(subject).retention = kept
	}
	return r
}

func (l *log) truncate(name string, before int64) *record {
	data, _ := json.Marshal(retention{TruncateBefore: before})
	return l.add(metaPrefix+name, systemEvent("$metadata", data))
}

// horizon is where the readable part of the log ends.
func (l *log) horizon() position {
	horizon, _ := l.watch()
	return horizon
}

// watch returns the horizon, and a channel that is closed when the next stall ends.
func (l *log) watch() (position, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.stalls) > 0 {
		return l.stalls[0], l.resumed
	}
	return l.end, l.resumed
}

func (l *log) resume(stall position) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stalls = slices.DeleteFunc(l.stalls, func(p position) bool { return p == stall })
	close(l.resumed)
	l.resumed = make(chan struct{})
}

func (l *log) forgetRecent() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.recent = recentIDs{limit: l.recent.limit}
}

// recentIDs is a first-in-first-out cache for all streams. It knows an ID by its first use.
type recentIDs struct {
	limit   int
	order   []uuid.UUID
	records map[uuid.UUID]*record
}

func (c *recentIDs) remember(r *record) {
	if c.records == nil {
		c.records = make(map[uuid.UUID]*record)
	}
	if c.records[r.id] != nil {
		return
	}
	c.records[r.id], c.order = r, append(c.order, r.id)
	if len(c.order) > c.limit {
		delete(c.records, c.order[0])
		c.order = c.order[1:]
	}
}
