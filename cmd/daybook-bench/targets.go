package main

import (
	"fmt"
	"strings"
	"time"
)

// The names of the work that has a target, or that a peer does too.
const (
	workPayments    = "payments"
	workOneByOne    = "payments on one connection"
	workRepeats     = "repeats of used keys"
	workCaptures    = "captures"
	workRefunds     = "refunds"
	workSpread      = "transfers among 1,000 accounts"
	workOutOfOne    = "transfers out of one account"
	workBatches     = "payments in batches of 100"
	workReads       = "fresh balance reads"
	workReadsBeside = "the same, beside payments"
	workPaced       = "those payments, paced"
	workRebuild     = "rebuild, in payments"
)

const (
	targetBytes  = 1500
	targetMemory = 300 * megabyte
	// targetShare is the least part of its rate that Daybook may keep when conditions are hard.
	targetShare = 0.8
)

// target is the least multiple of T, the p99 to stay under, or both.
type target struct {
	timesT float64
	p99    time.Duration
}

var targets = map[string]target{
	workPayments:       {timesT: 7, p99: 30 * time.Millisecond},
	workCaptures:       {timesT: 4},
	workRefunds:        {timesT: 4},
	workSpread:         {timesT: 4},
	workOutOfOne:       {timesT: 4},
	workBatches:        {timesT: 12},
	workRepeats:        {timesT: 10},
	workReads:          {timesT: 12},
	workReadsBeside:    {p99: 50 * time.Millisecond},
	workPaced:          {timesT: 3},
	workRebuild:        {timesT: 15},
	"settlement lines": {timesT: 5},
}

// judge says what the target is, and whether a measurement meets it when T is as given.
func (t target) judge(m measurement, textbookRate float64) string {
	var verdicts []string
	if t.timesT > 0 {
		verdicts = append(verdicts, verdict(fmt.Sprintf("%g T", t.timesT), m.rate() >= t.timesT*textbookRate))
	}
	if t.p99 > 0 {
		verdicts = append(verdicts, verdict(fmt.Sprintf("p99 %d ms", t.p99.Milliseconds()), m.p99 < t.p99))
	}
	return strings.Join(verdicts, ", ")
}

func verdict(target string, met bool) string {
	if met {
		return target + " met"
	}
	return target + " MISSED"
}

func judgeShare(share float64) string {
	return fmt.Sprintf("%.0f%% (%s)", 100*share, verdict(fmt.Sprintf("%.0f%%", 100*targetShare), share >= targetShare))
}

func judgeBytes(each int64) string {
	return fmt.Sprintf("%d (%s)", each, verdict(fmt.Sprint(targetBytes), each <= targetBytes))
}

func judgeMemory(m memory) string {
	if m.peak == 0 {
		return m.String()
	}
	return fmt.Sprintf("%s (%s)", m, verdict(fmt.Sprint(targetMemory/megabyte, " MB"), m.peak <= targetMemory))
}
