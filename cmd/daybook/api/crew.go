package api

import "time"

// crewPatience is how long one of a crew's goroutines waits for more work.
const crewPatience = time.Second

// crew runs work on goroutines that stay a while, because a new one must
// grow its stack several times for a command. The caller bounds their number.
type crew chan func()

func (c crew) start(work func()) {
	select {
	case c <- work:
	default:
		go c.serve(work)
	}
}

func (c crew) serve(work func()) {
	for idle := time.NewTimer(crewPatience); ; {
		work()
		idle.Reset(crewPatience)
		select {
		case work = <-c:
		case <-idle.C:
			return
		}
	}
}
