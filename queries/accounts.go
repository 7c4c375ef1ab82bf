package queries

import (
	"context"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/projections"
)

// AccountFilter selects accounts. A zero field selects all.
type AccountFilter struct {
	Prefix string
	Type   domain.AccountType
	Frozen *bool
}

var accountShape = shape[domain.AccountSetup]{
	model: projections.Accounts, columns: "setup", order: "name", scan: pgx.RowTo[domain.AccountSetup],
	cursor: func(a domain.AccountSetup) Cursor { return Cursor(a.Name) },
}

// Account returns the settings of an account that has been opened.
func (r *Reader) Account(ctx context.Context, view View, name domain.Account) (domain.AccountSetup, error) {
	if domain.ValidateText("name", string(name)) != nil {
		return domain.AccountSetup{}, ErrNotFound
	}
	return accountShape.one(ctx, r, of(view).where("name = ?", string(name)))
}

// Accounts lists the accounts that have been opened, by name.
func (r *Reader) Accounts(ctx context.Context, view View, filter AccountFilter, page Page) (List[domain.AccountSetup], error) {
	s := of(view).
		when(page.Cursor != "", "name > ?", string(page.Cursor)).
		when(filter.Prefix != "", "starts_with(name, ?)", filter.Prefix).
		equal("type", string(filter.Type)).
		when(filter.Frozen != nil, "(setup->'frozen')::boolean = ?", filter.Frozen)
	return accountShape.page(ctx, r, s, page)
}
