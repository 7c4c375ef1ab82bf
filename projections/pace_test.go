package projections

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"daybook/eventstore"
)

// simulation is nodes that take as many commands as they may, and a follower with a fixed speed.
type simulation struct {
	nodes, eventsPerCommand, positionsPerEvent int
	// offered is each node's commands a second, and speed the follower's events.
	offered, speed int

	now           time.Time
	paces         []pace
	head, applied int
}

// run returns the commands that began each second, and the most work that the follower had before it.
func (s *simulation) run(seconds int) (perSecond int, worst time.Duration) {
	const surveys = int(time.Second / surveyEvery)
	if s.paces == nil {
		s.paces = make([]pace, s.nodes)
	}
	recent := effort{positions: float64(s.positionsPerEvent * 10_000), events: 10_000, seconds: 1}
	begun, batch, done := 0, 0, 0
	for range seconds * surveys {
		s.now = s.now.Add(surveyEvery)
		applied, head := eventstore.Position(s.applied*s.positionsPerEvent), eventstore.Position(s.head*s.positionsPerEvent)
		for i := range s.paces {
			commands := s.offered / surveys
			if turns, limited := s.paces[i].next(s.now, applied, head, recent); limited {
				commands = min(commands, turns)
			}
			begun, s.head = begun+commands, s.head+commands*s.eventsPerCommand
		}
		if done += s.speed / surveys; done >= batch {
			s.applied += batch
			batch, done = min(batchEvents, s.head-s.applied), 0
		}
		worst = max(worst, time.Duration(s.head-s.applied)*time.Second/10_000)
	}
	return begun / seconds, worst
}

func TestCommandsSettleAtTheFollowersPace(t *testing.T) {
	for name, s := range map[string]*simulation{
		"one node":                   {nodes: 1, eventsPerCommand: 1, positionsPerEvent: 1, offered: 100_000},
		"five nodes":                 {nodes: 5, eventsPerCommand: 1, positionsPerEvent: 1, offered: 20_000},
		"three events for a command": {nodes: 2, eventsPerCommand: 3, positionsPerEvent: 1, offered: 20_000},
		"positions that count bytes": {nodes: 1, eventsPerCommand: 1, positionsPerEvent: 900, offered: 100_000},
	} {
		s.speed = 10_000
		perSecond, worst := s.run(60)
		assert.InEpsilon(t, s.speed, perSecond*s.eventsPerCommand, 0.05, name)
		assert.Less(t, worst, MaxWait/2, name)
	}
}

func TestALoadThatTheFollowerCanBearIsNotSlowed(t *testing.T) {
	s := simulation{nodes: 1, eventsPerCommand: 1, positionsPerEvent: 900, offered: 9000, speed: 10_000}
	perSecond, _ := s.run(60)
	assert.Equal(t, s.offered, perSecond)
}

func TestARefillSharesTheFollowerWithCommandsAndEnds(t *testing.T) {
	s := simulation{nodes: 1, eventsPerCommand: 1, positionsPerEvent: 1, offered: 100_000, speed: 10_000, head: 1_000_000}
	perSecond, _ := s.run(200)
	assert.InEpsilon(t, s.speed/2, perSecond, 0.05)
	_, worst := s.run(10)
	assert.Less(t, worst, MaxWait/2)
}

func TestCommandsDoNotWaitForReadModelsThatHaveStopped(t *testing.T) {
	s := simulation{nodes: 1, eventsPerCommand: 1, positionsPerEvent: 1, offered: 20_000, speed: 10_000}
	s.run(5)
	s.speed = 0
	s.run(4)
	perSecond, _ := s.run(5)
	assert.Equal(t, 100, perSecond, "at first they give way")
	s.run(2)
	perSecond, _ = s.run(5)
	assert.Equal(t, s.offered, perSecond)
}

func TestAReadModelThatIsApartDoesNotSetThePace(t *testing.T) {
	assert.EqualValues(t, 900, checkpoints{Payments: 900, Events: 900, Entries: 0, Operations: 17}.foremost())
}
