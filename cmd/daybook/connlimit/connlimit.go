// Package connlimit bounds an HTTP server's connections without letting quiet ones keep others out.
package connlimit

import (
	"container/list"
	"context"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// grace is how long a connection is safe from eviction: time to send a request, or to be sent its answer.
	grace         = time.Second
	retryInterval = 5 * time.Millisecond
)

// Listener admits a connection beyond its limit in place of the one that has gone longest without
// a request in progress: idle, or slow with its headers. Until there is one, newcomers wait in the kernel's queue.
type Listener struct {
	net.Listener
	limit  int
	closed atomic.Bool
	// crowded is set while a newcomer waits.
	crowded atomic.Bool

	mu    sync.Mutex
	open  map[net.Conn]*place
	quiet list.List // of *place, the longest quiet first
}

type place struct {
	conn net.Conn
	// entry is in quiet, unless a request is in progress.
	entry *list.Element
	since time.Time
}

type placeKey struct{}

// Limit returns the listener that the server must serve. It takes over
// the server's ConnContext and ConnState, and wraps its handler.
// It counts on HTTP/1, where a connection has one request at a time.
func Limit(server *http.Server, listener net.Listener, limit int) *Listener {
	l := &Listener{Listener: listener, limit: limit, open: make(map[net.Conn]*place)}
	server.Handler, server.ConnContext, server.ConnState = l.watch(server.Handler), l.enter, l.leave
	return l
}

// Accept implements net.Listener.
func (l *Listener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	defer l.crowded.Store(false)
	for !l.makeRoom() {
		if l.closed.Load() {
			_ = conn.Close()
			return nil, net.ErrClosed
		}
		l.crowded.Store(true)
		time.Sleep(retryInterval)
	}
	return conn, nil
}

// Close implements net.Listener.
func (l *Listener) Close() error {
	l.closed.Store(true)
	return l.Listener.Close()
}

func (l *Listener) makeRoom() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.open) < l.limit {
		return true
	}
	if l.quiet.Len() == 0 {
		return false
	}
	oldest := l.quiet.Front().Value.(*place)
	if time.Since(oldest.since) < grace {
		return false
	}
	l.forget(oldest)
	go oldest.conn.Close() // which waits for the connection's own goroutine to be scheduled
	return true
}

func (l *Listener) enter(ctx context.Context, conn net.Conn) context.Context {
	p := &place{conn: conn}
	l.mu.Lock()
	l.open[conn] = p
	l.mu.Unlock()
	l.rest(p)
	return context.WithValue(ctx, placeKey{}, p)
}

func (l *Listener) leave(conn net.Conn, state http.ConnState) {
	if state != http.StateClosed && state != http.StateHijacked {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if p := l.open[conn]; p != nil {
		l.forget(p)
	}
}

func (l *Listener) forget(p *place) {
	delete(l.open, p.conn)
	l.quiet.Remove(p.entry)
}

// watch goes by the handler and not by http.StateActive, which
// lasts for as long as a client dawdles over a body that nobody wants.
func (l *Listener) watch(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p := r.Context().Value(placeKey{}).(*place)
		l.work(p)
		defer l.rest(p)
		if l.crowded.Load() {
			w.Header().Set("Connection", "close") // busy clients take turns too
		}
		next.ServeHTTP(w, r)
	}
}

func (l *Listener) work(p *place) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.quiet.Remove(p.entry)
}

func (l *Listener) rest(p *place) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open[p.conn] != nil {
		p.entry, p.since = l.quiet.PushBack(p), time.Now()
	}
}
