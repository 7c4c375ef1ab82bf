package commands

import (
	"encoding/binary"
	"sync/atomic"

	"daybook/domain"
)

// usedKeys guesses whether this node has lately seen a key used. Most repeats come soon after the
// first request, and a right guess saves them an append that would be rejected. A wrong one, either way, costs only time.
// A slot holds two keys' marks, or two that met there would push each other out on every repeat.
type usedKeys [1 << 16]atomic.Uint64

// slot relies on an operation's ID being a hash.
func (u *usedKeys) slot(id domain.OperationID) (slot *atomic.Uint64, mark uint32) {
	return &u[binary.LittleEndian.Uint16(id[:])], binary.LittleEndian.Uint32(id[12:])
}

func (u *usedKeys) add(id domain.OperationID) {
	if slot, mark := u.slot(id); !u.likely(id) {
		slot.Store(slot.Load()<<32 | uint64(mark))
	}
}

func (u *usedKeys) likely(id domain.OperationID) bool {
	slot, mark := u.slot(id)
	marks := slot.Load()
	return uint32(marks) == mark || uint32(marks>>32) == mark
}
