package model

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/domain"
	"daybook/eventstore"
	"daybook/eventstore/database"
	"daybook/projections"
	"daybook/queries"
)

// The live read models get each payment's commands one at a time, and so must reload their
// partial state for every one. The rebuild gets them all in one batch.
func TestReadModelsFollowFaultyHistories(t *testing.T) {
	t.Parallel()
	s, samples := newSystem(t), make([]*world, 12)
	for seed := range samples {
		samples[seed] = worlds(seed).Example(seed)
	}
	for step := 0; ; step++ {
		var changed []*world
		for _, w := range samples {
			if step < len(w.commits) {
				s.append(t, w.commits[step].events)
				changed = append(changed, w)
			}
		}
		if changed == nil {
			break
		}
		due, err := s.reader.Due(t.Context(), timeOf(0).AddDate(1, 0, 0), 1000)
		require.NoError(t, err)
		for _, w := range changed {
			history := &w.commits[step].history
			s.checkPayment(t, history.Payment)
			s.checkAgenda(t, w, history, due)
		}
	}

	before := s.dump(t)
	s.rebuild(t)
	assert.Equal(t, before, s.dump(t))
	for _, name := range []projections.Name{projections.Disputes, projections.Discrepancies, projections.Agenda} {
		assert.NotEmpty(t, before[name], name)
	}
}

func (s system) append(t require.TestingT, events []domain.Event) {
	a := eventstore.Append{Stream: events[0].Subject.Stream, Expected: eventstore.Revision(events[0].Revision) - 1}
	for _, event := range events {
		data, err := event.Encode()
		require.NoError(t, err)
		a.Events = append(a.Events, eventstore.Event{ID: eventstore.ID(event.ID), Data: data})
	}
	require.NoError(t, s.store.Append(context.Background(), a))
}

func (s system) checkPayment(t *testing.T, want domain.Payment) {
	t.Helper()
	got, err := s.reader.Payment(t.Context(), queries.View{Tenant: domain.TenantID{1}}, want.ID)
	require.NoError(t, err)
	var expirable bool
	require.NoError(t, s.pool.QueryRow(t.Context(), "SELECT remote, refunding, busy, expiry_sent, expirable FROM daybook_read.payments WHERE id = $1",
		database.UUID(want.ID)).Scan(&got.Remote, &got.Refunding, &got.Busy, &got.ExpirySent, &expirable))
	require.Equal(t, want, got)
	require.Equal(t, want.Expirable(), expirable)
}

func (s system) checkAgenda(t *testing.T, w *world, history *domain.History, agenda []domain.Task) {
	t.Helper()
	var want, got []domain.OperationID
	for _, id := range w.operations {
		if o := history.Operation(id); o != nil && !o.NextAttemptAt.IsZero() {
			want = append(want, id)
		}
	}
	for _, task := range agenda {
		if task.Subject == history.Subject {
			got = append(got, task.Operation)
		}
	}
	require.ElementsMatch(t, want, got)
}
