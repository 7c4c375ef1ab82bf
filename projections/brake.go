package projections

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	// surveyEvery is how often a brake is set anew.
	surveyEvery = 50 * time.Millisecond
	maxTurns    = 1 << 16
)

// Brake slows commands to the pace of the read models. It looks at the shared log and
// checkpoints, so each node's brake feels the load on all of them.
type Brake struct {
	follower *Follower
	// turns holds the commands that may begin before the next survey.
	turns chan struct{}
	// released is nil while the brake is off, and is closed when it comes off.
	released atomic.Pointer[chan struct{}]
}

// NewBrake returns a brake that is off until it runs.
func NewBrake(follower *Follower) *Brake {
	return &Brake{follower: follower, turns: make(chan struct{}, maxTurns)}
}

// On reports whether commands have to wait for their turns.
func (b *Brake) On() bool { return b.released.Load() != nil }

// Wait returns when a command may begin, first come first served. It fails only if ctx ends first.
func (b *Brake) Wait(ctx context.Context) error {
	released := b.released.Load()
	if released == nil {
		return nil
	}
	select {
	case <-b.turns:
	case <-*released:
	case <-ctx.Done():
		return ctx.Err()
	}
	return nil
}

// Run works the brake until ctx ends. It keeps its own time, since a follower's batch may take long.
func (b *Brake) Run(ctx context.Context) {
	defer b.release()
	var pace pace
	for ticks := time.Tick(surveyEvery); ctx.Err() == nil; {
		if turns, limited := b.survey(ctx, &pace); limited {
			b.allow(turns)
		} else {
			b.release()
		}
		select {
		case <-ctx.Done():
		case <-ticks:
		}
	}
}

// survey sets no limit if it cannot measure: whether the log takes commands is then for them to find out.
func (b *Brake) survey(ctx context.Context, pace *pace) (turns int, limited bool) {
	ctx, cancel := context.WithTimeout(ctx, MaxWait)
	defer cancel()
	at, head, err := b.follower.measure(ctx)
	effort := b.follower.effort.Load()
	if err != nil || effort == nil {
		return 0, false
	}
	return pace.next(time.Now(), at.foremost(), head, *effort)
}

// allow replaces the turns that are left, which must not pile up into a burst.
func (b *Brake) allow(turns int) {
	if !b.On() {
		b.released.Store(new(make(chan struct{})))
	}
	for range len(b.turns) {
		select {
		case <-b.turns:
		default:
		}
	}
	for range min(turns, maxTurns) {
		b.turns <- struct{}{}
	}
}

func (b *Brake) release() {
	if released := b.released.Swap(nil); released != nil {
		close(*released)
	}
}
