package batch

import "time"

// crewPatience is how long one of a crew's goroutines waits for more work.
const crewPatience = time.Second

// Crew runs work on goroutines that stay a while, because a new one must grow its
// stack several times on its way to the database. The caller bounds their number.
type Crew struct {
	idle      chan func()
	dismissed <-chan struct{}
}

// NewCrew returns a crew whose goroutines stop waiting for work once dismissed, which may be nil, is closed.
func NewCrew(dismissed <-chan struct{}) Crew { return Crew{make(chan func()), dismissed} }

// Go is the go statement.
func (c Crew) Go(work func()) {
	select {
	case c.idle <- work:
	default:
		go c.serve(work)
	}
}

func (c Crew) serve(work func()) {
	for patience := time.NewTimer(crewPatience); ; {
		work()
		patience.Reset(crewPatience)
		select {
		case work = <-c.idle:
		case <-patience.C:
			return
		case <-c.dismissed:
			return
		}
	}
}
