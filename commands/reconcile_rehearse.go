package commands

import (
	"context"
	"hash/maphash"
	"iter"
	"slices"

	"daybook/commands/settlement"
	"daybook/domain"
)

// passLines is about how many lines that depend on others a dry run holds at once.
const passLines = 25_000

// rehearsals is chunks for a dry run, which stores nothing and so must see all the lines of a group together.
// It yields first the lines that are alone in theirs, and reads the file again for each share of the rest.
func (l *Ledger) rehearsals(ctx context.Context, in Import, file *settlement.File) iter.Seq2[chunk, error] {
	return func(yield func(chunk, error) bool) {
		passOf, last, err := l.planPasses(ctx, in, file)
		if err != nil {
			yield(chunk{}, err)
			return
		}
		for pass, size := uint64(0), chunkLines; pass <= last; pass, size = pass+1, 2*passLines {
			for chunk, err := range l.chunks(ctx, in, linesOfPass(file, passOf, pass), size) {
				if !yield(chunk, err) || err != nil {
					return
				}
			}
		}
	}
}

// planPasses returns each line's pass, and the last one.
func (l *Ledger) planPasses(ctx context.Context, in Import, file *settlement.File) (passOf []uint64, last uint64, err error) {
	seed, hashes := maphash.MakeSeed(), make([]uint64, 0, file.Lines)
	for chunk, err := range l.chunks(ctx, in, file.All(), chunkLines) {
		if err != nil {
			return nil, 0, err
		}
		for _, line := range chunk.lines {
			hashes = append(hashes, maphash.Comparable(seed, chunk.keyOf(line)))
		}
	}
	sorted := slices.Clone(hashes)
	slices.Sort(sorted)
	shared := func(hash uint64) bool {
		i, _ := slices.BinarySearch(sorted, hash)
		return i+1 < len(sorted) && sorted[i+1] == hash
	}
	var count uint64
	for _, hash := range sorted {
		if shared(hash) {
			count++
		}
	}
	passOf, last = hashes, (count+passLines-1)/passLines // each pass takes its hash's place
	for i, hash := range hashes {
		if passOf[i] = 0; shared(hash) {
			passOf[i] = 1 + hash%last
		}
	}
	return passOf, last, nil
}

func linesOfPass(file *settlement.File, passOf []uint64, pass uint64) iter.Seq2[domain.Line, error] {
	return func(yield func(domain.Line, error) bool) {
		i := 0
		for line, err := range file.All() {
			if (err != nil || passOf[i] == pass) && !yield(line, err) {
				return
			}
			i++
		}
	}
}
