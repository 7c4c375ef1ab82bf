package projections

import "math"

// KeepForever keeps a slow machine from making the standings start afresh.
func (s *Standings) KeepForever() { s.life = math.MaxInt64 }
