package api

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNoOwnerTakesAllOfARoom(t *testing.T) {
	r := newRoom[string](64)
	fill := func(owner string) (taken int64) {
		for r.take(owner, 1) {
			taken++
		}
		return taken
	}
	assert.Equal(t, []int64{48, 12, 3}, []int64{fill("ann"), fill("bo"), fill("cy")})
	r.give("ann", 48)
	r.give("bo", 12)
	r.give("cy", 3)
	assert.Empty(t, r.held)
	assert.EqualValues(t, 48, fill("cy"))
}
