package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheMemoryLimitGivesWayOnlyToWhatIsLive(t *testing.T) {
	t.Parallel()
	assert.EqualValues(t, 224<<20, memoryLimit(80<<20, 30<<20))
	assert.EqualValues(t, 274<<20, memoryLimit(80<<20, 90<<20))
}
