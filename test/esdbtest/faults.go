package esdbtest

import (
	"bytes"
	"context"
	"slices"
	"sync"
)

// Each fault strikes once. A write carries a marker if its stream's name or an event's data holds it.

// LoseReply lets the next write that carries marker take effect, and answers Unavailable.
// The channel is closed once it has.
func (s *Server) LoseReply(marker []byte) <-chan struct{} {
	lost := make(chan struct{})
	s.faults.add(marker, func(_ context.Context, l *log, w write) (outcome, error) {
		defer close(lost)
		return l.append(w), errInjected
	})
	return lost
}

// FailWrite answers Unavailable to the next write that carries marker, and writes nothing.
func (s *Server) FailWrite(marker []byte) {
	s.faults.add(marker, func(context.Context, *log, write) (outcome, error) { return outcome{}, errInjected })
}

// DelayWrite keeps the next write that carries marker from the log, while others pass it.
// On release it is checked and applied, even if its caller has long been told Aborted.
func (s *Server) DelayWrite(marker []byte) *Hold {
	hold := newHold()
	s.faults.add(marker, func(ctx context.Context, l *log, w write) (outcome, error) {
		applied := make(chan outcome, 1)
		hold.catch(func() { applied <- l.append(w) })
		select {
		case o := <-applied:
			return o, nil
		case <-ctx.Done():
			return outcome{}, errCommitTimeout
		}
	})
	return hold
}

// StallWrite gives the next write that carries marker its place in the log, as a slow disk
// would. Until release, neither it nor any later write is readable or acknowledged.
func (s *Server) StallWrite(marker []byte) *Hold {
	hold := newHold()
	s.faults.add(marker, func(_ context.Context, l *log, w write) (outcome, error) {
		w.stall = true
		o := l.append(w)
		hold.catch(func() {
			if o.verdict == fresh {
				l.resume(o.start)
			}
		})
		return o, nil
	})
	return hold
}

// BreakRead ends with Unavailable the next read that has sent this many events.
func (s *Server) BreakRead(after int) { s.faults.addRead(&readFault{after: after}) }

// HangRead silences the next read that has sent this many events. On release it breaks.
func (s *Server) HangRead(after int) *Hold {
	hold := newHold()
	s.faults.addRead(&readFault{after: after, hold: hold})
	return hold
}

// Hold is a fault that lasts until the test releases it.
type Hold struct {
	caught  chan struct{}
	release func()
}

func newHold() *Hold { return &Hold{caught: make(chan struct{})} }

func (h *Hold) catch(release func()) {
	h.release = sync.OnceFunc(release)
	close(h.caught)
}

// Caught is closed once a call has run into the fault.
func (h *Hold) Caught() <-chan struct{} { return h.caught }

// Release waits for a call to be caught, and lets it go. A held write has had its effect on return.
func (h *Hold) Release() {
	<-h.caught
	h.release()
}

type writeFault struct {
	marker []byte
	apply  func(context.Context, *log, write) (outcome, error)
}

func (f writeFault) strikes(w write) bool {
	return bytes.Contains([]byte(w.stream), f.marker) ||
		slices.ContainsFunc(w.events, func(e event) bool { return bytes.Contains(e.data, f.marker) })
}

type readFault struct {
	after int
	hold  *Hold
}

// strike does nothing for a nil fault.
func (f *readFault) strike(ctx context.Context) error {
	if f == nil {
		return nil
	}
	if f.hold != nil {
		hanging, release := context.WithCancel(ctx)
		f.hold.catch(release)
		<-hanging.Done()
	}
	return errInjected
}

// faults holds those that have yet to strike.
type faults struct {
	mu     sync.Mutex
	writes []writeFault
	reads  []*readFault
}

func (f *faults) add(marker []byte, apply func(context.Context, *log, write) (outcome, error)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.writes = append(f.writes, writeFault{bytes.Clone(marker), apply})
}

func (f *faults) addRead(fault *readFault) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.reads = append(f.reads, fault)
}

// take returns the first fault meant for a write, or else one that does no harm.
func (f *faults) take(w write) writeFault {
	f.mu.Lock()
	defer f.mu.Unlock()
	if fault, ok := pluck(&f.writes, func(fault writeFault) bool { return fault.strikes(w) }); ok {
		return fault
	}
	return writeFault{apply: func(_ context.Context, l *log, w write) (outcome, error) { return l.append(w), nil }}
}

// takeRead returns the first fault meant for a read of this many events, or nil.
func (f *faults) takeRead(events int) *readFault {
	f.mu.Lock()
	defer f.mu.Unlock()
	fault, _ := pluck(&f.reads, func(fault *readFault) bool { return fault.after <= events })
	return fault
}

func pluck[T any](list *[]T, match func(T) bool) (item T, ok bool) {
	if i := slices.IndexFunc(*list, match); i >= 0 {
		item, ok = (*list)[i], true
		*list = slices.Delete(*list, i, i+1)
	}
	return item, ok
}
