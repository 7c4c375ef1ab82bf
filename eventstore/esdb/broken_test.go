package esdb_test

import (
	"testing"

	driver "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/eventstore"
	"daybook/eventstore/esdb"
	"daybook/test/esdbtest"
)

// admin does to a stream what the access settings should forbid.
type admin struct {
	t      *testing.T
	client *driver.Client
	stream string
}

func newAdmin(t *testing.T, server *esdbtest.Server, suffix string) admin {
	t.Helper()
	config, err := driver.ParseConnectionString(server.URL())
	require.NoError(t, err)
	config.Logger = driver.NoopLogging()
	client, err := driver.NewClient(config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = client.Close() })
	return admin{t, client, "daybook-" + suffix}
}

func (a admin) write(stream, kind, data string) {
	_, err := a.client.AppendToStream(a.t.Context(), stream, driver.AppendToStreamOptions{}, driver.EventData{EventType: kind, Data: []byte(data)})
	require.NoError(a.t, err)
}

func (a admin) setMetadata(metadata string) { a.write("$$"+a.stream, "$metadata", metadata) }

func (a admin) softDelete() {
	_, err := a.client.DeleteStream(a.t.Context(), a.stream, driver.DeleteStreamOptions{})
	require.NoError(a.t, err)
}

func (a admin) tombstone() {
	_, err := a.client.TombstoneStream(a.t.Context(), a.stream, driver.TombstoneStreamOptions{})
	require.NoError(a.t, err)
}

func TestBrokenStreamIsRefused(t *testing.T) {
	for name, damage := range map[string]func(admin){
		"truncated":            func(a admin) { a.setMetadata(`{"$tb":1}`) },
		"truncated to nothing": func(a admin) { a.setMetadata(`{"$tb":3}`) },
		"capped":               func(a admin) { a.setMetadata(`{"$maxCount":2}`) },
		"deleted and reopened": func(a admin) { a.softDelete(); a.write(a.stream, "DaybookEvent", "{}") },
		"tombstoned":           admin.tombstone,
		"written by another":   func(a admin) { a.write(a.stream, "Other", "{}") },
	} {
		t.Run(name, func(t *testing.T) {
			server, store := start(t)
			a := mustAppend(t, store, opening(newEvents(3)...))
			damage(newAdmin(t, server, a.Stream.String()))
			for _, from := range []eventstore.Revision{0, 2, 3} {
				_, err := store.Read(t.Context(), a.Stream, from, 10)
				require.ErrorIs(t, err, esdb.ErrBrokenStream, "from %d", from)
			}
		})
	}
}

func TestDeletedStreamCannotBeOpenedAgain(t *testing.T) {
	for name, remove := range map[string]func(admin){"soft-deleted": admin.softDelete, "tombstoned": admin.tombstone} {
		t.Run(name, func(t *testing.T) {
			server, store := start(t)
			a := mustAppend(t, store, opening(newEvent()))
			remove(newAdmin(t, server, a.Stream.String()))

			require.ErrorIs(t, store.Append(t.Context(), a), esdb.ErrBrokenStream)
			require.ErrorIs(t, store.Append(t.Context(), to(a.Stream, noStream, newEvents(2)...)), esdb.ErrBrokenStream)
			assert.Equal(t, a.Events, history(t, store, 10), "what reopened the stream is not part of the log")
		})
	}
}

func TestDeletedClaimDoesNotFreeItsID(t *testing.T) {
	server, store := start(t)
	event := mustAppend(t, store, to(newID(), noStream, newEvent())).Events[0]
	newAdmin(t, server, event.ID.String()).softDelete()
	require.ErrorIs(t, store.Append(t.Context(), to(newID(), noStream, event)), esdb.ErrBrokenStream)
}

func TestDeletedIdentityIsNotReplaced(t *testing.T) {
	server, _ := start(t)
	newAdmin(t, server, "identity").softDelete()
	for range 2 {
		_, err := esdb.Open(t.Context(), server.URL())
		require.ErrorIs(t, err, esdb.ErrBrokenStream)
	}
}

func TestScanStopsAtAnUnreadableEvent(t *testing.T) {
	server, store := start(t)
	forger := newAdmin(t, server, newID().String())
	forger.write(forger.stream, "DaybookEvent", "{}")
	_, err := store.Scan(t.Context(), 0, 10)
	require.ErrorIs(t, err, esdb.ErrBrokenStream)
}
