package queries

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"daybook/projections"
)

// selection builds a query of one tenant's rows in one read model.
// Values only ever enter it as parameters.
type selection struct {
	view       View
	model      projections.Name
	conditions []string
	args       []any
}

func from(view View, model projections.Name) *selection {
	s := &selection{view: view, model: model}
	return s.where("tenant = ?", asUUID(view.Tenant))
}

// where adds a condition, in which each ? stands for the next value.
func (s *selection) where(condition string, values ...any) *selection {
	for _, value := range values {
		s.args = append(s.args, value)
		condition = strings.Replace(condition, "?", "$"+strconv.Itoa(len(s.args)), 1)
	}
	s.conditions = append(s.conditions, condition)
	return s
}

// when adds a condition for a filter that was given.
func (s *selection) when(given bool, condition string, values ...any) *selection {
	if given {
		s.where(condition, values...)
	}
	return s
}

// equal filters on a column, unless the value is empty.
func (s *selection) equal(column, value string) *selection {
	return s.when(value != "", column+" = ?", value)
}

// Period runs from one time up to, but without, another. A zero time leaves that end open.
type Period struct{ From, To time.Time }

func (s *selection) during(column string, period Period) *selection {
	return s.when(!period.From.IsZero(), column+" >= ?", period.From).when(!period.To.IsZero(), column+" < ?", period.To)
}

// shape says how to read a T from a read model.
type shape[T any] struct {
	columns, order string
	scan           pgx.RowToFunc[T]
}

// fetch waits for the read model and returns up to limit of the selected rows.
func (sh shape[T]) fetch(ctx context.Context, r *Reader, s *selection, limit int) ([]T, error) {
	if err := r.await(ctx, s.view, s.model); err != nil {
		return nil, err
	}
	sql := "SELECT " + sh.columns + " FROM daybook_read." + string(s.model) + " WHERE " + strings.Join(s.conditions, " AND ") +
		" ORDER BY " + sh.order + " LIMIT $" + strconv.Itoa(len(s.args)+1)
	rows, _ := r.pool.Query(ctx, sql, append(s.args, limit)...)
	items, err := pgx.CollectRows(rows, sh.scan)
	if err != nil {
		return nil, unavailable(err)
	}
	return items, nil
}

func (sh shape[T]) one(ctx context.Context, r *Reader, s *selection) (item T, err error) {
	items, err := sh.fetch(ctx, r, s, 1)
	if err != nil {
		return item, err
	}
	if len(items) == 0 {
		return item, ErrNotFound
	}
	return items[0], nil
}

func (sh shape[T]) page(ctx context.Context, r *Reader, s *selection, page Page, cursorOf func(T) Cursor) (List[T], error) {
	items, err := sh.fetch(ctx, r, s, page.size()+1)
	return listOf(items, page, cursorOf), err
}

func asUUID(id [16]byte) pgtype.UUID { return pgtype.UUID{Bytes: id, Valid: true} }

// utc scans a time into UTC, and NULL as the zero time.
type utc struct{ into *time.Time }

func (u utc) ScanTimestamptz(value pgtype.Timestamptz) error {
	*u.into = value.Time.UTC()
	return nil
}
