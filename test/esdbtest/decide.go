package esdbtest

// The expectations that are not a stream's last revision.
const (
	noStream     int64 = -1
	anyRevision  int64 = -2
	streamExists int64 = -4
)

type write struct {
	stream   string
	expected int64
	events   []event
	// stall leaves the write unreadable until the log is resumed.
	stall bool
}

type verdict int

const (
	fresh verdict = iota
	// replay is acknowledged just like a fresh write, with nothing written.
	replay
	// dropped would be a replay, but its original is not readable yet. It gets no answer.
	dropped
	wrongRevision
	streamDeleted
)

type outcome struct {
	verdict verdict
	// start is where a fresh write begins in the log.
	start position
	// last is the last event written or matched, and hidden says that retention hides it.
	last   *record
	hidden bool
	// current is the stream's last revision before the write.
	current int64
}

func (l *log) append(w write) outcome {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.stream(w.stream)
	o := outcome{start: l.end, current: s.last()}
	switch o.verdict, o.last = l.decide(s, w); {
	case o.verdict == fresh:
		o.last = l.store(s, w)
	case o.verdict == replay && len(l.stalls) > 0 && o.last.position >= l.stalls[0]:
		o.verdict = dropped
	case o.verdict == replay:
		o.hidden = o.last.revision < s.firstKept()
	}
	return o
}

func (l *log) store(s *stream, w write) (last *record) {
	if w.stall {
		l.stalls = append(l.stalls, l.end)
	}
	first := s.last() + 1
	for _, e := range w.events {
		last = l.add(w.stream, e)
	}
	if s.deleted() {
		l.truncate(w.stream, first)
	}
	return last
}

// decide compares IDs at most, and never data. For a replay it returns the last record matched.
func (l *log) decide(s *stream, w write) (verdict, *record) {
	switch {
	case s.tombstoned, w.expected == streamExists && s.deleted():
		return streamDeleted, nil
	case w.expected == streamExists && s.last() == noStream && l.stream(metaPrefix+w.stream).last() == noStream:
		return wrongRevision, nil
	case w.expected == streamExists, w.expected == anyRevision:
		return l.matchRecent(w)
	case w.expected == s.last():
		return fresh, nil
	case w.expected > s.last():
		return wrongRevision, nil
	case w.expected == noStream && s.deleted() && w.events[0].id != s.records[0].id:
		return fresh, nil
	default:
		return matchSlots(s.records[w.expected+1:], w.events)
	}
}

func matchSlots(slots []*record, events []event) (verdict, *record) {
	for i, e := range events {
		if i == len(slots) || slots[i].id != e.id {
			return wrongRevision, nil
		}
	}
	return replay, slots[len(events)-1]
}

func (l *log) matchRecent(w write) (verdict, *record) {
	var last *record
	for i, e := range w.events {
		last = l.recent.records[e.id]
		switch known := last != nil && last.stream == w.stream; {
		case !known && i == 0:
			return fresh, nil
		case !known:
			return wrongRevision, nil
		}
	}
	return replay, last
}

// remove soft-deletes a stream or, for good, tombstones it. It fails if the stream has a tombstone.
func (l *log) remove(name string, forGood bool) (_ position, ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch s := l.keep(name); {
	case s.tombstoned:
		return 0, false
	case forGood:
		s.tombstoned = true
		return l.add(name, systemEvent("$streamDeleted", nil)).position, true
	default:
		return l.truncate(name, softDeleted).position, true
	}
}
