package storetest

import (
	"bytes"
	"context"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"daybook/eventstore"
)

func checkRoundTrip(t *testing.T, log Log) {
	writer, reader, ctx := log.Connect(t), log.Connect(t), t.Context()
	first := eventstore.Event{ID: NewID(), Data: []byte(`{ "b":1e2,"a" : "\u0000é" }`)}
	second := NewEvent()
	require.NoError(t, writer.Append(ctx, To(first.ID, eventstore.NoStream, first, second)))

	RequireStream(t, reader, first.ID, first, second)
	records, err := reader.Read(ctx, first.ID, 0, 10)
	require.NoError(t, err)
	for _, want := range records {
		got, err := reader.Get(ctx, want.ID)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	reversed, err := reader.At(ctx, []eventstore.Position{records[1].Position, records[0].Position})
	require.NoError(t, err)
	assert.Equal(t, []eventstore.Record{records[1], records[0]}, reversed)

	head, err := reader.Head(ctx)
	require.NoError(t, err)
	assert.GreaterOrEqual(t, head, records[1].Position)
	_, err = reader.Get(ctx, NewID())
	assert.ErrorIs(t, err, eventstore.ErrNotFound)
}

func checkRanges(t *testing.T, log Log) {
	store := log.Connect(t)
	stream, events := newStream(t, store, 5)
	for _, tc := range []struct{ from, limit, want int }{{0, 2, 2}, {3, 10, 2}, {4, 1, 1}, {5, 10, 0}, {9, 1, 0}} {
		records, err := store.Read(t.Context(), stream, eventstore.Revision(tc.from), tc.limit)
		require.NoError(t, err)
		require.Len(t, records, tc.want, "from %d, limit %d", tc.from, tc.limit)
		for i, record := range records {
			assert.Equal(t, events[tc.from+i], record.Event)
		}
	}
	RequireStream(t, store, NewID())

	_, err := store.Get(t.Context(), stream)
	assert.ErrorIs(t, err, eventstore.ErrNotFound, "a stream's ID is not by itself an event's")
}

func checkIdentity(t *testing.T, log Log) {
	identity := log.Connect(t).Identity()
	assert.NotZero(t, identity)
	assert.Equal(t, identity, log.Connect(t).Identity())
}

// checkFollower scans in pages smaller than an append while several nodes write at uneven speeds.
func checkFollower(t *testing.T, log Log) {
	const writers, appendsEach, eventsEach = 8, 20, 3
	nodes := []eventstore.Store{log.Connect(t), log.Connect(t), log.Connect(t)}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	after, err := nodes[2].Head(ctx)
	require.NoError(t, err)

	seen := make(map[eventstore.ID]int)
	var writing errgroup.Group
	for writer := range writers {
		stream, random := NewID(), rand.New(rand.NewPCG(1, uint64(writer)))
		seen[stream] = 0
		writing.Go(func() error {
			for i := range appendsEach {
				a := To(stream, eventstore.Revision(i*eventsEach-1), NewEvent(), NewEvent(), padded(random.IntN(20_000)))
				if err := nodes[writer%2].Append(ctx, a); err != nil {
					return err
				}
			}
			return nil
		})
	}

	for total := 0; total < writers*appendsEach*eventsEach; {
		page, err := nodes[2].Scan(ctx, after, 2)
		require.NoError(t, err)
		for _, record := range page.Records {
			require.Greater(t, record.Position, after)
			after = record.Position
			if count, ours := seen[record.Stream]; ours {
				require.Equal(t, eventstore.Revision(count), record.Revision, "an event was skipped or repeated")
				seen[record.Stream]++
				total++
			}
		}
		require.Zero(t, total%eventsEach, "a page ended inside an append")
		require.GreaterOrEqual(t, page.Through, after)
		after = page.Through
	}
	require.NoError(t, writing.Wait())
	scanToHead(t, nodes[2], after)
}

func checkPageBytes(t *testing.T, log Log) {
	const eventBytes = 400 << 10
	store := log.Connect(t)
	start, err := store.Head(t.Context())
	require.NoError(t, err)
	for range eventstore.PageBytes/eventBytes/2 + 3 {
		require.NoError(t, store.Append(t.Context(), To(NewID(), eventstore.NoStream, padded(eventBytes), padded(eventBytes))))
	}

	for _, page := range scanToHead(t, store, start) {
		size, large := 0, 0
		for _, record := range page.Records {
			size += len(record.Data)
			if len(record.Data) > eventBytes {
				large++
			}
		}
		assert.LessOrEqual(t, size, eventstore.PageBytes+eventstore.MaxAppendBytes)
		assert.Zero(t, large%2, "a page ended inside an append")
	}
}

func scanToHead(t *testing.T, store eventstore.Store, after eventstore.Position) []eventstore.Page {
	t.Helper()
	head, err := store.Head(t.Context())
	require.NoError(t, err)
	var pages []eventstore.Page
	for after < head {
		page, err := store.Scan(t.Context(), after, 1000)
		require.NoError(t, err)
		require.Greater(t, page.Through, after, "a scan short of the head must advance")
		require.False(t, page.AtHead && page.Through < head, "the page does not reach the head")
		pages, after = append(pages, page), page.Through
	}
	return pages
}

func padded(spaces int) eventstore.Event {
	event := NewEvent()
	event.Data = append(event.Data, bytes.Repeat([]byte(" "), spaces)...)
	return event
}
