package projections

import (
	"context"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore/database"
)

// keys lists API keys for operators. Requests are authenticated against the log itself.
var keys = projection{
	name: Keys, version: 1, apply: applyKeys,
	create: `
		CREATE TABLE keys (
			id         uuid PRIMARY KEY,
			tenant     uuid NOT NULL,
			name       text NOT NULL,
			role       text NOT NULL,
			created_at timestamptz NOT NULL,
			revoked_at timestamptz
		);
		CREATE INDEX ON keys (tenant)`,
}

func applyKeys(ctx context.Context, tx pgx.Tx, batch []logged) error {
	var changes pgx.Batch
	for _, event := range batch {
		id := database.UUID(event.Subject.Stream)
		switch fact := event.Fact.(type) {
		case *domain.KeyCreated:
			changes.Queue("INSERT INTO keys VALUES ($1, $2, $3, $4, $5)", id, database.UUID(event.Tenant), fact.Name, fact.Role, event.Time)
		case *domain.KeyRevoked:
			changes.Queue("UPDATE keys SET revoked_at = $2 WHERE id = $1", id, event.Time)
		}
	}
	if changes.Len() == 0 {
		return nil
	}
	return tx.SendBatch(ctx, &changes).Close()
}
