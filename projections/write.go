package projections

import (
	"context"
	"time"

	"daybook/domain"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// copyInto adds a row to a table for each item. The values are in the order of the columns.
func copyInto[Item any](ctx context.Context, tx pgx.Tx, table Name, columns []string, items []Item, values func(*Item) []any) error {
	if len(items) == 0 {
		return nil
	}
	_, err := tx.CopyFrom(ctx, pgx.Identifier{string(table)}, columns,
		pgx.CopyFromSlice(len(items), func(i int) ([]any, error) { return values(&items[i]), nil }))
	return err
}

// execSet runs one statement for a whole set of items. Its nth argument is an array of each item's nth value.
func execSet[Key comparable, Item any](ctx context.Context, tx pgx.Tx, sql string, items map[Key]Item, values func(Key, Item) []any) error {
	var columns []pgtype.FlatArray[any]
	for key, item := range items {
		for i, value := range values(key, item) {
			if i == len(columns) {
				columns = append(columns, make(pgtype.FlatArray[any], 0, len(items)))
			}
			columns[i] = append(columns[i], value)
		}
	}
	if len(columns) == 0 {
		return nil
	}
	args := make([]any, len(columns))
	for i, column := range columns {
		args[i] = column
	}
	_, err := tx.Exec(ctx, sql, args...)
	return err
}

func textOrNull[Text ~string](text Text) pgtype.Text {
	return pgtype.Text{String: string(text), Valid: text != ""}
}

// An event as its writer made it may hold an empty list or map where the stored one has none.

func listOrNull(splits domain.Splits) any {
	if len(splits) == 0 {
		return nil
	}
	return splits
}

func mapOrNull(metadata domain.Metadata) any {
	if len(metadata) == 0 {
		return nil
	}
	return map[string]string(metadata)
}

func timeOrNull(t time.Time) pgtype.Timestamptz {
	return pgtype.Timestamptz{Time: t, Valid: !t.IsZero()}
}

func idOrNull(id [16]byte) pgtype.UUID { return pgtype.UUID{Bytes: id, Valid: id != [16]byte{}} }

func subjectOrNull(subject domain.Subject) pgtype.Text {
	if subject == (domain.Subject{}) {
		return pgtype.Text{}
	}
	return textOrNull(subject.String())
}
