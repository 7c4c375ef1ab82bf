package projections

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"daybook/domain"
	"daybook/eventstore/database"
)

// latestRows selects, for each of a batch's tenants that has rows in a table, the last by a column.
func latestRows(ctx context.Context, tx pgx.Tx, batch []logged, table Name, by, columns string) pgx.Rows {
	rows, _ := tx.Query(ctx, fmt.Sprintf(`
		SELECT latest.* FROM unnest($1::uuid[]) AS t (tenant),
		LATERAL (SELECT %s FROM %s WHERE tenant = t.tenant ORDER BY %s DESC LIMIT 1) latest`, columns, table, by), tenantsOf(batch))
	return rows // which report any error
}

func tenantsOf(batch []logged) (tenants []pgtype.UUID) {
	listed := make(map[domain.TenantID]bool)
	for i := range batch {
		if tenant := batch[i].Tenant; !listed[tenant] {
			listed[tenant], tenants = true, append(tenants, database.UUID(tenant))
		}
	}
	return tenants
}
