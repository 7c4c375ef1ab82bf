package settlement

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"daybook/domain"
)

const (
	// maxLookalikes bounds the earlier lines that one file may repeat, since each of its lines is held against them.
	maxLookalikes = 5000
	searchPage    = 4000
)

// Search visits every imported line that has one of the likenesses. It may visit one twice.
type Search func(like []domain.Likeness, visit func(domain.Line)) error

// Lookalikes are the lines of earlier files that a file lacks, and may have under another ID.
type Lookalikes struct {
	lines map[domain.Likeness][]lookalike
}

type lookalike struct {
	line    domain.Line
	overlap domain.Overlap
}

// Of returns an earlier line that one of the file's may repeat, or nil.
func (earlier Lookalikes) Of(line domain.Line) *domain.Line {
	if len(earlier.lines) == 0 || !line.NeedsComparing() {
		return nil
	}
	for _, likeness := range line.Likenesses() {
		like := earlier.lines[likeness]
		for i := range like {
			if line.MayRepeat(like[i].line, like[i].overlap) {
				return &like[i].line
			}
		}
	}
	return nil
}

// Lookalikes goes through all the earlier lines that have the figures of one of the file's, and keeps those within its reach.
func (f *File) Lookalikes(search Search) (Lookalikes, error) {
	s := sieve{Lookalikes: Lookalikes{map[domain.Likeness][]lookalike{}}, file: f, ids: map[string]bool{}}
	for like := range slices.Chunk(f.likenesses, searchPage) {
		if err := search(like, s.add); err != nil || s.err != nil {
			return Lookalikes{}, cmp.Or(err, s.err)
		}
	}
	return s.Lookalikes, nil
}

// sieve keeps the earlier lines that a file may repeat.
type sieve struct {
	Lookalikes
	file *File
	ids  map[string]bool
	// names has what the file's lines of each likeness give for each name, even if that is nothing.
	// Most files lack no earlier line that is like their own, and are not read for it.
	names set[uint64]
	err   error
}

func (s *sieve) add(earlier domain.Line) {
	if s.err != nil || s.ids[earlier.ID] || s.file.Has(earlier.ID) {
		return
	} else if len(s.names) == 0 {
		s.names, s.err = namesIn(s.file)
	}
	overlap := s.file.overlap(earlier)
	if s.err != nil || !s.nearest(earlier).MayRepeat(earlier, overlap) {
		return
	}
	likeness := earlier.Likeness()
	s.lines[likeness], s.ids[earlier.ID] = append(s.lines[likeness], lookalike{earlier, overlap}), true
	if len(s.ids) > maxLookalikes {
		s.err = domain.Invalid("body", "may repeat more than %d lines of earlier files under another time, batch or ID; "+
			"give every line its reference, or download it with the same time zone and columns as those, and with their lines too", maxLookalikes)
	}
}

// nearest is at least as like an earlier line as any that the file has.
func (s *sieve) nearest(earlier domain.Line) domain.Line {
	own, like := namesOf(earlier), earlier.Likenesses()
	line := domain.Line{
		Reference: s.nearestName(like, own[0]), Parent: s.nearestName(like, own[1]), Batch: s.nearestName(like, own[2]),
		EffectiveAt: s.file.extent.clamp(earlier.EffectiveAt),
	}
	copy(line.Operation[:], s.nearestName(like, own[3]))
	return line
}

// nearestName is the name if a line of the likenesses has it, or else none if one has none, or else another.
func (s *sieve) nearestName(like []domain.Likeness, n name) string {
	for _, text := range []string{n.text, ""} {
		if slices.ContainsFunc(like, func(l domain.Likeness) bool { return s.names.has(name{n.column, text}.hash(l)) }) {
			return text
		}
	}
	return "not " + n.text
}

// name is one of a line's references, its batch or its operation.
type name struct {
	column byte
	text   string
}

func (n name) hash(of domain.Likeness) uint64 {
	return maphash.Comparable(hashSeed, struct {
		name
		domain.Likeness
	}{n, of})
}

func namesOf(l domain.Line) [4]name {
	var operation string
	if l.Operation != (domain.OperationID{}) {
		operation = string(l.Operation[:])
	}
	return [...]name{{0, l.Reference}, {1, l.Parent}, {2, strings.ToLower(l.Batch)}, {3, operation}}
}

func namesIn(f *File) (names set[uint64], _ error) {
	for line, err := range f.All() {
		if err != nil {
			return nil, err
		} else if !line.NeedsComparing() {
			continue
		}
		likeness := line.Likeness()
		for _, n := range namesOf(line) {
			names.add(n.hash(likeness))
		}
	}
	names.sort()
	return names, nil
}
