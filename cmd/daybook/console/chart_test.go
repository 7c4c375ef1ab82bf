package console

import (
	"math/big"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"daybook/queries"
)

func TestTheScaleFitsTheActivity(t *testing.T) {
	first := time.Date(2027, 1, 2, 12, 0, 7, 0, time.UTC)
	for span, step := range map[time.Duration]time.Duration{
		0: time.Second, 47 * time.Second: time.Second, 48 * time.Second: 5 * time.Second,
		3 * time.Hour: 5 * time.Minute, day: time.Hour, 5 * day: 6 * time.Hour, 29 * day: day,
	} {
		s := fitted([]queries.Activity{{At: first.Add(span)}, {At: first}}, time.Second)
		assert.Equal(t, step, s.step, span)
		assert.False(t, s.start.After(first), span)
		assert.True(t, s.edge(s.periods).After(first.Add(span)), span)
	}
}

func TestMoneyThatCameBackHangsBelowTheBaseline(t *testing.T) {
	c := draw("Refunded", scale{step: day, periods: 2}, []big.Int{*big.NewInt(180_000), *big.NewInt(-50_000)}, "USD")
	assert.Equal(t, "1,300.00", c.Total.Figure)
	var labels []string
	for _, level := range c.Levels {
		labels = append(labels, level.Label)
	}
	assert.Equal(t, []string{"−1k", "0", "1k", "2k"}, labels)
	baseline := float64(c.Levels[1].At)
	assert.InDelta(t, baseline, float64(c.Bars[0].Y+c.Bars[0].Height), 0.01)
	assert.InDelta(t, 60, float64(c.Bars[0].Height), 0.01)
	assert.InDelta(t, baseline, float64(c.Bars[1].Y), 0.01)
	assert.InDelta(t, 100.0/6, float64(c.Bars[1].Height), 0.01)
}
