package stripetest

import (
	"net/http"
	"time"
)

const keyLife = 24 * time.Hour

// keyUse is the first request under an idempotency key.
type keyUse struct {
	at      time.Time
	request string
	// saved is nil while the request is running.
	saved *reply
}

// admit takes a request through authentication, faults and idempotency to its endpoint.
func (s *Server) admit(r *http.Request, handle endpoint) reply {
	if given := r.Header.Get("Authorization"); given != "Bearer "+s.APIKey {
		return refusal(http.StatusUnauthorized, "", "Invalid API Key provided: "+given)
	}
	if err := r.ParseForm(); err != nil {
		return invalid("", err.Error())
	}
	act := func() reply { return handle(call{r.Form, r.PathValue("id")}) }
	if r.Method == http.MethodGet {
		return s.read(act)
	}
	s.takeRival()()
	return s.write(r.Header.Get("Idempotency-Key"), r.URL.Path+"?"+r.Form.Encode(), act)
}

func (s *Server) read(act func() reply) reply {
	defer s.lock()()
	if s.readsFail {
		return serverError()
	}
	return act()
}

func (s *Server) write(key, request string, act func() reply) reply {
	defer s.lock()()
	s.writes++
	fault := s.takeFault()
	if answer, turnedAway := fault.atTheDoor(); turnedAway {
		return answer
	}
	if use := s.keys[key]; key != "" && use != nil && s.now().Sub(use.at) < keyLife {
		return fault.onTheWayBack(use.replay(request))
	}
	use := &keyUse{at: s.now(), request: request}
	s.keys[key] = use
	return fault.onTheWayBack(s.execute(fault, use, act))
}

func (s *Server) execute(fault Fault, use *keyUse, act func() reply) reply {
	switch fault {
	case StillRunning:
		s.unfinished = append(s.unfinished, func() { use.saved = new(act()) })
		return reply{}
	case ErrorThenActing:
		s.unfinished = append(s.unfinished, func() { act() })
		use.saved = new(serverError())
	case ErrorAfterActing:
		act()
		use.saved = new(serverError())
	case ErrorWithoutActing:
		use.saved = new(serverError())
	default:
		use.saved = new(act())
	}
	return *use.saved
}

func (u *keyUse) replay(request string) reply {
	switch {
	case request != u.request:
		return failure(http.StatusBadRequest, object{"type": "idempotency_error", "message": "The key was first used with other parameters."})
	case u.saved == nil:
		return refusal(http.StatusConflict, "idempotency_key_in_use", "Another request is using this key.")
	default:
		return reply{status: u.saved.status, body: u.saved.body, replayed: true}
	}
}
