package projections

import (
	"context"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore/database"
)

// accounts holds each account's settings and the length of its stream, which every guarded debit changes.
var accounts = projection{
	name: Accounts, version: 1, apply: applyAccounts,
	create: `
		CREATE TABLE accounts (
			tenant uuid NOT NULL,
			name   text COLLATE "C" NOT NULL,
			stream uuid   NOT NULL UNIQUE,
			length bigint NOT NULL,
			type   text   NOT NULL,
			setup  jsonb  NOT NULL,
			PRIMARY KEY (tenant, name)
		) WITH (fillfactor = 50)`,
}

type accountRow struct {
	tenant domain.TenantID
	setup  domain.AccountSetup
}

func applyAccounts(ctx context.Context, tx pgx.Tx, batch []logged) error {
	setups, lengths := make(map[domain.Subject]accountRow), make(map[domain.Subject]domain.Revision)
	for _, event := range batch {
		switch fact := event.Fact.(type) {
		case *domain.TenantCreated:
			setups[domain.MainAccount.Subject(event.Tenant)] = accountRow{event.Tenant, domain.MainSetup(event.Time)}
		case domain.MoneyFact:
			if event.Subject.IsAccount() {
				lengths[event.Subject] = event.Revision + 1
			}
			if setup := fact.Common().Account; setup != nil {
				setups[event.Subject] = accountRow{event.Tenant, *setup}
			}
		}
	}
	err := execSet(ctx, tx, `
		INSERT INTO accounts (tenant, name, stream, type, setup, length)
		SELECT *, 0 FROM unnest($1::uuid[], $2::text[], $3::uuid[], $4::text[], $5::jsonb[])
		ON CONFLICT (tenant, name) DO UPDATE SET setup = excluded.setup`,
		setups, func(subject domain.Subject, a accountRow) []any {
			return []any{database.UUID(a.tenant), string(a.setup.Name), database.UUID(subject.Stream), string(a.setup.Type), a.setup}
		})
	if err != nil {
		return err
	}
	return execSet(ctx, tx, `
		UPDATE accounts a SET length = c.length FROM unnest($1::uuid[], $2::bigint[]) AS c (stream, length) WHERE a.stream = c.stream`,
		lengths, func(subject domain.Subject, length domain.Revision) []any {
			return []any{database.UUID(subject.Stream), int64(length)}
		})
}
