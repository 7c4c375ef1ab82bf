package commands

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"daybook/domain"
)

const (
	// MaxCalls bounds a node's calls to one processor. Past it, commands are accepted and left to
	// recovery, so a processor that hangs holds up no request and no other processor.
	MaxCalls = 1024
	// maxFlights bounds its calls to all of them.
	maxFlights = 16 * MaxCalls
	// shortWait is how long a request waits for its outcome.
	shortWait = 2 * time.Second
)

// lane is one tenant's processor.
type lane struct {
	tenant    domain.TenantID
	processor domain.Processor
}

// flight is this node's dealing with a processor about one operation or webhook.
type flight struct {
	lane   lane
	about  [16]byte
	landed chan struct{}
	// result is set before landing if the call's outcome has been stored.
	result *Result
}

// await returns the outcome if it is stored within a short wait. There is none to wait for on a nil flight.
func (f *flight) await(ctx context.Context) (Result, bool) {
	if f == nil {
		return Result{}, false
	}
	select {
	case <-f.landed:
		if f.result != nil {
			return *f.result, true
		}
	case <-time.After(shortWait):
	case <-ctx.Done():
	}
	return Result{}, false
}

// flights bounds and tracks the calls under way.
type flights struct {
	mu      sync.Mutex
	byTopic map[[16]byte]*flight
	byLane  map[lane]int
	closed  bool
}

// start returns nil if there is no room, or if a flight about the same thing is under way.
func (fs *flights) start(on lane, about [16]byte) *flight {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if fs.closed || fs.byTopic[about] != nil || fs.byLane[on] >= MaxCalls || len(fs.byTopic) >= maxFlights {
		return nil
	}
	if fs.byTopic == nil {
		fs.byTopic, fs.byLane = make(map[[16]byte]*flight), make(map[lane]int)
	}
	f := &flight{lane: on, about: about, landed: make(chan struct{})}
	fs.byTopic[about] = f
	fs.byLane[on]++
	return f
}

func (fs *flights) find(about [16]byte) *flight {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	return fs.byTopic[about]
}

func (fs *flights) land(f *flight) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	delete(fs.byTopic, f.about)
	if fs.byLane[f.lane]--; fs.byLane[f.lane] == 0 {
		delete(fs.byLane, f.lane)
	}
	close(f.landed)
}

// close starts no more flights, and waits for the rest.
func (fs *flights) close(ctx context.Context) {
	fs.mu.Lock()
	fs.closed = true
	underWay := slices.Collect(maps.Values(fs.byTopic))
	fs.mu.Unlock()
	for _, f := range underWay {
		select {
		case <-f.landed:
		case <-ctx.Done():
		}
	}
}
