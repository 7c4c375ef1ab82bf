package queries

import (
	"context"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore/database"
	"daybook/projections"
)

// maxKeys bounds a listing of API keys.
const maxKeys = 100_000

var keyShape = shape[domain.Key]{
	model:   projections.Keys,
	columns: "id, tenant, name, role, created_at, revoked_at",
	order:   "created_at, id",
	scan: func(row pgx.CollectableRow) (k domain.Key, err error) {
		err = row.Scan((*[16]byte)(&k.ID), (*[16]byte)(&k.Tenant), &k.Name, &k.Role, database.Time{Into: &k.CreatedAt}, database.Time{Into: &k.RevokedAt})
		return k, err
	},
}

// Keys lists a tenant's API keys, revoked ones included, oldest first.
func (r *Reader) Keys(ctx context.Context, view View) ([]domain.Key, error) {
	return keyShape.fetch(ctx, r, of(view), maxKeys)
}
