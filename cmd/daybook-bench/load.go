package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const answerTimeout = 30 * time.Second

// load keeps a number of connections busy, each sending its next request when it has an answer.
type load struct {
	address, apiKey string
	meter           meter
	connections     int
	duration        time.Duration
	// limit, if set, ends the load early after this many requests.
	limit int64
	// pace, if set, is the number of requests due each second. A latency then counts from when its request was due.
	pace float64
	// request gives the nth request, counting from 0.
	request func(n int64) request
	// check, if set, says whether the body of a success is as it should be.
	check func(body []byte) bool
	// judge, if set, hears how each request ended (with nil for a success), and says whether it counts.
	// Without a judge, a refusal ends the load.
	judge func(n int64, refused *refusal) bool
	// settle, if set, waits for the work that answers leave behind. Its time counts against the rate.
	settle func(context.Context) error
}

// measurement is what a load achieved. Only successes are in its count and its latencies.
type measurement struct {
	count    int64
	elapsed  time.Duration
	p50, p99 time.Duration
	cpu      cpuTime
}

func (m measurement) rate() float64 { return float64(m.count) / m.elapsed.Seconds() }

// percentile returns the least of the sorted values that at least p in a hundred do not exceed.
func percentile(sorted []time.Duration, p int) time.Duration {
	if len(sorted) == 0 {
		return 0
	}
	return sorted[(len(sorted)*p+99)/100-1]
}

func (l load) run(ctx context.Context) (measurement, error) {
	var sent atomic.Int64
	finish, started, latencies := l.meter.start(), time.Now(), make([][]time.Duration, l.connections)
	group, running := errgroup.WithContext(ctx)
	for i := range l.connections {
		group.Go(func() (err error) {
			latencies[i], err = l.drive(running, &sent, started)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return measurement{}, err
	} else if sent.Load() == 0 {
		return measurement{}, fmt.Errorf("no request was sent in %s", l.duration)
	}
	if l.settle != nil {
		if err := l.settle(ctx); err != nil {
			return measurement{}, err
		}
	}
	m := finish(0)
	all := slices.Concat(latencies...)
	slices.Sort(all)
	m.count, m.p50, m.p99 = int64(len(all)), percentile(all, 50), percentile(all, 99)
	return m, nil
}

func (l load) drive(ctx context.Context, sent *atomic.Int64, started time.Time) (latencies []time.Duration, err error) {
	c, err := dial(ctx, l.address, l.apiKey)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	end := started.Add(l.duration)
	if err := c.SetDeadline(end.Add(answerTimeout)); err != nil {
		return nil, err
	}
	for began := time.Now(); began.Before(end) && ctx.Err() == nil; began = time.Now() {
		n := sent.Add(1) - 1
		if l.pace > 0 {
			began = started.Add(time.Duration(float64(n) / l.pace * float64(time.Second)))
		}
		if (l.limit > 0 && n >= l.limit) || !began.Before(end) {
			break
		}
		time.Sleep(time.Until(began))
		if counts, err := l.exchange(c, n); err != nil {
			return nil, err
		} else if counts {
			latencies = append(latencies, time.Since(began))
		}
	}
	return latencies, ctx.Err()
}

func (l load) exchange(c *connection, n int64) (counts bool, err error) {
	err = c.finish(l.request(n))
	if refused, ok := errors.AsType[*refusal](err); l.judge != nil && (ok || err == nil) {
		return l.judge(n, refused), nil
	}
	if err == nil && l.check != nil && !l.check(c.body.Bytes()) {
		err = fmt.Errorf("an answer is not as it should be: %.1000s", &c.body)
	}
	return err == nil, err
}
