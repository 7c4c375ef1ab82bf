package domain

import (
	"encoding/binary"
	"strconv"
	"time"
)

const (
	maxBudgetDelay = 5 * time.Minute
	maxWatchDelay  = 24 * time.Hour
	// watchTries is how often a processor is still asked once the budget has ended: for about a month.
	watchTries = 40
	// firstLook is how soon an attempt is looked into if its node goes silent.
	firstLook = 5 * time.Second
)

// RecoveryPolicy says how patiently processors are asked.
type RecoveryPolicy struct {
	// CallTimeout bounds each call.
	CallTimeout time.Duration
	// FirstDelay follows the first inconclusive call, and doubles with each.
	FirstDelay time.Duration
	// Budget is the number of inconclusive calls after which nothing more is sent and an operator is needed.
	Budget int
}

// Next returns when to ask again after so many inconclusive calls, or the zero time once it is time to stop.
// The jitter comes from the seed, which keeps decisions pure and still spreads an outage's retries.
func (p RecoveryPolicy) Next(now time.Time, tries int, seed [16]byte) time.Time {
	if tries >= p.Budget+watchTries {
		return time.Time{}
	}
	delay := p.FirstDelay
	for try := 2; try <= tries; try++ {
		if delay = min(2*delay, maxWatchDelay); try <= p.Budget {
			delay = min(delay, maxBudgetDelay)
		}
	}
	random := digest(string(seed[:]), strconv.Itoa(tries))
	jitter := time.Duration(binary.BigEndian.Uint64(random[:]) % uint64(delay/2+1))
	return Instant(now.Add(delay - jitter))
}
