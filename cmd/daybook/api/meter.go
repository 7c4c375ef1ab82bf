package api

import (
	"cmp"
	"time"
)

// Meter is told how the API fares.
type Meter interface {
	// Route is called as a route is set up, and what it returns after each of the route's requests.
	Route(method, path string) func(took time.Duration)
	// Failed takes the status of a request, or of a command in a batch, that ended in an error.
	Failed(status int)
}

func (s *server) meter() Meter { return cmp.Or[Meter](s.Meter, unmetered{}) }

type unmetered struct{}

func (unmetered) Route(_, _ string) func(time.Duration) { return func(time.Duration) {} }

func (unmetered) Failed(int) {}
