package main

import (
	"context"
	"fmt"
	"slices"
)

// dialect is how to ask another ledger for the work that Daybook does, in the fastest way that it documents.
type dialect interface {
	// open makes a ledger of the benchmark's own, in which every account can be used.
	open(c *connection) error
	// move asks for one movement, or for a batch. Only the account outside may be overdrawn.
	move(movements []movement) request
	// applied says how many movements at the start of a refused request took effect all the same.
	applied(r *refusal) int
	// isRepeat says whether a refusal is the ledger's way to say that it has the movement already.
	isRepeat(r *refusal) bool
	askBalance(of account) request
	readBalance(answer []byte) (int64, error)
}

// peer is another ledger, which someone else has started.
type peer struct {
	name, address string
	dialect
	// queued is set if it answers before it has moved the money. Then only payments are measured.
	queued bool
}

type peerResult struct {
	name string
	rows []peerRow
}

type peerRow struct {
	row
	// refused counts requests, not the movements in them.
	refused int64
}

// peerRun is the loads on one peer.
type peerRun struct {
	*bench
	peer
	books peerBooks
	rows  []peerRow
}

func (b *bench) measurePeers(ctx context.Context, peers []peer) error {
	for _, p := range peers {
		run := &peerRun{bench: b, peer: p}
		if err := run.all(ctx); err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		b.report.peers = append(b.report.peers, peerResult{p.name, run.rows})
		b.report.note("%s: its balances agree with the %d movements that it acknowledged.", p.name, run.books.movements)
		if refused := run.books.firstRefusal; refused != nil {
			b.report.note("%s refused %d requests in all. The first: %s", p.name, run.books.refusals, refused)
		}
	}
	return nil
}

func (p *peerRun) all(ctx context.Context) error {
	if err := p.connected(ctx, p.open); err != nil {
		return err
	}
	for _, run := range p.loads() {
		if err := run(ctx); err != nil {
			return err
		}
	}
	return p.connected(ctx, func(c *connection) error { return p.books.check(c, p.dialect) })
}

func (p *peerRun) connected(ctx context.Context, use func(*connection) error) error {
	return connect(ctx, p.address, "", use)
}

// moving returns a load of new movements, so many to a request, whose answers go into the books.
func (p *peerRun) moving(size int64, plan func(n int64) movement) load {
	key := p.newKeys()
	movements := func(n int64) []movement {
		batch := make([]movement, size)
		for i := range size {
			batch[i] = plan(n*size + i)
			batch[i].key = key(n*size + i)
		}
		return batch
	}
	l := load{address: p.address, connections: p.Connections, duration: p.Duration}
	l.request = func(n int64) request { return p.move(movements(n)) }
	l.judge = func(n int64, refused *refusal) bool {
		if refused == nil {
			p.books.enter(movements(n))
		} else {
			p.books.enter(movements(n)[:p.applied(refused)])
		}
		return p.books.accept(refused)
	}
	return l
}

// measure keeps the best figures for each kind of work.
func (p *peerRun) measure(ctx context.Context, work string, l load) error {
	moved, refused := p.books.movements, p.books.refusals
	m, err := l.run(ctx)
	if err != nil {
		return fmt.Errorf("%s: %w", work, err)
	}
	m.count = max(m.count, p.books.movements-moved) // a batch counts by its movements
	result := peerRow{row{work, l.connections, m}, p.books.refusals - refused}
	if i := slices.IndexFunc(p.rows, func(r peerRow) bool { return r.work == work }); i < 0 {
		p.rows = append(p.rows, result)
	} else if m.rate() > p.rows[i].rate() {
		p.rows[i] = result
	}
	return nil
}
