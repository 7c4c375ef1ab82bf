package netfault

import (
	"bytes"
	"slices"
	"sync"
)

// trap is a fault that waits for a client to write its marker.
type trap struct {
	marker []byte
	spring func(l *link, write []byte) // takes over the delivery of that write
}

// LoseReply delivers the next client write that contains marker, waits until the
// server has answered or hung up, drops the answer and cuts the connection.
// The channel is closed after that.
//
// With pgx, make the marker a parameter's value: a statement's text is sent
// when it is prepared, and not when it is run.
func (p *Proxy) LoseReply(marker []byte) <-chan struct{} {
	lost := make(chan struct{})
	p.set(marker, func(l *link, write []byte) {
		defer close(lost)
		l.muted.Store(true)
		l.send(l.server, write)
		<-l.replied
		l.cut()
	})
	return lost
}

// Stall delivers the next client write that contains marker, but for its last
// tail bytes, and closes stalled. Until resume, that connection then carries
// nothing in either direction, not even a hang-up. A tail of 5 holds back
// PostgreSQL's Sync, as would a client frozen in mid-transaction.
func (p *Proxy) Stall(marker []byte, tail int) (stalled <-chan struct{}, resume func()) {
	frozen, resumed := make(chan struct{}), make(chan struct{})
	p.set(marker, func(l *link, write []byte) {
		split := max(len(write)-tail, 0)
		l.gate.Store(&resumed)
		l.send(l.server, write[:split])
		close(frozen)
		l.awaitGate()
		l.send(l.server, write[split:])
	})
	return frozen, sync.OnceFunc(func() { close(resumed) })
}

func (p *Proxy) set(marker []byte, spring func(*link, []byte)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.traps = append(p.traps, trap{bytes.Clone(marker), spring})
}

// take removes the first trap whose marker ends in what the client just wrote.
func (p *Proxy) take(written *window) (trap, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, t := range p.traps {
		if written.completes(t.marker) {
			p.traps = slices.Delete(p.traps, i, i+1)
			return t, true
		}
	}
	return trap{}, false
}
