package commands

import (
	"encoding/binary"
	"sync/atomic"

	"daybook/domain"
)

// usedKeys guesses whether this node has lately seen a key used. Most repeats come soon after the
// first request, and a right guess saves them an append that would be rejected. A wrong one, either way, costs only time.
type usedKeys [1 << 17]atomic.Uint32

// slot relies on an operation's ID being a hash.
func (u *usedKeys) slot(id domain.OperationID) (slot *atomic.Uint32, mark uint32) {
	return &u[binary.LittleEndian.Uint32(id[:])%uint32(len(u))], binary.LittleEndian.Uint32(id[12:])
}

func (u *usedKeys) add(id domain.OperationID) {
	slot, mark := u.slot(id)
	slot.Store(mark)
}

func (u *usedKeys) likely(id domain.OperationID) bool {
	slot, mark := u.slot(id)
	return slot.Load() == mark
}
