package queries

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"reflect"

	"daybook/domain"
	"daybook/eventstore"
)

// Limits on a page.
const (
	DefaultLimit = 100
	MaxLimit     = 1000
	// ItemBytes is the stored size that a page allows for each item. One of larger items ends early.
	ItemBytes = 2 << 10
)

// Cursor names the last item of a page. It is built from IDs and never from positions,
// so it outlives a rebuild and tells nothing about other tenants' traffic.
type Cursor string

var errBadCursor = domain.Invalid("cursor", "is not one that this list has given")

// Page asks for the items after a cursor, or for the first ones.
type Page struct {
	Limit  int
	Cursor Cursor
}

func (p Page) size() int { return min(cmp.Or(p.Limit, DefaultLimit), MaxLimit) }

// MaxBytes is the stored size at which a page ends, with the item that reaches it.
func (p Page) MaxBytes() int { return max(p.size(), DefaultLimit) * ItemBytes }

func (p Page) full(items, bytes int) bool { return items == p.size() || bytes >= p.MaxBytes() }

// List is one page of items. Next is nil on the last.
type List[T any] struct {
	Data []T     `json:"data"`
	Next *Cursor `json:"next"`
}

// Paged is a List, or an answer that holds one.
type Paged interface {
	Items() iter.Seq[any]
	ItemType() reflect.Type
	// NextPage is nil on the last.
	NextPage() *Cursor
}

// Items implements Paged.
func (l List[T]) Items() iter.Seq[any] {
	return func(yield func(any) bool) {
		for _, item := range l.Data {
			if !yield(item) {
				return
			}
		}
	}
}

// ItemType implements Paged.
func (List[T]) ItemType() reflect.Type { return reflect.TypeFor[T]() }

// NextPage implements Paged.
func (l List[T]) NextPage() *Cursor { return l.Next }

// listOf takes up to one item more than the page holds, which shows that there is a next page.
func listOf[T any](items []T, page Page, cursorOf func(T) Cursor) List[T] {
	if len(items) <= page.size() {
		return List[T]{Data: items}
	}
	items = items[:page.size()]
	return List[T]{Data: items, Next: new(cursorOf(items[len(items)-1]))}
}

func eventCursor(id [16]byte) Cursor { return Cursor(domain.EventID(id).String()) }

// locate returns the tenant's event that a cursor names, or the zero record for no cursor.
func (r *Reader) locate(ctx context.Context, view View, cursor Cursor) (eventstore.Record, error) {
	if cursor == "" {
		return eventstore.Record{}, nil
	}
	var id domain.EventID
	if id.UnmarshalText([]byte(cursor)) != nil {
		return eventstore.Record{}, errBadCursor
	}
	record, err := r.event(ctx, view, id)
	if errors.Is(err, ErrNotFound) {
		return eventstore.Record{}, errBadCursor
	}
	return record, err
}

// event returns one of the tenant's events from the log.
func (r *Reader) event(ctx context.Context, view View, id domain.EventID) (eventstore.Record, error) {
	record, err := r.store.Get(ctx, eventstore.ID(id))
	if errors.Is(err, eventstore.ErrNotFound) {
		return eventstore.Record{}, ErrNotFound
	} else if err != nil {
		return eventstore.Record{}, unavailable(err)
	}
	address, err := domain.DecodeAddress(record.Data)
	if err == nil && address.Tenant != view.Tenant {
		return eventstore.Record{}, ErrNotFound
	}
	return record, err
}
