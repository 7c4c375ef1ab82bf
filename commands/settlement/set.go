package settlement

import (
	"cmp"
	"slices"
)

// set holds millions of hashes in a fraction of a map's memory. It is sorted before it is read.
type set[T cmp.Ordered] []T

// add drops repeats before it takes more room.
func (s *set[T]) add(value T) {
	if len(*s) == cap(*s) {
		s.sort()
		*s = slices.Grow(*s, len(*s)/4+1024)
	}
	*s = append(*s, value)
}

func (s *set[T]) sort() {
	slices.Sort(*s)
	*s = slices.Compact(*s)
}

func (s *set[T]) has(value T) bool {
	_, found := slices.BinarySearch(*s, value)
	return found
}
