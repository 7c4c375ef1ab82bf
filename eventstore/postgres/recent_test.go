package postgres_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/eventstore"
)

type source struct{ data []byte }

func (s *source) Encode() ([]byte, error) { return s.data, nil }

func appendWithSource(t *testing.T, store eventstore.Store) eventstore.Event {
	t.Helper()
	a := newAppend()
	a.Events[0].Source = &source{a.Events[0].Data}
	require.NoError(t, store.Append(t.Context(), a))
	return a.Events[0]
}

func scanAll(t *testing.T, store eventstore.Store) (events []eventstore.Event) {
	t.Helper()
	page, err := store.Scan(t.Context(), 0, 100)
	require.NoError(t, err)
	require.True(t, page.AtHead)
	for _, record := range page.Records {
		events = append(events, record.Event)
	}
	return events
}

func fromTheTable(event eventstore.Event) eventstore.Event {
	event.Source = nil
	return event
}

func TestAScanJoinsWhatTheNodeRemembersToWhatOthersWrote(t *testing.T) {
	t.Parallel()
	log := newLog(t)
	node, other := log.Connect(t), log.Connect(t)
	ours, theirs := appendWithSource(t, node), appendWithSource(t, other)
	assert.Equal(t, []eventstore.Event{ours, fromTheTable(theirs)}, scanAll(t, node))

	later := appendWithSource(t, node)
	assert.Equal(t, []eventstore.Event{fromTheTable(ours), fromTheTable(theirs), fromTheTable(later)}, scanAll(t, node))
}

func TestAScanNeverReportsWhatARestoreHasTakenBack(t *testing.T) {
	t.Parallel()
	for writers := range 3 { // nobody writes afterwards; another node does; and then this one too
		log := newLog(t)
		node := log.Connect(t)
		want := []eventstore.Event{fromTheTable(appendWithSource(t, node))}
		appendWithSource(t, node)

		execute(t, log.pool(t), "ALTER TABLE daybook.events DISABLE TRIGGER append_only; DELETE FROM daybook.events WHERE position = 2")
		for _, writer := range []eventstore.Store{log.Connect(t), node}[:writers] {
			want = append(want, fromTheTable(appendWithSource(t, writer)))
		}
		assert.Equal(t, want, scanAll(t, node))
	}
}
