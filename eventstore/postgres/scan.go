package postgres

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"daybook/eventstore"
)

var errMisremembered = errors.New("the log lacks an event that this node has committed")

// Scan implements eventstore.Store.
func (s *Store) Scan(ctx context.Context, after eventstore.Position, limit int) (eventstore.Page, error) {
	page := newPage(after, limit)
	s.recent.begin(page)
	err := s.complete(ctx, page)
	if errors.Is(err, errMisremembered) { // a restore or a promotion has taken it back
		s.recent.forget()
		page = newPage(after, limit)
		err = s.complete(ctx, page)
	}
	if err != nil {
		return eventstore.Page{}, fmt.Errorf("scan the log after %d: %w", after, err)
	}
	return page.Page, nil
}

// complete fills the rest of a page from the table. It reads the page's last record again, to prove those before it.
func (s *Store) complete(ctx context.Context, page *growingPage) error {
	after, events, size := page.Through, page.limit-len(page.Records), eventstore.PageBytes-page.size
	var last *eventstore.Record
	if len(page.Records) > 0 {
		last = &page.Records[len(page.Records)-1]
		after, events, size = after-1, events+1, size+len(last.Data)
	}
	rows, _ := s.pool.Query(ctx, "SELECT "+recordColumns+", e.closes FROM daybook.scan($1, $2, $3) e", int64(after), events, size)
	defer rows.Close()

	if last != nil {
		if err := confirm(rows, *last); err != nil {
			return err
		}
	}
	for closes := false; !page.full(); {
		if page.AtHead = !rows.Next(); page.AtHead {
			break
		}
		record, err := scanRecord(rows, &closes)
		if err != nil {
			return err
		}
		page.add(record, closes)
	}
	return rows.Err()
}

func confirm(rows pgx.Rows, remembered eventstore.Record) error {
	if !rows.Next() {
		return cmp.Or(rows.Err(), errMisremembered)
	}
	stored, err := scanRecord(rows, nil)
	if err == nil && (stored.ID != remembered.ID || !bytes.Equal(stored.Data, remembered.Data)) {
		return errMisremembered
	}
	return err
}

// growingPage is a page that is being filled.
type growingPage struct {
	eventstore.Page
	limit, size int
	// closed is set if the last record ends its append.
	closed bool
}

func newPage(after eventstore.Position, limit int) *growingPage {
	return &growingPage{Page: eventstore.Page{Through: after}, limit: limit}
}

func (p *growingPage) add(record eventstore.Record, closes bool) {
	p.Records, p.Through, p.size, p.closed = append(p.Records, record), record.Position, p.size+len(record.Data), closes
}

func (p *growingPage) full() bool {
	return p.closed && (len(p.Records) >= p.limit || p.size >= eventstore.PageBytes)
}
