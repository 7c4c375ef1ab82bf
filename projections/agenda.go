package projections

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"daybook/domain"
	"daybook/eventstore/database"
)

// agenda holds the operations and webhooks about which a processor is still to be asked, and when.
var agenda = projection{
	name: Agenda, version: 1, apply: applyAgenda,
	create: `
		CREATE TABLE agenda (
			id        uuid PRIMARY KEY,
			tenant    uuid NOT NULL,
			processor text COLLATE "C" NOT NULL,
			subject   text NOT NULL,
			operation uuid,
			due_at    timestamptz NOT NULL
		);
		CREATE INDEX ON agenda (tenant, processor, due_at)`,
}

// appointment is a task and its time, which is zero for one that is done.
type appointment struct {
	domain.Task
	due time.Time
}

func appointmentOf(event *logged) (_ appointment, ok bool) {
	a := appointment{Task: domain.Task{Tenant: event.Tenant, Subject: event.Subject}}
	switch fact := event.Fact.(type) {
	case *domain.WebhookReceived:
		a.Processor, a.due = fact.Processor, event.Time
	case *domain.WebhookDeferred:
		a.Processor, a.due = fact.Processor, fact.NextAttemptAt
	case *domain.WebhookHandled:
	case domain.MoneyFact:
		operation := &fact.Common().Operation
		if operation.Recovery == nil {
			return a, false
		}
		a.Subject = fact.Common().About(event.Header)
		a.Operation, a.Processor, a.due = operation.ID, operation.Processor, operation.NextAttemptAt
	default:
		return a, false
	}
	return a, true
}

func applyAgenda(ctx context.Context, tx pgx.Tx, batch []logged) error {
	latest := make(map[[16]byte]appointment)
	for i := range batch {
		if a, ok := appointmentOf(&batch[i]); ok {
			latest[a.Topic()] = a
		}
	}
	return execSet(ctx, tx, `
		WITH latest AS (
			SELECT * FROM unnest($1::uuid[], $2::uuid[], $3::text[], $4::text[], $5::uuid[], $6::timestamptz[])
				AS a (id, tenant, processor, subject, operation, due_at)
		), done AS (
			DELETE FROM agenda WHERE id = ANY(ARRAY(SELECT id FROM latest WHERE due_at IS NULL))
		)
		INSERT INTO agenda SELECT * FROM latest WHERE due_at IS NOT NULL
		ON CONFLICT (id) DO UPDATE SET due_at = excluded.due_at`,
		latest, func(id [16]byte, a appointment) []any {
			return []any{database.UUID(id), database.UUID(a.Tenant), string(a.Processor), a.Subject.String(), idOrNull(a.Operation), timeOrNull(a.due)}
		})
}
