package sandbox

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
)

// Mode is how the sandbox takes the protocol's calls. Controls work in every mode.
type Mode string

// The modes.
const (
	Up Mode = "up"
	// Down answers 503 and does nothing.
	Down Mode = "down"
	// Hung holds each call until the mode changes. One whose caller gives up first does nothing.
	Hung Mode = "hung"
)

var errDown = errors.New("the sandbox is down")

// gate stands before the protocol's calls.
type gate struct {
	current atomic.Pointer[spell]
	held    atomic.Int64
}

// spell is a time in one mode.
type spell struct {
	mode Mode
	over chan struct{}
}

func newGate() *gate {
	var g gate
	g.current.Store(&spell{Up, make(chan struct{})})
	return &g
}

// SetMode takes the processor down, hangs it, or brings it back.
func (s *Sandbox) SetMode(mode Mode) error {
	if mode != Up && mode != Down && mode != Hung {
		return fmt.Errorf("%w: mode must be %s, %s or %s", ErrInvalid, Up, Down, Hung)
	}
	close(s.gate.current.Swap(&spell{mode, make(chan struct{})}).over)
	return nil
}

// Held is how many calls are hanging now.
func (s *Sandbox) Held() int { return int(s.gate.held.Load()) }

// enter returns nil once a call may go on.
func (s *Sandbox) enter(ctx context.Context) error {
	now := s.gate.current.Load()
	for ; now.mode == Hung; now = s.gate.current.Load() {
		if !s.hang(ctx, now) {
			return errDown
		}
	}
	if now.mode == Down {
		return errDown
	}
	return nil
}

// hang reports whether the caller outlasted the spell.
func (s *Sandbox) hang(ctx context.Context, during *spell) bool {
	s.gate.held.Add(1)
	defer s.gate.held.Add(-1)
	select {
	case <-during.over:
		return true
	case <-ctx.Done():
	case <-s.alive.Done():
	}
	return false
}
