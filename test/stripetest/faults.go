package stripetest

import (
	"net/http"
	"time"
)

// Fault is what goes wrong with one write. Those that execute the write differently pass over a replay.
type Fault string

// The faults. A 500 is saved under its key, and replayed for as long as the key lasts.
const (
	ErrorWithoutActing Fault = "500 without acting"
	ErrorAfterActing   Fault = "500 after acting"
	// ErrorThenActing answers 500, and acts at Finish.
	ErrorThenActing Fault = "500 and acting later"
	// StillRunning breaks the connection and acts at Finish. Until then its key gets a 409.
	StillRunning Fault = "still running"
	// LostReply acts, and breaks the connection.
	LostReply Fault = "lost reply"
	// LostRequest breaks the connection first.
	LostRequest Fault = "lost request"
	// BadGateway acts, and a proxy answers 502 in HTML.
	BadGateway  Fault = "bad gateway"
	RateLimited Fault = "429 rate limit"
	LockTimeout Fault = "429 lock timeout"
)

// trouble is all that a test has asked to go wrong.
type trouble struct {
	faults     []Fault
	unfinished []func()
	rival      func()
	readsFail  bool
	searchLag  time.Duration
	noSearch   bool
}

// Fail gives each of the next writes one of the faults, in order.
func (s *Server) Fail(faults ...Fault) {
	defer s.lock()()
	s.faults = append(s.faults, faults...)
}

// Finish carries out the writes that StillRunning and ErrorThenActing have put off.
func (s *Server) Finish() {
	defer s.lock()()
	for _, act := range s.unfinished {
		act()
	}
	s.unfinished = nil
}

// BeforeNextWrite runs rival when the next write has arrived and has not begun. It may use the controls.
func (s *Server) BeforeNextWrite(rival func()) {
	defer s.lock()()
	s.rival = rival
}

// FailReads sets whether every read gets a 500.
func (s *Server) FailReads(fail bool) {
	defer s.lock()()
	s.readsFail = fail
}

// LagSearch hides each intent from search until it is that old.
func (s *Server) LagSearch(lag time.Duration) {
	defer s.lock()()
	s.searchLag = lag
}

// RefuseSearch makes this an account in a region without search.
func (s *Server) RefuseSearch() {
	defer s.lock()()
	s.noSearch = true
}

func (s *Server) takeRival() func() {
	defer s.lock()()
	rival := s.rival
	if s.rival = nil; rival == nil {
		return func() {}
	}
	return rival
}

func (s *Server) takeFault() (fault Fault) {
	if len(s.faults) > 0 {
		fault, s.faults = s.faults[0], s.faults[1:]
	}
	return fault
}

func (f Fault) atTheDoor() (answer reply, turnedAway bool) {
	switch f {
	case RateLimited:
		return refusal(http.StatusTooManyRequests, "rate_limit", "Too many requests."), true
	case LockTimeout:
		return refusal(http.StatusTooManyRequests, "lock_timeout", "Another request holds the object."), true
	default:
		return reply{}, f == LostRequest
	}
}

func (f Fault) onTheWayBack(answer reply) reply {
	switch f {
	case LostReply:
		return reply{}
	case BadGateway:
		return reply{status: http.StatusBadGateway, body: []byte("<h1>Bad Gateway</h1>")}
	default:
		return answer
	}
}
