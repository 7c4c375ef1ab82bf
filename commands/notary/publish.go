package notary

import (
	"context"
	"errors"
	"time"

	"daybook/commands"
	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/database"
)

// Imports knows whose history is still being loaded, and so must not be added to.
type Imports interface {
	Unfinished(ctx context.Context, tenant domain.TenantID) (bool, error)
}

// Publication is the chore that, once in each interval, puts a checkpoint in the log of each tenant that has
// had events since its last. A tenant that fails, or that a crash leaves out, waits for the next round.
func (n *Notary) Publication(store eventstore.Store, imports Imports, interval time.Duration, now func() time.Time) commands.Chore {
	var round []domain.TenantID
	return func(ctx context.Context) (more bool, err error) {
		if len(round) == 0 {
			round, err = n.startRound(ctx, interval)
			return len(round) > 0, err
		}
		tenant := round[0]
		round = round[1:]
		if unfinished, err := imports.Unfinished(ctx, tenant); err != nil || unfinished {
			return len(round) > 0, err
		}
		return len(round) > 0, n.publish(ctx, store, tenant, now)
	}
}

// startRound keeps time in the database, so that restarts neither hasten a round nor put it off.
func (n *Notary) startRound(ctx context.Context, interval time.Duration) ([]domain.TenantID, error) {
	result, err := n.pool.Exec(ctx, "UPDATE daybook.checkpoint_rounds SET started = now() WHERE started <= now() - $1::interval", database.OneMessage, interval)
	if err != nil || result.RowsAffected() == 0 {
		return nil, err
	}
	return n.trees.Tenants(ctx)
}

func (n *Notary) publish(ctx context.Context, store eventstore.Store, tenant domain.TenantID, now func() time.Time) error {
	checkpoint, err := n.Checkpoint(ctx, tenant)
	if err != nil {
		return err
	}
	// If a checkpoint of one event fewer is in the log, that checkpoint is the only news.
	if _, err := store.Get(ctx, domain.CheckpointSubject(tenant, checkpoint.N-1).Stream); !errors.Is(err, eventstore.ErrNotFound) {
		return err
	}
	subject := domain.CheckpointSubject(tenant, checkpoint.N)
	header := domain.Header{ID: subject.Stream, Tenant: tenant, Subject: subject, Time: domain.Instant(now()), Actor: domain.SystemActor}
	data, err := domain.Record(header, &domain.CheckpointPublished{Size: checkpoint.N, Checkpoint: checkpoint.Note})[0].Encode()
	if err != nil {
		return err
	}
	err = store.Append(ctx, eventstore.Append{
		Stream: subject.Stream, Expected: eventstore.NoStream, Decided: header.Time, Events: []eventstore.Event{{ID: subject.Stream, Data: data}},
	})
	if _, published := errors.AsType[*eventstore.DuplicateError](err); published {
		return nil
	}
	return err
}
