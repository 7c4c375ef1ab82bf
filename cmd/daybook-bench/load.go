package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	answerTimeout = 30 * time.Second
	// followPause is the wait between a 202 and the same request again.
	followPause = 100 * time.Millisecond
)

var errNotFinal = errors.New("the operation is not final yet")

// request is one call. With a key it is a POST, and otherwise a GET.
type request struct{ path, key, body string }

// load keeps a number of connections busy, each sending its next request when it has an answer.
type load struct {
	address, apiKey string
	meter           meter
	connections     int
	duration        time.Duration
	// limit, if set, ends the load early after this many requests.
	limit int64
	// request gives the nth request, counting from 0.
	request func(n int64) request
	// check, if set, says whether the body of a success is as it should be.
	check func(body []byte) bool
	// settle, if set, waits for the work that answers leave behind. Its time counts against the rate.
	settle func(context.Context) error
}

// measurement is what a load achieved. Every one of its requests succeeded.
type measurement struct {
	count    int64
	elapsed  time.Duration
	p50, p99 time.Duration
	cpu      cpuTime
}

func (m measurement) rate() float64 { return float64(m.count) / m.elapsed.Seconds() }

func (l load) run(ctx context.Context) (measurement, error) {
	var sent atomic.Int64
	finish, end, latencies := l.meter.start(), time.Now().Add(l.duration), make([][]time.Duration, l.connections)
	group, running := errgroup.WithContext(ctx)
	for i := range l.connections {
		group.Go(func() (err error) {
			latencies[i], err = l.drive(running, &sent, end)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return measurement{}, err
	}
	if l.settle != nil {
		if err := l.settle(ctx); err != nil {
			return measurement{}, err
		}
	}
	m := finish(0)
	all := slices.Concat(latencies...)
	slices.Sort(all)
	if len(all) == 0 {
		return measurement{}, fmt.Errorf("no request was sent in %s", l.duration)
	}
	m.count, m.p50, m.p99 = int64(len(all)), all[len(all)/2], all[len(all)*99/100]
	return m, nil
}

func (l load) drive(ctx context.Context, sent *atomic.Int64, end time.Time) (latencies []time.Duration, err error) {
	c, err := dial(ctx, l.address, l.apiKey)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	if err := c.SetDeadline(end.Add(answerTimeout)); err != nil {
		return nil, err
	}
	for began := time.Now(); began.Before(end) && ctx.Err() == nil; began = time.Now() {
		n := sent.Add(1) - 1
		if l.limit > 0 && n >= l.limit {
			break
		}
		if err := c.finish(l.request(n)); err != nil {
			return nil, err
		} else if l.check != nil && !l.check(c.body.Bytes()) {
			return nil, fmt.Errorf("an answer is not as it should be: %.1000s", &c.body)
		}
		latencies = append(latencies, time.Since(began))
	}
	return latencies, ctx.Err()
}

// connection writes requests by hand. The load shares its cores with what it
// measures, and net/http's client would take as much of them as the server does.
type connection struct {
	net.Conn
	apiKey string
	reader *bufio.Reader
	out    []byte
	body   bytes.Buffer
}

func dial(ctx context.Context, address, apiKey string) (*connection, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return &connection{Conn: conn, apiKey: apiKey, reader: bufio.NewReader(conn)}, nil
}

// finish follows a 202 to its end. The connection's deadline bounds that.
func (c *connection) finish(r request) error {
	for {
		if _, err := c.send(r); !errors.Is(err, errNotFinal) {
			return err
		}
		time.Sleep(followPause)
	}
}

// send returns the body of a success, which is good until the next call.
func (c *connection) send(r request) ([]byte, error) {
	if r.key == "" {
		c.out = fmt.Appendf(c.out[:0], "GET %s HTTP/1.1\r\nHost: ledger\r\nAuthorization: Bearer %s\r\n\r\n", r.path, c.apiKey)
	} else {
		c.out = fmt.Appendf(c.out[:0], "POST %s HTTP/1.1\r\nHost: ledger\r\nAuthorization: Bearer %s\r\nIdempotency-Key: %s\r\n"+
			"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", r.path, c.apiKey, r.key, len(r.body), r.body)
	}
	if _, err := c.Write(c.out); err != nil {
		return nil, err
	}
	answer, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	c.body.Reset()
	if _, err := c.body.ReadFrom(answer.Body); err != nil {
		return nil, err
	}
	switch answer.StatusCode {
	case http.StatusOK, http.StatusCreated:
		return c.body.Bytes(), nil
	case http.StatusAccepted:
		return nil, errNotFinal
	default:
		return nil, fmt.Errorf("%s answered %s: %s", r.path, answer.Status, &c.body)
	}
}
