package projections

import (
	"time"

	"daybook/eventstore"
)

const (
	// maxBacklog is how much work commands may leave for the follower, well within MaxWait. They slow down from half of it.
	maxBacklog = 2 * time.Second
	// minBacklog, in events, stands in for it while batches are too small to show what the follower can do.
	minBacklog = 2000
	// fillTime is how soon commands may use up the room that is left. A shorter one would overshoot.
	fillTime = 500 * time.Millisecond
	// minTurns are given at every survey, so that payments never stop.
	minTurns = 5
	// maxStandstill is how long commands give way to read models that do not move at all.
	maxStandstill = 10 * time.Second
	// fading is the weight that past batches keep beside a new one.
	fading = 0.7
)

// effort is what recent batches held and took. It turns positions, whose unit is the store's own, into events and time.
type effort struct{ positions, events, seconds float64 }

func (f *Follower) noteEffort(b batch, took time.Duration) {
	if len(b.events) == 0 {
		return
	}
	var past effort
	if known := f.effort.Load(); known != nil {
		past = *known
	}
	f.effort.Store(&effort{
		positions: fading*past.positions + float64(b.through-b.after),
		events:    fading*past.events + float64(len(b.events)),
		seconds:   fading*past.seconds + took.Seconds(),
	})
}

func (e effort) eventsIn(span eventstore.Position) float64 {
	return float64(span) * e.events / e.positions
}

func (e effort) ceiling() float64 { return max(minBacklog, maxBacklog.Seconds()*e.events/e.seconds) }

// foremost is the checkpoint that sets the pace. A read model that is behind
// it has stopped or is being filled again, and holding commands back would not help it.
func (c checkpoints) foremost() (position eventstore.Position) {
	for _, at := range c {
		position = max(position, at)
	}
	return position
}

// pace decides how many commands may begin.
type pace struct {
	applied eventstore.Position
	// moved is when the read models last advanced, or had nothing to do.
	moved time.Time
	// arrears are the events beyond the ceiling, as after an upgrade or a standstill. Commands do not
	// wait for those to be cleared, which could take hours, but leave them half of the follower's work.
	arrears float64
}

// next returns the turns until the next survey, if there is to be a limit.
func (p *pace) next(now time.Time, applied, head eventstore.Position, recent effort) (turns int, limited bool) {
	if applied != p.applied || applied == head {
		p.moved = now
	}
	backlog, ceiling := recent.eventsIn(head-applied), recent.ceiling()
	repaid := recent.eventsIn(applied-p.applied) / 2
	p.applied, p.arrears = applied, max(0, backlog-ceiling, min(p.arrears-repaid, backlog))

	room := ceiling - (backlog - p.arrears)
	if room > ceiling/2 || now.Sub(p.moved) > maxStandstill {
		return 0, false
	}
	return max(minTurns, int(room*surveyEvery.Seconds()/fillTime.Seconds())), true
}
