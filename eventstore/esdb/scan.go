package esdb

import (
	"context"
	"errors"
	"fmt"

	driver "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"daybook/eventstore"
)

const (
	// minScanChunk leaves room for the event at which a chunk starts, and for a few claims.
	minScanChunk = 16
	// maxScanChunks makes a scan through a long run of other logs' events report its progress.
	maxScanChunks = 32
)

// Head implements eventstore.Store. It is the server's last event, whichever log has it.
func (s *Store) Head(ctx context.Context) (head eventstore.Position, _ error) {
	err := s.admit(func() error {
		c, err := s.fetchAll(ctx, driver.ReadAllOptions{From: driver.End{}, Direction: driver.Backwards}, 1)
		if last := c.only(); last != nil {
			head = positionOf(last)
		}
		return err
	})
	if err != nil {
		return 0, fmt.Errorf("read the log's head: %w", err)
	}
	return head, nil
}

// At implements eventstore.Store.
func (s *Store) At(ctx context.Context, positions []eventstore.Position) (records []eventstore.Record, err error) {
	err = s.admit(func() (err error) { records, err = fanOut(ctx, positions, s.at); return err })
	return records, err
}

func (s *Store) at(ctx context.Context, position eventstore.Position) (eventstore.Record, error) {
	c, err := s.fetchAll(ctx, startingAt(position), 1)
	if err != nil && status.Code(err) != codes.InvalidArgument {
		return eventstore.Record{}, fmt.Errorf("read the event at %d: %w", position, err)
	}
	if e := c.only(); e != nil && positionOf(e) == position {
		if entry, ours, err := s.log.sift(e); ours || err != nil {
			return entry.Record, err
		}
	}
	return eventstore.Record{}, eventstore.ErrNotFound
}

// Scan implements eventstore.Store. Among many events that are not this
// log's it may return a short page, or an empty one, before it reaches the head.
func (s *Store) Scan(ctx context.Context, after eventstore.Position, limit int) (eventstore.Page, error) {
	p := pager{log: s.log, limit: max(limit, 1), seen: after, page: eventstore.Page{Through: after}}
	if err := s.admit(func() error { return s.fill(ctx, &p) }); err != nil {
		return eventstore.Page{}, fmt.Errorf("scan the log after %d: %w", after, err)
	}
	return p.page, nil
}

func (s *Store) fill(ctx context.Context, p *pager) error {
	count := min(p.limit, maxChunk) + minScanChunk
	for range maxScanChunks {
		c, err := s.fetchAll(ctx, startingAt(p.seen), min(count, maxChunk))
		if err != nil {
			return err
		}
		for _, e := range c.events {
			if err := p.add(e); err != nil || p.full() {
				return err
			}
		}
		if !c.more {
			break
		}
		count = grow(count)
	}
	return nil
}

// startingAt includes the event at a position. The server accepts only positions that it has reported.
func startingAt(position eventstore.Position) driver.ReadAllOptions {
	if position <= 0 {
		return driver.ReadAllOptions{From: driver.Start{}}
	}
	return driver.ReadAllOptions{From: driver.Position{Commit: uint64(position), Prepare: uint64(position)}}
}

// sift decodes an event from among all the server's, if it is part of this log.
func (l logName) sift(e *driver.RecordedEvent) (_ entry, ours bool, _ error) {
	if _, ours := l.streamOf(e); !ours {
		return entry{}, false, nil
	}
	decoded, err := l.decode(e)
	if errors.Is(err, errVoid) {
		return entry{}, false, nil
	}
	return decoded, err == nil, err
}

// pager builds a page from the server's events, in which an append's lie next to each other.
type pager struct {
	log   logName
	limit int
	page  eventstore.Page
	size  int
	// open holds the events of an append whose end is still to come.
	open []eventstore.Record
	seen eventstore.Position
}

func (p *pager) add(e *driver.RecordedEvent) error {
	if positionOf(e) <= p.seen {
		return nil
	}
	p.seen = positionOf(e)
	entry, ours, err := p.log.sift(e)
	if err != nil {
		return err
	}
	if len(p.open) > 0 && (!ours || entry.Stream != p.open[0].Stream) {
		return broken(p.log.primary(p.open[0].Stream), "the append at %d has no end", p.open[0].Position)
	}
	if ours {
		p.open, p.size = append(p.open, entry.Record), p.size+len(entry.Data)
	}
	if !ours || entry.envelope.Closes {
		p.page.Records, p.page.Through, p.open = append(p.page.Records, p.open...), p.seen, p.open[:0]
	}
	return nil
}

func (p *pager) full() bool {
	return len(p.open) == 0 && (len(p.page.Records) >= p.limit || p.size >= eventstore.PageBytes)
}
