// Package merkle is the RFC 6962 tree over a tenant's stored events, and the signed checkpoints of it.
package merkle

import (
	"crypto/sha256"
	"slices"

	"golang.org/x/mod/sumdb/tlog"
)

// Edge is all that a tree needs in order to grow. The zero value is the empty tree.
type Edge struct {
	Size int64
	// Peaks are the roots of the largest whole subtrees, from left to right: one for each bit of Size.
	Peaks []tlog.Hash
	// Completed are the whole subtrees that end at the last leaf, by level. They are good until the next Add.
	Completed []tlog.Hash
}

// Add appends a leaf, given as its tlog.RecordHash.
func (e *Edge) Add(hash tlog.Hash) {
	e.Completed = append(e.Completed[:0], hash)
	for carry := e.Size; carry&1 == 1; carry >>= 1 {
		last := len(e.Peaks) - 1
		hash, e.Peaks = tlog.NodeHash(e.Peaks[last], hash), e.Peaks[:last]
		e.Completed = append(e.Completed, hash)
	}
	e.Size, e.Peaks = e.Size+1, append(e.Peaks, hash)
}

// Tree returns the size and the root.
func (e *Edge) Tree() tlog.Tree {
	if e.Size == 0 {
		return tlog.Tree{Hash: sha256.Sum256(nil)}
	}
	last := len(e.Peaks) - 1
	root := e.Peaks[last]
	for _, peak := range slices.Backward(e.Peaks[:last]) {
		root = tlog.NodeHash(peak, root)
	}
	return tlog.Tree{N: e.Size, Hash: root}
}
