package database_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"daybook/eventstore"
	"daybook/eventstore/database"
	"daybook/test/testdb"
)

type acceptingStore struct{ eventstore.Store }

func (acceptingStore) Append(context.Context, eventstore.Append) error { return nil }

func TestNodeWithAWrongClockRefusesAppends(t *testing.T) {
	t.Parallel()
	pool := testdb.Pool(t)
	for skew, want := range map[time.Duration]error{0: nil, time.Minute: eventstore.ErrUntimely, -time.Minute: eventstore.ErrUntimely} {
		now := func() time.Time { return time.Now().Add(skew) }
		store := database.NewTimely(t.Context(), acceptingStore{}, pool, now, slog.New(slog.DiscardHandler))
		assert.Equal(t, want, store.Append(t.Context(), eventstore.Append{Decided: now()}), "skew %s", skew)
		assert.NoError(t, store.Append(t.Context(), eventstore.Append{}), "history that is meant to be old")
	}
}
