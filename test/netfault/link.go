package netfault

import (
	"bytes"
	"context"
	"iter"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

const (
	readSize = 64 << 10
	// gatherTime is how long the rest of a write is given to arrive. TCP keeps no
	// boundaries, so whatever follows a marker this closely is the same write.
	gatherTime = 100 * time.Millisecond
	// gatherSteps divide that time, so that a stalled machine loses only one of them.
	gatherSteps = 10
)

// link is one client's connection and its twin to the server. When either
// ends, so does the other.
type link struct {
	proxy          *Proxy
	client, server net.Conn
	ctx            context.Context
	cut            context.CancelFunc

	muted   atomic.Bool                   // the server's bytes are dropped
	replied chan struct{}                 // closed when the server has no more to say
	gate    atomic.Pointer[chan struct{}] // if set, nothing passes until it is closed
}

func newLink(up context.Context, p *Proxy, client, server net.Conn) *link {
	l := &link{proxy: p, client: client, server: server, replied: make(chan struct{})}
	l.ctx, l.cut = context.WithCancel(up)
	return l
}

func (l *link) run() {
	var directions sync.WaitGroup
	directions.Go(l.forwardRequests)
	directions.Go(l.forwardReplies)
	<-l.ctx.Done()
	_ = l.client.Close()
	_ = l.server.Close()
	directions.Wait()
}

func (l *link) forwardRequests() {
	defer l.cut()
	var written window
	for read := range reads(l.client) {
		written.add(read)
		if t, ok := l.proxy.take(&written); ok {
			t.spring(l, l.gather(read))
			written = window{}
		} else {
			l.send(l.server, read)
		}
	}
}

// gather returns the whole write that begins with first.
func (l *link) gather(first []byte) []byte {
	write := bytes.NewBuffer(bytes.Clone(first))
	for range gatherSteps {
		_ = l.client.SetReadDeadline(time.Now().Add(gatherTime / gatherSteps))
		_, _ = write.ReadFrom(l.client)
	}
	_ = l.client.SetReadDeadline(time.Time{})
	return write.Bytes()
}

func (l *link) forwardReplies() {
	defer close(l.replied)
	var dropped window
	for read := range reads(l.server) {
		if !l.muted.Load() {
			l.awaitGate()
			l.send(l.client, read)
		} else if dropped.add(read); l.proxy.answered(dropped.data) {
			return
		}
	}
	l.awaitGate()
	l.cut()
}

func (l *link) awaitGate() {
	if gate := l.gate.Load(); gate != nil {
		select {
		case <-*gate:
		case <-l.ctx.Done():
		}
	}
}

// send passes nothing once the link is cut, though its sockets close a moment
// later. It leaves a broken socket to be noticed by the side that reads it.
func (l *link) send(to net.Conn, data []byte) {
	if l.ctx.Err() == nil {
		_, _ = to.Write(data)
	}
}

// reads yields what conn receives, until it fails. Each slice is reused.
func reads(conn net.Conn) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		buffer := make([]byte, readSize)
		for {
			n, err := conn.Read(buffer)
			if err != nil || !yield(buffer[:n]) {
				return
			}
		}
	}
}
