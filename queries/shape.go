package queries

import (
	"context"

	"github.com/jackc/pgx/v5"

	"daybook/eventstore/database"
	"daybook/projections"
)

const newestFirst = "position DESC"

// shape says how to read a T from a read model.
type shape[T any] struct {
	model projections.Name
	// table is set instead of model for a relation that is not one read model. It is fresh once models are.
	table          string
	models         []projections.Name
	columns, order string
	scan           pgx.RowToFunc[T]
	// cursor names an item as the last of a page.
	cursor func(T) Cursor
}

// query waits for the read model and asks for up to limit of the selected rows, which the caller must close.
func (sh shape[T]) query(ctx context.Context, r *Reader, s *selection, limit int) (pgx.Rows, error) {
	table, models := sh.table, sh.models
	if table == "" {
		table, models = "daybook_read."+string(sh.model), []projections.Name{sh.model}
	}
	if len(models) > 0 {
		if err := r.await(ctx, s.view, s.needs(models)...); err != nil {
			return nil, err
		}
	}
	sql := s.statement(table, sh.columns, sh.order, limit)
	rows, _ := r.pool.Query(ctx, sql, s.args...) // the rows report any error
	return rows, nil
}

// fetch returns up to limit of the selected rows, whatever their size.
func (sh shape[T]) fetch(ctx context.Context, r *Reader, s *selection, limit int) ([]T, error) {
	rows, err := sh.query(ctx, r, s, limit)
	if err != nil {
		return nil, err
	}
	items, err := pgx.CollectRows(rows, sh.scan)
	if err != nil {
		return nil, unavailable(err)
	}
	return items, nil
}

func (sh shape[T]) byID(ctx context.Context, r *Reader, view View, id [16]byte) (T, error) {
	return sh.one(ctx, r, of(view).where("id = ?", database.UUID(id)))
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

// page returns a page of a selection that already starts after the page's cursor.
func (sh shape[T]) page(ctx context.Context, r *Reader, s *selection, page Page) (List[T], error) {
	rows, err := sh.query(ctx, r, s, page.size()+1)
	if err != nil {
		return List[T]{}, err
	}
	defer rows.Close()
	list, bytes := List[T]{Data: []T{}}, 0
	for rows.Next() {
		if page.full(len(list.Data), bytes) {
			list.Next = new(sh.cursor(list.Data[len(list.Data)-1]))
			return list, nil
		}
		item, err := sh.scan(rows)
		if err != nil {
			return List[T]{}, unavailable(err)
		}
		list.Data = append(list.Data, item)
		for _, column := range rows.RawValues() {
			bytes += len(column)
		}
	}
	if err := rows.Err(); err != nil {
		return List[T]{}, unavailable(err)
	}
	return list, nil
}

// newest returns a page of a shape that is ordered newestFirst, and whose cursor is an item's first event.
func (sh shape[T]) newest(ctx context.Context, r *Reader, s *selection, page Page) (List[T], error) {
	last, err := r.locate(ctx, s.view, page.Cursor)
	if err != nil {
		return List[T]{}, err
	}
	if page.Cursor != "" {
		s.between(0, last.Position-1)
	}
	return sh.page(ctx, r, s, page)
}
