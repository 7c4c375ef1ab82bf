package postgres

import (
	"cmp"
	"slices"
	"sync"

	"daybook/eventstore"
)

// recentBytes covers the lag of followers that are keeping up.
const recentBytes = 8 << 20

// recent remembers the latest appends that this node has committed, back to the last one that it
// has not. Every follower of the log wants those same events soon after, and need not fetch them.
type recent struct {
	mu      sync.Mutex
	appends []committed
	size    int
}

// committed is an append that is in the log.
type committed struct {
	eventstore.Append
	// after is the position before its first event's.
	after eventstore.Position
}

func (c *committed) through() eventstore.Position {
	return c.after + eventstore.Position(len(c.Events))
}

func (c *committed) endsWith(last eventstore.Record) bool {
	return c.through() == last.Position && c.Events[len(c.Events)-1].ID == last.ID
}

// add takes a commit, and the position and ID of the event before it.
func (r *recent) add(before eventstore.Record, group []*appendCall) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if n := len(r.appends); n > 0 && !r.appends[n-1].endsWith(before) {
		r.appends, r.size = nil, 0
	}
	head := before.Position
	for _, c := range group {
		if c.Err == nil {
			r.appends, r.size = append(r.appends, committed{c.Request, head}), r.size+c.Request.Size()
			head += eventstore.Position(len(c.Request.Events))
		}
	}
	for r.size > recentBytes {
		r.size -= r.appends[0].Size()
		r.appends[0], r.appends = committed{}, r.appends[1:]
	}
}

func (r *recent) forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.appends, r.size = nil, 0
}

// begin fills an empty page as far as memory goes.
func (r *recent) begin(p *growingPage) {
	r.mu.Lock()
	defer r.mu.Unlock()
	first, found := slices.BinarySearchFunc(r.appends, p.Through, func(c committed, after eventstore.Position) int {
		return cmp.Compare(c.after, after)
	})
	if !found {
		return
	}
	p.Records = make([]eventstore.Record, 0, min(p.limit, int(r.appends[len(r.appends)-1].through()-p.Through)))
	for n := first; n < len(r.appends) && !p.full(); n++ {
		c := &r.appends[n]
		for i, event := range c.Events {
			revision := c.Expected + 1 + eventstore.Revision(i)
			p.add(eventstore.Record{Event: event, Stream: c.Stream, Revision: revision, Position: p.Through + 1}, i == len(c.Events)-1)
		}
	}
}
