package projections

import "math"

// KeepForever keeps a slow machine from making the standings start afresh.
func (s *Standings) KeepForever() { s.life, s.age = math.MaxInt64, math.MaxInt64 }

// AgeAtOnce has every call find its standings too old.
func (s *Standings) AgeAtOnce() { s.age = 0 }

// WindowBytes is the stored size of the events that the standings hold on to.
func (s *Standings) WindowBytes() int { return storedBytes(s.window) }
