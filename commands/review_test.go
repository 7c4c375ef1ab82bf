package commands_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands"
	"daybook/domain"
	"daybook/eventstore"
)

// quietLookout has one row and no suspicion, and counts the looks that start before that row.
type quietLookout struct{ fromStart int }

func (*quietLookout) Watches(context.Context, time.Time, time.Time) ([]domain.Watch, error) {
	return []domain.Watch{{}}, nil
}

func (l *quietLookout) Suspicions(_ context.Context, _ domain.Watch, after eventstore.Position, _ int) ([]domain.Suspicion, eventstore.Position, error) {
	if after == 0 {
		l.fromStart++
	}
	return nil, 1, nil
}

func TestAReviewStartsAfreshEachDay(t *testing.T) {
	t.Parallel()
	now, lookout := time.Unix(0, 0), new(quietLookout)
	step := commands.NewLedger(commands.Config{Now: func() time.Time { return now }}).Review(lookout, commands.ReviewPolicy{Every: time.Hour})
	for range 36 {
		now = now.Add(time.Hour)
		for range 4 {
			_, err := step(t.Context())
			require.NoError(t, err)
		}
	}
	assert.Equal(t, 2, lookout.fromStart)
}
