package projections

import "math"

// KeepForever keeps a slow machine from making the standings start afresh.
func (s *Standings) KeepForever() { s.life = math.MaxInt64 }

// WindowBytes is the stored size of the events that the standings hold on to.
func (s *Standings) WindowBytes() int { return storedBytes(s.window) }
