package console

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"

	"daybook/domain"
)

const (
	// barShare is how much of its period's width a bar takes.
	barShare = 0.72
	// maxTicks bounds the labels along the time axis.
	maxTicks = 6
)

// chart is a bar chart, laid out in percent so that it stretches and its text does not.
// Floats only place things: every figure that it shows for a period is exact.
type chart struct {
	Name  string
	Total money
	Bars  []bar
	// Levels are the lines of the amount axis, and Ticks the labels of the time axis.
	Levels, Ticks []mark
}

type bar struct {
	X, Y, Width, Height percent
	Period              string
	Amount              money
}

type mark struct {
	At    percent
	Label string
}

type percent float64

func (p percent) String() string { return strconv.FormatFloat(float64(p), 'f', 2, 64) + "%" }

func draw(name string, s scale, sums []big.Int, currency domain.Currency) chart {
	var total big.Int
	values := make([]float64, len(sums))
	for i := range sums {
		total.Add(&total, &sums[i])
		values[i], _ = sums[i].Float64()
	}
	c := chart{Name: name, Total: totalIn(total, currency)}

	low, high, step := axis(min(0, slices.Min(values)), max(0, slices.Max(values)))
	y := func(value float64) percent { return percent(100 * (high - value) / (high - low)) }
	for level := low; level < high+step/2; level += step {
		c.Levels = append(c.Levels, mark{y(level), compact(level / math.Pow10(currency.Digits()))})
	}
	width, every := 100/percent(len(sums)), (len(sums)+maxTicks-1)/maxTicks
	for i, value := range values {
		left, top := percent(i)*width, y(max(value, 0))
		c.Bars = append(c.Bars, bar{left + width*(1-barShare)/2, top, width * barShare, y(min(value, 0)) - top, s.name(i), totalIn(sums[i], currency)})
		if i%every == 0 && i+every/2 < len(sums) {
			c.Ticks = append(c.Ticks, mark{left + width/2, s.label(i)})
		}
	}
	return c
}

// axis widens a range of minor units, which includes zero, to a few round steps.
func axis(least, most float64) (low, high, step float64) {
	if least == most {
		return 0, 1, 2 // the baseline alone
	}
	rough := max(1, (most-least)/3)
	step = math.Pow10(int(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step*factor >= rough {
			step *= factor
			break
		}
	}
	return math.Floor(least/step) * step, math.Ceil(most/step) * step, step
}

// compact writes a round number of major units in a few characters.
func compact(major float64) string {
	suffixes := []string{"", "k", "M", "B", "T"}
	for len(suffixes) > 1 && math.Abs(major) >= 1000 {
		major, suffixes = major/1000, suffixes[1:]
	}
	return grouped(fmt.Sprintf("%.4g", major)) + suffixes[0]
}
