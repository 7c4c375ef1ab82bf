package commands_test

import (
	"errors"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daybook/commands"
	"daybook/domain"
	"daybook/eventstore"
	"daybook/test/netfault"
	"daybook/test/testdb"
)

func TestALostReplyIsAnsweredAsAFirstAnswer(t *testing.T) {
	t.Parallel()
	proxy, url := netfault.Postgres(t, testdb.URL(t))
	pool, err := pgxpool.New(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	n, marked := nodeOn(t, pool), authorize
	marked.Reference = "lose the reply"

	lost := proxy.LoseReply([]byte(marked.Reference))
	created, err := n.Create(t.Context(), intent("k"), marked)
	require.Equal(t, "succeeded", describe(created, err))
	<-lost

	lost = proxy.LoseReply([]byte(marked.Reference))
	require.Equal(t, "succeeded", describe(n.Change(t.Context(), intent("k"), created.Payment.ID.Subject(), domain.Capture{Amount: 400})))
	<-lost
	assert.Equal(t, []domain.EventType{"payment.created", "payment.authorized", "payment.captured"}, n.events(t, created.Payment.ID))
}

func TestAnAppendThatNeverArrivedIsSentAgain(t *testing.T) {
	t.Parallel()
	outages := 2
	n := newNode(t).peer(func(send func() error) error {
		if outages--; outages >= 0 {
			return eventstore.ErrOutcomeUnknown
		}
		return send()
	})
	assert.Equal(t, "succeeded", describe(n.Create(t.Context(), intent("k"), sale)))
}

func TestARivalsEventIsNotTakenForOurOwn(t *testing.T) {
	t.Parallel()
	rival, first := newNode(t), true
	n := rival.peer(func(send func() error) error {
		if !first {
			return send()
		}
		first = false
		rival.create(t, "k", authorize)
		return eventstore.ErrOutcomeUnknown
	})
	assert.Equal(t, "reused", describe(n.Create(t.Context(), intent("k"), sale)))
}

func TestAnUnconfirmedCommandIsSafeToRepeat(t *testing.T) {
	t.Parallel()
	healthy := newNode(t)
	deaf := healthy.peer(func(send func() error) error { return errors.Join(send(), errors.New("no answer")) })
	_, err := deaf.Create(t.Context(), intent("k"), sale)
	require.ErrorIs(t, err, commands.ErrUnavailable)
	assert.Equal(t, "replayed", describe(healthy.Create(t.Context(), intent("k"), sale)))
}
