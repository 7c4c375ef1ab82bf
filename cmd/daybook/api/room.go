package api

import (
	"context"
	"sync"
)

// ownShare is how many times what it leaves free an owner may hold. One alone
// can fill three quarters of a room, a second three quarters of the rest, and so on.
const ownShare = 3

// room is a bounded supply that no owner can take all of.
type room[Owner comparable] struct {
	mu   sync.Mutex
	free int64
	held map[Owner]int64
}

func newRoom[Owner comparable](size int64) *room[Owner] {
	return &room[Owner]{free: size, held: make(map[Owner]int64)}
}

// take never waits.
func (r *room[Owner]) take(owner Owner, amount int64) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	held := r.held[owner] + amount
	if held > ownShare*(r.free-amount) {
		return false
	}
	r.free, r.held[owner] = r.free-amount, held
	return true
}

func (r *room[Owner]) give(owner Owner, amount int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.free += amount
	if r.held[owner] -= amount; r.held[owner] == 0 {
		delete(r.held, owner)
	}
}

// turnstile lets in as many at a time as its capacity, in the order of their arrival.
type turnstile chan struct{}

func (t turnstile) enter(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t turnstile) leave() { <-t }
